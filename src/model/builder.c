/* Adds samples, losses and whole steps to a profile, and handles the rarer changes to a live stack.
 * Calls and returns are inline in the header, since readers make one for nearly every event. */
#include "model/builder.h"

void builder_add_sample(struct profile *profile, node_id node, uint64_t time,
                        const uint64_t *weights)
{
    builder_add_weights(profile, node, weights);
    if (profile->timeline.is_kept && node_at(profile, node)->depth > 0)
        timeline_append(profile, node, node_at(profile, node)->depth, 0, time, weights);
}

void builder_add_loss(struct profile *profile, thread_id thread, uint64_t time, uint64_t count)
{
    struct loss loss = {time, count, thread};
    thread_at(profile, thread)->lost_samples += count;
    if (profile->timeline.is_kept)
        spool_append(&profile->timeline.losses, &loss, sizeof loss, &profile->failure);
}

void stack_resume(struct profile *profile, struct live_stack *stack, frame_id frame, uint64_t time)
{
    if (stack->called > 0)
        builder_end_step(profile, stack, time, NULL);
    builder_push(profile, stack, frame);
}

void stack_move(struct profile *profile, struct live_stack *stack, node_id sibling, uint64_t time)
{
    if (stack->fresh > 0)
        builder_end_step(profile, stack, time, NULL);
    *stack = (struct live_stack){.node = sibling, .fresh = 1, .has_changed = true};
}

void stack_finish(struct profile *profile, struct live_stack *stack, uint64_t time)
{
    if (stack->has_changed)
        builder_end_step(profile, stack, time, NULL);
}

void builder_add_step(struct profile *profile, const struct step *step)
{
    builder_add_weights(profile, step->node, step->weights);
    node_id callee = step->node;
    for (uint32_t i = 0; i < step->called; i++, callee = node_at(profile, callee)->parent)
        builder_count_call(profile, callee);
    timeline_append(profile, step->node, timeline_fresh(profile, step), step->called, step->time,
                    step->weights);
}
