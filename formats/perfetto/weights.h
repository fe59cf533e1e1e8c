/* What samples measure. Every event or counter that samples are taken on has a metric of its own.
 */
#ifndef FORMATS_PERFETTO_WEIGHTS_H
#define FORMATS_PERFETTO_WEIGHTS_H

#include "formats/perfetto/trace.h"

/* Adds the metric `samples`, unless it is there. */
void add_samples_metric(struct perfetto_trace *trace);

/* Sets the weight in the defaults of the current sequence, from the timebase of this PerfSample. */
void weigh_timebase(struct perfetto_trace *trace, const struct proto_message *sample);
/* With a frequency on events, the kernel varies the period, so a sample weighs what its CPU's
 * counter has gained. This gives the reading of that counter, with a target of 0 if there is none.
 */
struct sample_weight read_counter(struct perfetto_trace *trace, const struct proto_message *sample);
/* Logs the readings of the counters that follow the timebase. `node` is 0 if there is no stack. */
void log_follower_counters(struct perfetto_trace *trace, struct span bytes,
                           const struct proto_message *sample, node_id node);
/* Turns a reading into the gain since the one before. Call it in the order of time. */
struct sample_weight counter_gain(struct perfetto_trace *trace, struct sample_weight reading);

/* `amount` of a StackSample's counter, which is a CounterDescriptor message. */
struct sample_weight weigh_counter(struct perfetto_trace *trace, struct span counter,
                                   uint64_t amount);

static inline bool counts_events_by_frequency(const struct timebase *timebase)
{
    return timebase->frequency > 0 && timebase->interval_ns == 0;
}

static inline const struct timebase *current_timebase(const struct trace_session *session)
{
    const struct packet_defaults *defaults = &session->sequence->defaults;
    return defaults->has_timebase ? &defaults->timebase : &session->config.sampler.timebase;
}

#endif
