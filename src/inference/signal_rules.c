/* Tells the start of a signal handler from a call, and picks up what the signal interrupted. */
#include "inference/signal_rules.h"

static void enter_handler(struct call_tracker *tracker, struct transfer interrupted,
                          struct block_info *to)
{
    struct activation marker = {.interrupted = interrupted,
                                .frame = marker_frame(tracker->counter.profile, "(signal)"),
                                .entry = ENTRY_SIGNAL};
    shadow_push(tracker, marker, true);
    shadow_enter(tracker, to, ENTRY_HANDLER, true);
}

/* After a fault, or to run an atomic instruction on its own, the emulator goes on from the middle
 * of a block. A handler can also send the thread elsewhere. The block's end has then not run. */
static bool has_missed_exit(const struct block_info *from, const struct block_info *to)
{
    if (from->exit.target != 0)
        return to->address != from->exit.target;
    return to->address > from->address && to->address < from->exit.next;
}

/* A program can call its handler through a pointer, which looks like a signal until it returns. */
static bool ends_false_signal(struct call_tracker *tracker, const struct block_info *to)
{
    const struct activation *top = shadow_top(tracker);
    return top->entry == ENTRY_SIGNAL && top->interrupted.kind == EXIT_CALL &&
           exit_of(tracker, top->interrupted)->next == to->address;
}

void follow_in_user_mode(struct call_tracker *tracker, struct transfer transfer,
                         struct block_info *to)
{
    const struct block_info *from = &tracker->code.blocks[transfer.from];
    if (shadow_depth(tracker) == 0) {
        shadow_restart(tracker, to, false);
    } else if (to->is_signal_handler && to->address != from->exit.target) {
        enter_handler(tracker, transfer, to);
    } else {
        transfer.kind = has_missed_exit(from, to) ? EXIT_PLAIN : transfer.kind;
        follow_transfer(tracker, transfer, to);
        if (transfer.kind == EXIT_RETURN && ends_false_signal(tracker, to)) {
            shadow_pop_to(tracker, shadow_depth(tracker) - 1);
            follow_continuation(tracker, to);
        }
    }
}

struct transfer follow_sigreturn(struct call_tracker *tracker)
{
    const struct activation *all = tracker->stack->activations.items;
    uint32_t depth = shadow_depth(tracker);
    while (depth > 0 && all[depth - 1].entry != ENTRY_SIGNAL)
        depth--;
    if (depth == 0)
        return (struct transfer){0, EXIT_RETURN};
    struct transfer interrupted = all[depth - 1].interrupted;
    shadow_pop_to(tracker, depth - 1);
    return interrupted;
}
