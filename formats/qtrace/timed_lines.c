/* Matches executions with their entries in qtrace.insn, by the fastest way that each allows. */
#include "formats/qtrace/timed_lines.h"

bool timed_lines_open(struct timed_lines *timed, struct inference *inference,
                      const struct qtrace *trace, struct error *error)
{
    *timed = (struct timed_lines){.inference = inference,
                                  .table = &trace->table,
                                  .schedule = calloc(1, sizeof *timed->schedule)};
    if (!timed->schedule || !ARRAY_EXTEND(&timed->backlogs, trace->table.blocks.count))
        return error_no_memory(error);
    return qtrace_file_open(&timed->times.file, trace->directory, "qtrace.insn", error);
}

/* Charges executions whose slots took the cycles at `gap`. */
static void charge_runs(struct timed_lines *timed, const struct block_backlog *backlog,
                        const uint8_t *gap, uint64_t runs)
{
    struct profile *profile = timed->inference->tracker.counter.profile;
    const struct block_contexts *contexts = &timed->inference->contexts;
    const struct block_lines *lines = &backlog->lines;
    for (uint32_t i = lines->first_part; i < lines->first_part + lines->part_count; i++) {
        struct block_part part = contexts->parts.items[i];
        uint64_t cycles = 0;
        for (const uint8_t *end = gap + part.slot_count; gap < end; gap++)
            cycles += *gap * runs;
        charge_instruction(profile, i, runs, cycles);
        if (lines->caller == 0)
            continue;
        uint64_t *weights = node_weights(profile, part.node);
        weights[CYCLES] += cycles;
        weights[INSTRUCTIONS] += part.slot_count * runs;
        weights[KERNEL_CYCLES] += backlog->is_in_kernel ? cycles : 0;
        weights[ELAPSED] += cycles;
    }
}

static void clear_backlog(struct timed_lines *timed, struct block_backlog *backlog)
{
    struct gap_pattern *pattern = &backlog->pattern;
    if (pattern->repeats > 0)
        charge_runs(timed, backlog, (const uint8_t *)pattern->gaps, pattern->repeats);
    pattern->repeats = pattern->cycles = 0;
}

/* Counts executions while they repeat their blocks' patterns. The first starts at times.next. */
static const struct execution *count_repeats(struct timed_lines *timed, struct line_pass *pass,
                                             const struct execution *first,
                                             const struct execution *end)
{
    struct slot_times *times = &timed->times;
    struct block_backlog *backlogs = timed->backlogs.items;
    const uint8_t *first_gap = times->gaps + times->at;
    const uint8_t *gaps = first_gap;
    const struct execution *at = first;
    uint64_t cycles = 0;
    for (; at < end; at++) {
        struct block_backlog *backlog = &backlogs[at->block];
        if (backlog->lines.context_key != pass->context_key ||
            backlog->lines.caller != pass->caller ||
            !gap_pattern_matches(&backlog->pattern, gaps, at->cycles))
            break;
        gaps += backlog->pattern.slot_count;
        cycles += at->cycles;
        backlog->pattern.repeats++;
    }
    times->at += (size_t)(gaps - first_gap);
    times->next += cycles;
    if (at > first)
        line_pass_skip(pass, cycles, (uint64_t)(gaps - first_gap),
                       backlogs[at[-1].block].lines.last_node);
    return at;
}

/* Takes a whole execution whose backlog is empty. False if it needs take_by_schedule(). */
static bool take_usual(struct timed_lines *timed, struct line_pass *pass,
                       struct execution execution, uint32_t slot_count)
{
    const struct cycle_counter *counter = &pass->tracker->counter;
    struct block_backlog *backlog = &timed->backlogs.items[execution.block];
    const uint8_t *gaps =
        slot_times_take_usual(&timed->times, slot_count, counter->now, execution.cycles);
    if (!gaps)
        return false;
    line_pass_find_nodes(pass, &backlog->lines);
    backlog->is_in_kernel = counter->is_in_kernel;
    if (slot_count <= GAP_READ_AHEAD)
        gap_pattern_begin(&backlog->pattern, gaps, slot_count, execution.cycles);
    else
        charge_runs(timed, backlog, gaps, 1);
    line_pass_skip(pass, execution.cycles, slot_count, backlog->lines.last_node);
    return true;
}

/* Takes any execution, of which `slot_count` slots were begun. The stack moves with it. */
static void take_by_schedule(struct timed_lines *timed, struct line_pass *pass,
                             struct execution execution, uint32_t slot_count)
{
    struct cycle_counter *counter = &pass->tracker->counter;
    const struct block_lines *lines = &timed->backlogs.items[execution.block].lines;
    const struct slot_schedule *schedule = timed->schedule;
    uint64_t end = counter->now + execution.cycles;
    slot_times_schedule(&timed->times, timed->table, &timed->table->blocks.items[execution.block],
                        slot_count, counter->now, end, timed->schedule);
    bool needs_times = lines->part_count > 1 || pass->contexts->wants_instructions;
    timed->untimed_count += needs_times && slot_count > 0 && !schedule->agrees;
    for (uint32_t i = 0, slot = 0; i < lines->part_count && slot < slot_count; i++) {
        uint32_t part = lines->first_part + i;
        uint32_t next = MIN_OF(slot + pass->contexts->parts.items[part].slot_count, slot_count);
        uint64_t until = next < slot_count && next < schedule->count ? schedule->starts[next] : end;
        line_pass_step(pass, part, until - counter->now, next - slot);
        slot = next;
    }
    counter->now = end;
}

void timed_lines_add(struct timed_lines *timed, struct same_frame_run run)
{
    struct call_tracker *tracker = &timed->inference->tracker;
    struct line_pass pass = line_pass_begin(tracker, &timed->inference->contexts, run.first->block);
    const struct execution *whole_end = run.end - (run.cut_slot_count > 0);
    if (timed->times.next < tracker->counter.now)
        slot_times_skip(&timed->times, tracker->counter.now);
    for (const struct execution *at = run.first; at < run.end; at++) {
        if (!pass.shows_moves && timed->times.next == tracker->counter.now)
            at = count_repeats(timed, &pass, at, whole_end);
        if (at == run.end)
            break;
        struct block_backlog *backlog = &timed->backlogs.items[at->block];
        clear_backlog(timed, backlog);
        line_pass_find_parts(&pass, at->block, &backlog->lines);
        uint32_t slot_count = tracker->code.summaries[at->block].slot_count;
        if (at == whole_end)
            take_by_schedule(timed, &pass, *at, slot_count - run.cut_slot_count);
        else if (pass.shows_moves || !take_usual(timed, &pass, *at, slot_count))
            take_by_schedule(timed, &pass, *at, slot_count);
    }
    line_pass_end(&pass);
}

void timed_lines_finish(struct timed_lines *timed, struct profile *profile)
{
    for (size_t i = 0; i < timed->backlogs.count; i++)
        clear_backlog(timed, &timed->backlogs.items[i]);
    qtrace_file_check(&timed->times.file, &profile->failure);
    if (timed->untimed_count > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "instruction-times-missing",
                                   .count = timed->untimed_count},
                     "qtrace.insn %s for %s of a block. Each function's cycles are right, but not "
                     "how they fall among its lines and instructions.",
                     timed->times.file.state == FILE_MISSING ? "is missing, so there are no times"
                                                             : "lacks the times",
                     format_amount(timed->untimed_count, "runs").text);
}

void timed_lines_close(struct timed_lines *timed)
{
    qtrace_file_close(&timed->times.file);
    ARRAY_FREE(&timed->backlogs);
    free(timed->schedule);
}
