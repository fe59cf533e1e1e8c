#include "formats/qtrace/stacks/itemizer.h"

/* One stay on its way through. */
struct pass {
    struct itemizer *itemizer;
    struct follower *follower;
    uint64_t owner;
    node_id caller;  /* beneath its lines; 0 if it has none, or if they are not shown */
    node_id reached; /* the latest line, if the stack has yet to move there */
};

bool itemizer_open(struct itemizer *itemizer, struct block_uses *uses, const struct trace *trace,
                   struct error *error)
{
    *itemizer = (struct itemizer){.uses = uses, .schedule = calloc(1, sizeof *itemizer->schedule)};
    if (!itemizer->schedule || !ARRAY_EXTEND(&itemizer->backlogs, trace->table.blocks.count))
        return error_no_memory(error);
    return qtrace_file_open(&itemizer->times.file, trace->directory, "qtrace.insn", error);
}

static void add_to_instruction(struct block_uses *uses, uint32_t part, uint64_t runs,
                               uint64_t cycles)
{
    if (uses->needs & NEED_INSTRUCTIONS) {
        uses->instructions.items[part].runs += runs;
        uses->instructions.items[part].cycles += cycles;
    }
}

/* Shares out executions whose slots took the cycles at `gap`. */
static void add_runs(struct block_uses *uses, struct profile *profile,
                     const struct block_backlog *backlog, const uint8_t *gap, uint64_t runs)
{
    for (uint32_t i = backlog->first_part; i < backlog->first_part + backlog->part_count; i++) {
        struct block_part part = uses->parts.items[i];
        uint64_t cycles = 0;
        for (const uint8_t *end = gap + part.slot_count; gap < end; gap++)
            cycles += *gap * runs;
        add_to_instruction(uses, i, runs, cycles);
        if (backlog->caller == 0)
            continue;
        uint64_t *weights = node_weights(profile, part.node);
        weights[CYCLES] += cycles;
        weights[INSTRUCTIONS] += part.slot_count * runs;
        weights[KERNEL_CYCLES] += backlog->is_in_kernel ? cycles : 0;
        weights[ELAPSED] += cycles;
    }
}

static void clear_backlog(struct block_uses *uses, struct profile *profile,
                          struct block_backlog *backlog)
{
    struct gap_pattern *pattern = &backlog->pattern;
    if (pattern->repeats > 0)
        add_runs(uses, profile, backlog, (const uint8_t *)pattern->gaps, pattern->repeats);
    pattern->repeats = pattern->cycles = 0;
}

/* Moves the meter past executions that have gone, or will go, through add_runs(). */
static inline void pass_over(struct pass *pass, uint64_t cycles, uint64_t slot_count,
                             node_id last_node)
{
    struct meter *meter = &pass->follower->meter;
    meter->now += cycles;
    if (pass->caller != 0) {
        meter->since += cycles;
        pass->reached = last_node;
    } else {
        meter->instructions += slot_count;
    }
}

/* Counts executions while they repeat their blocks' patterns. The first starts at times.next. */
static const struct execution *count_repeats(struct pass *pass, const struct execution *first,
                                             const struct execution *end)
{
    struct slot_times *times = &pass->itemizer->times;
    struct block_backlog *backlogs = pass->itemizer->backlogs.items;
    const uint8_t *first_gap = times->gaps + times->at;
    const uint8_t *gaps = first_gap;
    const struct execution *at = first;
    uint64_t cycles = 0;
    for (; at < end; at++) {
        struct block_backlog *backlog = &backlogs[at->block];
        if (backlog->owner != pass->owner || backlog->caller != pass->caller ||
            !gap_pattern_matches(&backlog->pattern, gaps, at->cycles))
            break;
        gaps += backlog->pattern.slot_count;
        cycles += at->cycles;
        backlog->pattern.repeats++;
    }
    times->at += (size_t)(gaps - first_gap);
    times->next += cycles;
    if (at > first)
        pass_over(pass, cycles, (uint64_t)(gaps - first_gap), backlogs[at[-1].block].last_node);
    return at;
}

/* The block's backlog, empty and for the present owner. */
static struct block_backlog *fresh_backlog(struct pass *pass, uint32_t block)
{
    struct block_uses *uses = pass->itemizer->uses;
    struct block_backlog *backlog = &pass->itemizer->backlogs.items[block];
    clear_backlog(uses, pass->follower->meter.profile, backlog);
    if (backlog->owner != pass->owner) {
        uint32_t number = uses_find(uses, pass->follower, block);
        *backlog = (struct block_backlog){.owner = pass->owner,
                                          .first_part = uses->all.items[number].first_part,
                                          .part_count = uses->all.items[number].part_count};
    }
    return backlog;
}

