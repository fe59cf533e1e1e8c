/* What a picture shows: one profile, or the stacks of two sets of runs laid over each other. */
#ifndef AGGREGATE_OVERLAY_H
#define AGGREGATE_OVERLAY_H

#include "model/profile.h"

/* The metrics of an overlay. Base and new are those of the mean run. */
enum overlay_metric {
    OVERLAY_LARGER, /* the larger side, stack by stack, so that what vanished still has a size */
    OVERLAY_BASE,
    OVERLAY_NEW,
    OVERLAY_METRIC_COUNT,
};

struct picture_data {
    struct profile *profile;
    size_t metric;     /* the one that gives sizes */
    double resolution; /* how many of its weights make one unit: means are not whole */
    /* The remaining fields are for a comparison, whose profile is an overlay. */
    bool is_comparison, is_normalized;
    uint64_t base_runs, new_runs;
};

struct overlay_side {
    const struct profile *sum; /* the sum of its runs; NULL if there is no base */
    uint64_t runs;
};

struct overlay_request {
    struct overlay_side base, new;
    const char *metric; /* NULL for the first that both sides have */
    bool normalizes;    /* scales the base to the total of the new side */
    bool by_thread;     /* starts each stack with frames for its process and its thread */
};

/* Makes picture_data->profile, which has one thread and the notes of both sides. The caller frees
 * it, even after a failure. */
bool overlay_build(const struct overlay_request *request, struct picture_data *picture_data,
                   struct error *error);

/* For other code that makes overlays. overlay_new() returns an empty one with one thread, or NULL
 * when memory runs out. overlay_resolution() is the finest at which `total` stays exact in a
 * double. */
struct profile *overlay_new(const char *path, struct metric metric);
double overlay_resolution(double total);

/* From -1 for what vanished, through 0, to 1 for what is new. */
static inline double relative_change(uint64_t base, uint64_t new)
{
    return base == new ? 0 : ((double)new - (double)base) / (double)MAX_OF(base, new);
}

#endif
