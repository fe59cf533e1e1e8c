/* Startups and frames in short, for views, budgets, the first screen and the page. Ask the loader
 * for NEED_ANDROID_SUMMARY. Failures are recorded in the profile, whose strings these are. */
#ifndef ANDROID_SUMMARY_H
#define ANDROID_SUMMARY_H

#include "android/interval_list.h"

#define NEED_STARTUPS (NEED_INTERVALS(INTERVAL_STARTUP) | NEED_INTERVALS(INTERVAL_STARTUP_TIME))
#define NEED_FRAMES (NEED_INTERVALS(INTERVAL_FRAME) | NEED_INTERVALS(INTERVAL_ACTUAL_FRAME))
#define NEED_ANDROID_SUMMARY (NEED_STARTUPS | NEED_FRAMES)

#define UNIT_FRAMES "frames"

struct display_time {
    bool is_known;
    uint64_t ns;  /* as Macrobenchmark reports it */
    uint64_t end; /* on the timeline's clock */
};

struct startup {
    struct interval span;
    const char *package, *type; /* the type is "" if it is unknown */
    uint32_t recording;
    struct display_time initial, full;
    interval_list reasons; /* each with `name` and `amount`, the largest first */
    uint64_t state_ns[STATE_COUNT];
};

/* Whose fault a frame of the timeline is. */
enum jank_tag { TAG_NO_JANK, TAG_SELF, TAG_OTHER, TAG_STUFFING, TAG_DROPPED, TAG_COUNT };
enum { JANK_TYPE_COUNT = 16 };

typedef ARRAY(int64_t) ns_list;

/* The frames of one process. */
struct process_frames {
    thread_id main_thread;
    string_id layer; /* the first that it drew to, or 0 */
    uint64_t timeline_count, janky_count;
    uint64_t tag_counts[TAG_COUNT], type_counts[JANK_TYPE_COUNT]; /* the latter by bit */
    bool is_compositor;          /* its frames are those of the display */
    ns_list durations, overruns; /* of Macrobenchmark's frames, sorted */
};

/* Starts as {0}. */
struct android_summary {
    ARRAY(struct startup) startups; /* in time order */
    ARRAY(struct process_frames) processes;
};

void android_summarize(struct android_summary *summary, struct profile *profile);
void android_summary_free(struct android_summary *summary);

/* The app that a trace is about. */
struct android_app {
    const char *name;      /* its package or process: "" if nameless, and NULL if there is no app */
    thread_id main_thread; /* 0 if it is unknown */
};

/* Finds the app whose startup took longest, or else the one that drew most frames. The launcher,
 * the rest of the system and a test's harness are never the app. */
struct android_app android_find_app(const struct android_summary *summary,
                                    const struct profile *profile);

/* Like android_find_app(), but among all processes, for when the user has chosen some. */
struct android_app android_find_busiest(const struct android_summary *summary,
                                        const struct profile *profile);

/* Adds the frames of `part` to those of `sum`, whose lists then need sorting. False when memory
 * runs out. */
bool process_frames_add(struct process_frames *sum, const struct process_frames *part);
void process_frames_sort(struct process_frames *frames);
void process_frames_free(struct process_frames *frames);

void ns_list_sort(ns_list *list);
/* A percentile of a sorted list that is not empty. It interpolates between neighbours, as
 * Macrobenchmark does. */
int64_t ns_percentile(const ns_list *sorted, unsigned percent);

/* SurfaceFlinger's name for a bit of `jank_types`, such as "App Deadline Missed". */
const char *jank_type_name(unsigned bit);
/* For an INTERVAL_ACTUAL_FRAME, or an INTERVAL_FRAME. */
enum jank_tag jank_tag_of(const struct profile *profile, const struct interval *frame);

/* The lowest bit means that there was no jank. */
static inline bool is_janky(const struct interval *frame)
{
    return frame->jank_types > 1;
}

#endif
