/* Collects the samples of perf script. Which metrics there are is known only at the end, and a
 * timeline needs the order of time, so they wait in an external sort. */
#ifndef FORMATS_PERFSCRIPT_SAMPLES_H
#define FORMATS_PERFSCRIPT_SAMPLES_H

#include "base/external_sort.h"
#include "formats/perfdata/events.h"
#include "formats/perfscript/syntax.h"
#include "formats/time_bounds.h"

#define NO_SAMPLE_TIME UINT64_MAX
#define NO_PERIOD UINT64_MAX

/* The external sort orders by the first two words. */
struct script_sample {
    uint64_t time, number;
    uint64_t period;
    node_id node;   /* at first the root of its thread */
    uint32_t event; /* an index */
};

/* Set the first two members and sorter.record_bytes, and leave the rest zero. */
struct script_samples {
    struct profile *profile;
    bool is_raw;
    struct external_sort sorter;
    uint64_t count, period_count; /* of all, and of those that have a period */
    struct time_bounds times;
    struct interner event_names; /* number n is the event at index n - 1 */
    struct perf_events events;
    struct map threads; /* by pid and tid, or by name where there is no tid */
};

/* Starts a sample from its header. False if its period is past the limit. */
bool script_samples_begin(struct script_samples *samples, const struct script_header *header,
                          struct script_sample *sample);
/* `frames` has the leaf first. */
void script_samples_add(struct script_samples *samples, struct script_sample sample,
                        const frame_list *frames);
/* Puts the samples into the profile, and frees `samples`. Returns how many were left out as
 * damaged. */
uint64_t script_samples_finish(struct script_samples *samples);

#endif
