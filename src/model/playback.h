/* Plays back any profile as properly nested entries and exits, for timeline formats and for views
 * of calls.
 *
 * Each thread has a clock that runs in one metric, so that the time between a frame's entry and
 * its exit is exactly its weight there. Where that metric is the timeline's own time, the clock
 * also catches up with the recording whenever the thread's stack is empty.
 *
 * Samples become the difference between successive stacks, and a thread that was not sampled for
 * a while is not running. Without a timeline, call paths are laid out one after another. */
#ifndef MODEL_PLAYBACK_H
#define MODEL_PLAYBACK_H

#include "model/profile.h"

enum call_edge {
    CALL_ENTER,  /* a call */
    CALL_RESUME, /* a frame that was already running, as in every sample and table */
    CALL_LEAVE,
    CALL_CUT, /* a frame that is still running at the thread's end */
};

enum { COUNTED_METRICS = 2 };

struct call_event {
    enum call_edge edge;
    thread_id thread;
    node_id node;
    /* Both times count from the start of the profile. A thread's clock stands still during what was
     * filtered out; the recording's does not. */
    uint64_t time, recording_time;
    uint64_t spent[COUNTED_METRICS]; /* the thread's weights so far; calls are not counted here */
};

static inline bool is_entry(const struct call_event *event)
{
    return event->edge <= CALL_RESUME;
}

/* Returns false to stop the playback, which is no error in itself. */
typedef bool call_visitor(void *context, const struct call_event *event);

struct playback {
    size_t metric;                   /* the metric that the threads' clocks run in */
    size_t counted[COUNTED_METRICS]; /* the metrics of `spent` */
    call_visitor *on_event;
    void *context;
};

/* Each thread's events come in order, but threads interleave. Another thread may be reading the
 * tree, the timeline and the lists of threads and recordings, so on_event must not change them. */
bool playback_run(const struct profile *profile, const struct playback *playback,
                  struct error *error);

/* Whether entries are real calls, so that counting them means something. */
static inline bool playback_has_calls(const struct profile *profile)
{
    return profile->timeline.is_kept && profile->timeline.kind == TIMELINE_EXACT &&
           profile->calls_metric != NO_METRIC;
}

#endif
