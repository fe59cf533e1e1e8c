#include "formats/qtrace/stacks/executions.h"

struct spending {
    uint64_t cycles, slot_count;
};

/* Once switches or exceptions are missing, a stack would mix several tasks and so mislead. What can
 * be trusted is the function that runs, and a call that goes straight to its start. */
static void follow_without_stack(struct machine *machine, struct site_details *site)
{
    struct follower *follower = &machine->follower;
    struct routine routine = *routine_of(follower, site->routine);
    enum exit_kind exit = machine->departure.exit.kind;
    bool stays = native_depth(follower) > 1 && native_top(follower)->routine == site->routine;
    bool is_call = site->is_start && machine->previous_block != 0 && exit != EXIT_RETURN &&
                   exit != EXIT_EXCEPTION_RETURN && (!stays || exit == EXIT_CALL);
    if (native_depth(follower) == 0)
        native_push(follower,
                    (struct activation){.frame = marker_frame(machine->profile, "(stack unknown)")},
                    false);
    if (is_call || (!stays && (routine.kind != ROUTINE_STUB || native_depth(follower) == 1))) {
        native_pop_to(follower, MIN_OF(native_depth(follower), 1));
        native_push(follower, (struct activation){.routine = site->routine, .frame = routine.frame},
                    is_call);
    }
    meter_set_mode(&follower->meter, routine.is_kernel);
}

/* Remembers how a block ends, before the place of blocks can change. */
static void depart(struct machine *machine, uint32_t block)
{
    struct block_exit exit = machine->follower.routines.details[block].exit;
    if (UNLIKELY(machine->is_linking) && exit.kind != EXIT_LINK)
        exit.kind = EXIT_CALL;
    machine->is_linking = false;
    machine->previous_block = block;
    machine->departure = (struct departure){.exit = exit};
}

/* Returns the routine in which the block after this one can be passed over. */
static routine_id arrive(struct machine *machine, const struct task *task, uint32_t block)
{
    struct follower *follower = &machine->follower;
    struct site_details *site = &follower->routines.details[block];
    if (UNLIKELY(follower->routines.sites[block].routine == 0))
        routines_place(&follower->routines, task, block);
    if (UNLIKELY(profile_failed(machine->profile)))
        return NO_ROUTINE;
    if (UNLIKELY(machine->has_lost_stacks))
        follow_without_stack(machine, site);
    else
        follow(follower, &machine->departure, site);
    /* The branch after "mov lr, pc" is a block of its own, even if an exception came between. */
    if (UNLIKELY(machine->departure.exit.kind == EXIT_LINK))
        machine->link_address = machine->departure.exit.next;
    machine->is_linking = site->address == machine->link_address;
    machine->link_address = machine->is_linking ? 1 : machine->link_address;
    return machine->is_linking ? NO_ROUTINE : follower->routines.sites[block].continues_in;
}

/* Most blocks stay in their function. Finds how far that goes, and adds up what they spend. */
static inline struct stay find_stay(const struct machine *machine, routine_id expected,
                                    const struct execution *first, const struct execution *end,
                                    struct spending *spending)
{
    const struct site *sites = machine->follower.routines.sites;
    const struct execution *at = first;
    struct spending sum = {at->cycles, sites[at->block].slot_count};
    for (at++; at < end && sites[at->block].routine == expected; at++) {
        expected = sites[at->block].continues_in;
        sum.cycles += at->cycles;
        sum.slot_count += sites[at->block].slot_count;
    }
    *spending = sum;
    return (struct stay){first, at, at == end ? machine->cut_slot_count : 0};
}

static void follow_stays(struct machine *machine, const struct task *task, const struct run *run)
{
    struct follower *follower = &machine->follower;
    const struct execution *end = run->items + run->count;
    unsigned needs = machine->detail.uses.needs;
    for (const struct execution *at = run->items; at < end;) {
        routine_id expected = arrive(machine, task, at->block);
        if (UNLIKELY(profile_failed(machine->profile)))
            return;
        struct spending spending;
        struct stay stay = find_stay(machine, expected, at, end, &spending);
        if (needs && ((needs & NEED_INSTRUCTIONS) ||
                      routine_of(follower, follower->routines.sites[at->block].routine)->lines)) {
            itemize(&machine->detail.itemizer, follower, stay);
        } else {
            follower->meter.now += spending.cycles;
            follower->meter.instructions += spending.slot_count - stay.cut_slot_count;
        }
        if (needs & NEED_BLOCKS)
            detail_count(&machine->detail, follower, stay);
        at = stay.end;
        depart(machine, at[-1].block);
    }
}

void follow_run(struct machine *machine, const struct task *task, const struct run *run)
{
    routines_enter_task(&machine->follower.routines, task);
    machine->cut_slot_count =
        machine->trace->table.blocks.items[run->items[run->count - 1].block].slot_count -
        run_last_slot_count(machine->trace, run);
    follow_stays(machine, task, run);
    /* Now is the time, since code with few calls leaves this thread waiting for batches. */
    if (machine->detail.uses.needs & NEED_LINES)
        slot_times_skip(&machine->detail.itemizer.times, run->end);
    machine->departure.is_exception = run->exception != NULL;
    machine->departure.target = run->exception ? run->exception->target & ~1U : 0;
}
