#include "formats/qtrace/stacks/line_meter.h"

struct line_meter line_meter_begin(struct meter *meter, uint32_t depth)
{
    const struct shown_stack *stack = meter->stack;
    const struct shown_frame *top = stack->frames.count > 0 ? &ARRAY_LAST(&stack->frames) : NULL;
    bool is_shown = top && top->method_address == 0 && top->depth == depth;
    return (struct line_meter){.meter = meter,
                               .now = meter->now,
                               .caller =
                                   is_shown ? node_at(meter->profile, stack->live.node)->parent : 0,
                               .node = stack->live.node,
                               .moves_stack = !is_shown || meter->profile->timeline.is_kept};
}

void line_meter_end(struct line_meter *lines)
{
    struct meter *meter = lines->meter;
    struct shown_stack *stack = meter->stack;
    /* What the meter has not seen is in the profile already. */
    meter->since += lines->now - meter->now;
    meter->now = lines->now;
    if (lines->node == stack->live.node)
        return;
    meter_settle(meter);
    ARRAY_LAST(&stack->frames).frame = node_at(meter->profile, lines->node)->frame;
    stack_move(meter->profile, &stack->live, lines->node, meter->now);
}

void line_meter_spend_on_stack(struct line_meter *lines, uint64_t cycles, uint32_t slot_count)
{
    line_meter_end(lines);
    lines->now = lines->meter->now += cycles;
    lines->meter->instructions += slot_count;
}
