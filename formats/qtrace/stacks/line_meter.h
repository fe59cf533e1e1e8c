/* The meter, while the top native frame moves from line to line of its function.
 *
 * Lines change every few instructions. Unless a timeline has to show each change, their cycles go
 * straight to their nodes, and the stack itself moves only at the end. */
#ifndef FORMATS_QTRACE_STACKS_LINE_METER_H
#define FORMATS_QTRACE_STACKS_LINE_METER_H

#include "formats/qtrace/stacks/shown.h"

/* A line's frame, and the node that it last had on top of a caller. */
struct line_place {
    frame_id frame;
    node_id caller, node;
};

struct line_meter {
    struct meter *meter;
    uint64_t now;
    node_id caller; /* beneath the frame that moves; 0 if that is not shown */
    node_id node;   /* of the latest line */
    bool moves_stack;
};

/* For the native frame at `depth`. Nothing else may use `meter` until line_meter_end(). */
struct line_meter line_meter_begin(struct meter *meter, uint32_t depth);
void line_meter_end(struct line_meter *lines);

/* Puts the stack and the meter where the lines have got to, and then spends as the meter does. */
void line_meter_spend_on_stack(struct line_meter *lines, uint64_t cycles, uint32_t slot_count);

/* A place with no frame stands for the latest one. */
static inline void line_meter_spend(struct line_meter *lines, struct line_place *place,
                                    uint64_t cycles, uint32_t slot_count)
{
    struct profile *profile = lines->meter->profile;
    if (place->frame != 0 && lines->caller != 0) {
        if (UNLIKELY(place->caller != lines->caller))
            *place = (struct line_place){place->frame, lines->caller,
                                         tree_child(profile, lines->caller, place->frame)};
        lines->node = place->node;
    }
    if (UNLIKELY(lines->moves_stack)) {
        line_meter_spend_on_stack(lines, cycles, slot_count);
        return;
    }
    uint64_t *weights = node_weights(profile, lines->node);
    weights[CYCLES] += cycles;
    weights[INSTRUCTIONS] += slot_count;
    weights[KERNEL_CYCLES] += lines->meter->is_in_kernel ? cycles : 0;
    weights[ELAPSED] += cycles;
    lines->now += cycles;
}

#endif
