#include "model/builder.h"

void builder_add_weights(struct profile *profile, node_id node, const uint64_t *weights)
{
    if (node_at(profile, node)->depth == 0)
        return;
    uint64_t *sums = node_weights(profile, node);
    for (size_t metric = 0, count = profile->metric_count; metric < count; metric++)
        sums[metric] += weights[metric];
}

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

static void end_step(struct profile *profile, struct live_stack *stack, uint64_t time,
                     const uint64_t *weights)
{
    if (profile->timeline.is_kept)
        timeline_append(profile, stack->node, stack->fresh, stack->called, time, weights);
    *stack = (struct live_stack){.node = stack->node};
}

static void push(struct profile *profile, struct live_stack *stack, frame_id frame)
{
    stack->node = tree_child(profile, stack->node, frame);
    stack->fresh++;
    stack->has_changed = true;
}

static void count_call(struct profile *profile, node_id node)
{
    if (profile->calls_metric != NO_METRIC)
        node_weights(profile, node)[profile->calls_metric]++;
}

void stack_call(struct profile *profile, struct live_stack *stack, frame_id frame)
{
    push(profile, stack, frame);
    stack->called++;
    count_call(profile, stack->node);
}

void stack_resume(struct profile *profile, struct live_stack *stack, frame_id frame, uint64_t time)
{
    if (stack->called > 0)
        end_step(profile, stack, time, NULL);
    push(profile, stack, frame);
}

void stack_leave(struct profile *profile, struct live_stack *stack, uint64_t time)
{
    if (stack_depth(profile, stack) == 0)
        return;
    /* A frame that took no time still gets a step. */
    if (stack->fresh > 0)
        end_step(profile, stack, time, NULL);
    stack->node = node_at(profile, stack->node)->parent;
    stack->has_changed = true;
}

void stack_move(struct profile *profile, struct live_stack *stack, node_id sibling, uint64_t time)
{
    if (stack->fresh > 0)
        end_step(profile, stack, time, NULL);
    *stack = (struct live_stack){.node = sibling, .fresh = 1, .has_changed = true};
}

void stack_spend(struct profile *profile, struct live_stack *stack, uint64_t time,
                 const uint64_t *weights)
{
    if (stack_depth(profile, stack) == 0) {
        stack_finish(profile, stack, time);
        return;
    }
    builder_add_weights(profile, stack->node, weights);
    end_step(profile, stack, time, weights);
}

void stack_finish(struct profile *profile, struct live_stack *stack, uint64_t time)
{
    if (stack->has_changed)
        end_step(profile, stack, time, NULL);
}

void builder_add_step(struct profile *profile, const struct step *step)
{
    builder_add_weights(profile, step->node, step->weights);
    node_id callee = step->node;
    for (uint32_t i = 0; i < step->called; i++, callee = node_at(profile, callee)->parent)
        count_call(profile, callee);
    timeline_append(profile, step->node, timeline_fresh(profile, step), step->called, step->time,
                    step->weights);
}
