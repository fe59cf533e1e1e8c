/* Finds the nodes of a block's lines, and moves the stack among them. */
#include "inference/line_attribution.h"

/* A stub counts for the line that calls through it. A jump within a function that was made with a
 * call instruction has no frame of its own. */
static node_id caller_of_lines(const struct call_tracker *tracker, uint32_t block)
{
    const struct routine *routine = routine_of(tracker, tracker->code.summaries[block].routine);
    if (!routine->lines || routine->kind == ROUTINE_STUB)
        return 0;
    uint32_t depth = shadow_depth(tracker);
    while (depth > 1 && tracker->stack->activations.items[depth - 1].frame == 0)
        depth--;
    return visible_caller(&tracker->counter, depth);
}

struct line_pass line_pass_begin(struct call_tracker *tracker, struct block_contexts *contexts,
                                 uint32_t first_block)
{
    node_id caller = caller_of_lines(tracker, first_block);
    return (struct line_pass){.tracker = tracker,
                              .contexts = contexts,
                              .context_key = context_key(tracker, first_block),
                              .caller = caller,
                              .shows_moves =
                                  caller != 0 && tracker->counter.profile->timeline.is_kept};
}

void line_pass_end(struct line_pass *pass)
{
    if (pass->reached != 0)
        visible_move(&pass->tracker->counter, pass->reached);
}

void line_pass_find_parts(struct line_pass *pass, uint32_t block, struct block_lines *lines)
{
    if (lines->context_key == pass->context_key)
        return;
    uint32_t number = block_contexts_find(pass->contexts, pass->tracker, block);
    const struct block_context *context = &pass->contexts->all.items[number];
    *lines = (struct block_lines){.context_key = pass->context_key,
                                  .first_part = context->first_part,
                                  .part_count = context->part_count};
}

void line_pass_find_nodes(struct line_pass *pass, struct block_lines *lines)
{
    bool needs_nodes = pass->caller != 0 && pass->caller != lines->caller;
    for (uint32_t i = 0; needs_nodes && i < lines->part_count; i++) {
        struct block_part *part = &pass->contexts->parts.items[lines->first_part + i];
        lines->last_node = part->node =
            tree_child(pass->tracker->counter.profile, pass->caller, part->frame);
    }
    lines->caller = pass->caller;
}

void line_pass_step(struct line_pass *pass, uint32_t part, uint64_t cycles, uint32_t slot_count)
{
    struct cycle_counter *counter = &pass->tracker->counter;
    if (pass->caller != 0)
        visible_move(counter, tree_child(counter->profile, pass->caller,
                                         pass->contexts->parts.items[part].frame));
    pass->reached = 0;
    charge_instruction(counter->profile, part, 1, cycles);
    counter->now += cycles;
    counter->instructions += slot_count;
}

static void charge_backlog(struct uniform_backlog *backlog, struct block_contexts *contexts,
                           struct profile *profile)
{
    const struct block_lines *lines = &backlog->lines;
    for (uint32_t i = 0; backlog->runs > 0 && i < lines->part_count; i++) {
        const struct block_part *part = &contexts->parts.items[lines->first_part + i];
        uint64_t cost = backlog->runs * part->slot_count;
        charge_instruction(profile, lines->first_part + i, backlog->runs, cost);
        if (lines->caller != 0)
            node_weights(profile, part->node)[CYCLES] += cost;
    }
    backlog->runs = 0;
}

static void step_through(struct line_pass *pass, const struct block_lines *lines, uint32_t left)
{
    for (uint32_t i = 0; i < lines->part_count && left > 0; i++) {
        uint32_t part = lines->first_part + i;
        uint32_t count = MIN_OF(left, pass->contexts->parts.items[part].slot_count);
        line_pass_step(pass, part, count, count);
        left -= count;
    }
}

void uniform_lines_add(struct uniform_lines *uniform, struct call_tracker *tracker,
                       struct block_contexts *contexts, struct same_frame_run run)
{
    struct line_pass pass = line_pass_begin(tracker, contexts, run.first->block);
    const struct execution *whole_end = run.end - (run.cut_slot_count > 0);
    for (const struct execution *at = run.first; at < run.end; at++) {
        struct uniform_backlog *backlog = &uniform->by_block.items[at->block];
        if (UNLIKELY(backlog->lines.context_key != pass.context_key ||
                     backlog->lines.caller != pass.caller)) {
            charge_backlog(backlog, contexts, tracker->counter.profile);
            line_pass_find_parts(&pass, at->block, &backlog->lines);
            line_pass_find_nodes(&pass, &backlog->lines);
        }
        if (pass.shows_moves || at == whole_end) {
            step_through(&pass, &backlog->lines, at->cycles);
        } else {
            backlog->runs++;
            line_pass_skip(&pass, at->cycles, at->cycles, backlog->lines.last_node);
        }
    }
    line_pass_end(&pass);
}

void uniform_lines_finish(struct uniform_lines *uniform, struct block_contexts *contexts,
                          struct profile *profile)
{
    for (size_t i = 0; i < uniform->by_block.count; i++)
        charge_backlog(&uniform->by_block.items[i], contexts, profile);
}
