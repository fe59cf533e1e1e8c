/* Any profile as properly nested entries and exits, for timeline formats and for views of calls.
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
    CALL_RESUME, /* a frame that was already running; all frames of samples and tables are */
    CALL_LEAVE,
    CALL_CUT, /* a frame that is still running at the thread's end */
};

struct call_event {
    enum call_edge edge;
    thread_id thread;
    node_id node;
    uint64_t time;         /* the thread's clock, from the start of the profile */
    const uint64_t *spent; /* what the thread has spent so far, by metric; not its calls */
};

static inline bool is_entry(const struct call_event *event)
{
    return event->edge <= CALL_RESUME;
}

/* A callback returns false to stop the playback, which is no error in itself. */
struct playback {
    size_t metric;
    bool (*on_event)(void *context, const struct call_event *event);
    /* Optional. After the entries that lead to a step, before its weights count as spent. */
    bool (*on_step)(void *context, const struct step *step);
    void *context;
};

/* Each thread's events come in order, but threads interleave. */
bool playback_run(const struct profile *profile, const struct playback *playback,
                  struct error *error);

/* Whether entries are real calls, so that counting them means something. */
static inline bool playback_has_calls(const struct profile *profile)
{
    return profile->timeline.is_kept && profile->timeline.kind == TIMELINE_EXACT &&
           profile->calls_metric != NO_METRIC;
}

#endif