/* For a whole execution. False if its times need more care. */
static bool take_usual(struct pass *pass, struct block_backlog *backlog, uint32_t slot_count,
                       uint32_t cycles)
{
    const struct meter *meter = &pass->follower->meter;
    struct block_uses *uses = pass->itemizer->uses;
    const uint8_t *gaps =
        slot_times_take_usual(&pass->itemizer->times, slot_count, meter->now, cycles);
    if (!gaps)
        return false;
    bool needs_nodes = pass->caller != 0 && pass->caller != backlog->caller;
    for (uint32_t i = 0; needs_nodes && i < backlog->part_count; i++) {
        struct block_part *part = &uses->parts.items[backlog->first_part + i];
        backlog->last_node = part->node = tree_child(meter->profile, pass->caller, part->frame);
    }
    backlog->caller = pass->caller;
    backlog->is_in_kernel = meter->is_in_kernel;
    if (slot_count <= GAP_READ_AHEAD)
        gap_pattern_begin(&backlog->pattern, gaps, slot_count, cycles);
    else
        add_runs(uses, meter->profile, backlog, gaps, 1);
    pass_over(pass, cycles, slot_count, backlog->last_node);
    return true;
}

/* For any execution, of which `slot_count` slots were begun. The stack moves with it. */
static void take_by_schedule(struct pass *pass, const struct block_backlog *backlog,
                             struct execution execution, uint32_t slot_count)
{
    struct itemizer *itemizer = pass->itemizer;
    struct meter *meter = &pass->follower->meter;
    const struct block_table *table = pass->follower->routines.table;
    const struct slot_schedule *schedule = itemizer->schedule;
    uint64_t end = meter->now + execution.cycles;
    slot_times_schedule(&itemizer->times, table, &table->blocks.items[execution.block], slot_count,
                        meter->now, end, itemizer->schedule);
    bool needs_times = backlog->part_count > 1 || (itemizer->uses->needs & NEED_INSTRUCTIONS);
    itemizer->untimed_count += needs_times && slot_count > 0 && !schedule->agrees;
    for (uint32_t i = 0, slot = 0; i < backlog->part_count && slot < slot_count; i++) {
        struct block_part part = itemizer->uses->parts.items[backlog->first_part + i];
        uint32_t next = MIN_OF(slot + part.slot_count, slot_count);
        uint64_t until = next < slot_count && next < schedule->count ? schedule->starts[next] : end;
        if (pass->caller != 0)
            move_native(meter, tree_child(meter->profile, pass->caller, part.frame));
        pass->reached = 0;
        add_to_instruction(itemizer->uses, backlog->first_part + i, 1, until - meter->now);
        meter->now = until;
        meter->instructions += next - slot;
        slot = next;
    }
    meter->now = end;
}

/* A stub counts for the line that calls through it. A jump within a function that was made with BL
 * has no frame of its own. */
static node_id caller_of_lines(const struct follower *follower, uint32_t block)
{
    const struct routine *routine = routine_of(follower, follower->routines.sites[block].routine);
    if (!routine->lines || routine->kind == ROUTINE_STUB)
        return 0;
    uint32_t depth = native_depth(follower);
    while (depth > 1 && follower->stack->activations.items[depth - 1].frame == 0)
        depth--;
    return shown_caller(&follower->meter, depth);
}

void itemize(struct itemizer *itemizer, struct follower *follower, struct stay stay)
{
    struct meter *meter = &follower->meter;
    struct pass pass = {itemizer, follower, use_owner(follower, stay.first->block),
                        caller_of_lines(follower, stay.first->block), 0};
    bool shows_moves = pass.caller != 0 && meter->profile->timeline.is_kept;
    const struct execution *whole_end = stay.end - (stay.cut_slot_count > 0);
    if (itemizer->times.next < meter->now)
        slot_times_skip(&itemizer->times, meter->now);
    for (const struct execution *at = stay.first; at < stay.end; at++) {
        if (!shows_moves && itemizer->times.next == meter->now)
            at = count_repeats(&pass, at, whole_end);
        if (at == stay.end)
            break;
        struct block_backlog *backlog = fresh_backlog(&pass, at->block);
        uint32_t slot_count = follower->routines.sites[at->block].slot_count;
        if (at == whole_end)
            take_by_schedule(&pass, backlog, *at, slot_count - stay.cut_slot_count);
        else if (shows_moves || !take_usual(&pass, backlog, slot_count, at->cycles))
            take_by_schedule(&pass, backlog, *at, slot_count);
    }
    if (pass.reached != 0)
        move_native(meter, pass.reached);
}

void itemizer_finish(struct itemizer *itemizer, struct profile *profile)
{
    for (size_t i = 0; i < itemizer->backlogs.count; i++)
        clear_backlog(itemizer->uses, profile, &itemizer->backlogs.items[i]);
    qtrace_file_check(&itemizer->times.file, &profile->failure);
    if (itemizer->untimed_count > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "instruction-times-missing",
                                   .count = itemizer->untimed_count},
                     "qtrace.insn %s for %s of a block. Each function's cycles are right, but not "
                     "how they fall among its lines and instructions.",
                     itemizer->times.file.state == FILE_MISSING
                         ? "is missing, so there are no times"
                         : "lacks the times",
                     spell_amount(itemizer->untimed_count, "runs").text);
}

void itemizer_close(struct itemizer *itemizer)
{
    qtrace_file_close(&itemizer->times.file);
    ARRAY_FREE(&itemizer->backlogs);
    free(itemizer->schedule);
}
