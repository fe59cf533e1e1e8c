/* The boxes of a flame graph: stacks merged by function, less those that are too narrow to see.
 * Only the part of the tree that is kept is ever merged. */
#ifndef AGGREGATE_FLAME_H
#define AGGREGATE_FLAME_H

#include "aggregate/merged_paths.h"

enum { FLAME_USUAL_DEPTH = 256, FLAME_USUAL_BOXES = 20000 };

struct flame_box {
    function_id function; /* 0 for the root, which stands for everything */
    uint32_t depth;
    double share; /* of the root, summed over the chosen metrics */
};

/* Starts as {0}. */
struct flame {
    /* The root, then depth first, siblings by name. A box starts where its previous sibling
     * ends. */
    ARRAY(struct flame_box) boxes;
    ARRAY(uint64_t) weights; /* box by box, one for each of the profile's metrics */
    size_t metric_count;
    double min_share; /* no box with this share of a chosen metric is left out */
    bool omits_narrow, omits_deep;
};

struct flame_options {
    size_t metric;    /* the metric that decides which boxes are kept, or NO_METRIC for all */
    thread_id thread; /* 0 for all */
    double min_share; /* it rises if there would be more than `max_boxes` */
    size_t max_boxes;
    uint32_t max_depth;
};

/* `paths` must have all metrics, and can be reused for many flames. Paths toward callers make an
 * inverted flame. Returns false when memory runs out. Free the flame either way. */
bool flame_build(struct merged_paths *paths, const struct flame_options *options,
                 struct flame *flame);
void flame_free(struct flame *flame);

/* By metric. */
static inline const uint64_t *flame_weights(const struct flame *flame, size_t box)
{
    return &flame->weights.items[box * flame->metric_count];
}

#endif
