/* The steps of a timeline, as many as fit in a page. web/steps.js reads them.
 *
 * The page draws calls from the steps, and adds them up for a range of time. If all steps fit,
 * those sums are what --since and --until give. If not, time is cut into cells of one length, the
 * resolution, and a thread's shorter steps that start in one cell are merged:
 *
 *     steps     |a|b|a|c c|a|d d d d d d d d d|a|b|      cells of 8
 *     merged    |c . . . . .|d d d d d d d d d|a .|
 *
 * A merged step has the sum of their weights. For each metric it names the stack of one of them,
 * picked at random in proportion to weight, as a sampling profiler would. So short calls keep their
 * share of a range on average, which they would not if their cost went to their callers. */
#ifndef RENDER_HTML_TIMELINE_STEPS_H
#define RENDER_HTML_TIMELINE_STEPS_H

#include "render/web/script_data.h"

/* Starts as {0}. */
struct timeline_steps {
    struct text json; /* members of an object; empty if nothing fits */
    ARRAY(function_id) functions;
};

/* The stack that is drawn for a merged step is the one picked for `metric`. `max_bytes` includes
 * the names of the functions. Free the steps whether or not this succeeds. */
bool timeline_steps_pack(struct timeline_steps *steps, const struct profile *profile, size_t metric,
                         size_t max_bytes, struct error *error);
void timeline_steps_free(struct timeline_steps *steps);

#endif
