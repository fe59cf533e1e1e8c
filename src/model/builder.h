/* The functions through which readers put weight into a profile. They keep the tree and the
 * timeline in step.
 *
 * Add the metrics first. `weights` has an entry for each. Give each thread's events in time order.
 * Weight that is spent with an empty stack belongs to no function, and is left out. */
#ifndef MODEL_BUILDER_H
#define MODEL_BUILDER_H

#include "model/profile.h"

/* Adds one row of a table of stacks. Find `node` with tree_child(), from the thread's root. */
static inline void builder_add_weights(struct profile *profile, node_id node,
                                       const uint64_t *weights);

/* Adds a sample that was taken at `time`. */
void builder_add_sample(struct profile *profile, node_id node, uint64_t time,
                        const uint64_t *weights);
/* Records samples that were taken but have no stack. `thread` is 0 if unknown. The reader adds a
 * note that says why. */
void builder_add_loss(struct profile *profile, thread_id thread, uint64_t time, uint64_t count);

/* A thread's current stack, for readers of entries and exits. Keep one for each thread. */
struct live_stack {
    node_id node;
    /* The frames pushed since the last step, and how many of those are calls. */
    uint32_t fresh, called;
    bool has_changed;
};

static inline struct live_stack stack_begin(const struct profile *profile, thread_id thread)
{
    return (struct live_stack){.node = thread_at(profile, thread)->root};
}

static inline uint32_t stack_depth(const struct profile *profile, const struct live_stack *stack)
{
    return node_at(profile, stack->node)->depth;
}

/* Pushes a frame as a call, which the metric `calls` counts. */
static inline void stack_call(struct profile *profile, struct live_stack *stack, frame_id frame);
/* Pushes a frame that was already running. */
void stack_resume(struct profile *profile, struct live_stack *stack, frame_id frame, uint64_t time);
/* Pops the top frame, if there is one. */
static inline void stack_leave(struct profile *profile, struct live_stack *stack, uint64_t time);
/* Replaces the top frame by one that was already running, whose node has the same parent. */
void stack_move(struct profile *profile, struct live_stack *stack, node_id sibling, uint64_t time);
/* Charges `weights` to the current stack, from `time` on. */
static inline void stack_spend(struct profile *profile, struct live_stack *stack, uint64_t time,
                               const uint64_t *weights);
/* Call this after the thread's last event. Frames that are still open count as cut off by the
 * end. */
void stack_finish(struct profile *profile, struct live_stack *stack, uint64_t time);

/* Adds a step of another timeline, whose node has been translated, and counts its calls. */
void builder_add_step(struct profile *profile, const struct step *step);

/* An instruction trace calls the following functions millions of times, so they are inline. */

static inline void builder_add_weights(struct profile *profile, node_id node,
                                       const uint64_t *weights)
{
    if (node_at(profile, node)->depth == 0)
        return;
    uint64_t *sums = node_weights(profile, node);
    for (size_t metric = 0, count = profile->metric_count; metric < count; metric++)
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): one is given for each metric */
        sums[metric] += weights[metric];
}

static inline void builder_end_step(struct profile *profile, struct live_stack *stack,
                                    uint64_t time, const uint64_t *weights)
{
    if (profile->timeline.is_kept)
        timeline_append(profile, stack->node, stack->fresh, stack->called, time, weights);
    *stack = (struct live_stack){.node = stack->node};
}

static inline void builder_push(struct profile *profile, struct live_stack *stack, frame_id frame)
{
    stack->node = tree_child(profile, stack->node, frame);
    stack->fresh++;
    stack->has_changed = true;
}

static inline void builder_count_call(struct profile *profile, node_id node)
{
    if (profile->calls_metric != NO_METRIC)
        node_weights(profile, node)[profile->calls_metric]++;
}

static inline void stack_call(struct profile *profile, struct live_stack *stack, frame_id frame)
{
    builder_push(profile, stack, frame);
    stack->called++;
    builder_count_call(profile, stack->node);
}

static inline void stack_leave(struct profile *profile, struct live_stack *stack, uint64_t time)
{
    if (stack_depth(profile, stack) == 0)
        return;
    /* A frame that took no time still gets a step. */
    if (stack->fresh > 0)
        builder_end_step(profile, stack, time, NULL);
    stack->node = node_at(profile, stack->node)->parent;
    stack->has_changed = true;
}

static inline void stack_spend(struct profile *profile, struct live_stack *stack, uint64_t time,
                               const uint64_t *weights)
{
    if (stack_depth(profile, stack) == 0) {
        stack_finish(profile, stack, time);
        return;
    }
    builder_add_weights(profile, stack->node, weights);
    builder_end_step(profile, stack, time, weights);
}

#endif
