/* A profile: the one model that every reader fills, and every view and writer reads.
 *
 * Its heart is the call tree (tree.h), with a node for each call path of each thread. A node has a
 * frame (names.h) and a weight in each metric. Three samples, in main>parse, main>parse and main:
 *
 *     node 1  root of thread 7
 *     node 2    main              samples = 1
 *     node 3      parse           samples = 2
 *
 * The tree has no order in time. If a command needs that (needs.h), the timeline (timeline.h) says
 * when each thread had which node, and intervals.h holds the timed facts that are not stacks.
 * notes.h says what is missing or doubtful. Readers fill the tree through builder.h.
 *
 * Adding to a profile never fails on the spot. When memory runs out or a limit is passed,
 * `failure` is set for good and harmless values come back. So a long loop checks
 * profile_failed() to stop early, and whoever started the job reports it once.
 * Pointers into the arrays last only until the next addition; strings last. */
#ifndef MODEL_PROFILE_H
#define MODEL_PROFILE_H

#include "base/map.h"
#include "base/quantity.h"
#include "model/code.h"
#include "model/intervals.h"
#include "model/names.h"
#include "model/needs.h"
#include "model/notes.h"
#include "model/thread_states.h"
#include "model/timeline.h"
#include "model/tree.h"

/* Metrics that mean something to more than one format or view. */
#define METRIC_CALLS "calls"
#define METRIC_SAMPLES "samples"
#define METRIC_CPU "cpu"
#define METRIC_WALL "wall"
#define METRIC_RUNNABLE "runnable"
#define METRIC_SLEEPING "sleeping"
#define METRIC_UNINTERRUPTIBLE "uninterruptible"
#define METRIC_IO "io"
#define METRIC_CYCLES "cycles"
#define METRIC_INSTRUCTIONS "instructions"
#define METRIC_KERNEL "kernel"
#define METRIC_ELAPSED "elapsed"

#define NO_METRIC SIZE_MAX
#define NO_TASK_ID (-1)

enum accuracy {
    ACCURACY_EXACT,     /* counted */
    ACCURACY_SAMPLED,   /* a number of samples */
    ACCURACY_ESTIMATED, /* worked out from samples */
};

struct metric {
    const char *name;
    const char *unit; /* UNIT_NS for any time, else a plural noun */
    enum accuracy accuracy;
};

/* The kernel reuses pids and tids, so several threads can have the same numbers. */
struct thread {
    int64_t pid, tid; /* NO_TASK_ID when unknown */
    const char *process, *name;
    uint32_t recording;
    node_id root;
    uint64_t lost_samples;          /* whose stacks are missing */
    uint64_t state_ns[STATE_COUNT]; /* with NEED_STATE_TOTALS */
};

/* An input, or one session of an input that holds several. They do not overlap in time. */
struct recording {
    const char *path, *format;
    uint64_t count;              /* 1, or how many recordings have been pooled into this entry */
    uint64_t start, end;         /* on the timeline's clock */
    uint64_t sample_interval_ns; /* 0 when unknown */
    bool has_unix_time;
    uint64_t unix_start_ns; /* the device's real-time clock at `start` */
    struct scheduling_data scheduling;
    uint32_t api_level; /* of Android; 0 when unknown */
};

/* Something that `info` tells about a recording, in words. */
struct fact {
    uint32_t recording;
    const char *label, *value;
};

struct log_line {
    uint64_t time; /* on the timeline's clock */
    int64_t pid, tid;
    uint32_t recording;
    const char *tag, *message;
};

struct profile {
    struct error failure;
    struct names names;
    struct metric metrics[LIMIT_METRICS]; /* the default first */
    size_t metric_count;
    size_t calls_metric;          /* NO_METRIC if calls were not counted */
    ARRAY(struct thread) threads; /* from 1; thread 0 is "none" */
    ARRAY(struct recording) recordings;
    struct call_tree tree;
    struct timeline timeline;
    struct interval_store intervals;
    struct code code;
    ARRAY(struct note) notes;
    ARRAY(struct fact) facts;
    ARRAY(struct log_line) log;
    /* The string_id of the Android package that a thread runs, where a reader knows it. A merge
     * does not keep this. */
    struct map packages;
    /* Samples that narrowing has removed, or that are of another event than the one that `samples`
     * counts. Notes on losses are about those too. */
    uint64_t narrowed_sample_count;
    const char *suggested_config; /* for the recorder, with NEED_CONFIG */
};

/* An empty profile with one recording. NULL when memory runs out. */
struct profile *profile_new(const char *path, const char *format);
void profile_free(struct profile *profile);

/* Adds a metric, unless the profile has one of that name, and returns its index. */
size_t profile_add_metric(struct profile *profile, struct metric metric);
/* NO_METRIC if there is none. */
size_t profile_find_metric(const struct profile *profile, const char *name);
/* Finds the metric that the user named, or the default for NULL. An unknown name is an ERROR_USAGE
 * that lists the known ones. */
bool profile_choose_metric(const struct profile *profile, const char *name, size_t *metric,
                           struct error *error);
/* The index of the metric for a thread's own time (`cpu` or `cycles`), and of that for wall-clock
 * time (`wall` or `elapsed`). NO_METRIC if there is none. */
size_t profile_cpu_metric(const struct profile *profile);
size_t profile_wall_metric(const struct profile *profile);
uint64_t profile_total(const struct profile *profile, size_t metric);

/* Adds a thread to the latest recording. To name it, set its fields to strings of the profile. */
thread_id profile_add_thread(struct profile *profile, int64_t pid, int64_t tid);
/* Begins another recording, with the path and format of the one before. */
void profile_add_recording(struct profile *profile);
/* The number of recordings, including those that a merge has pooled. */
uint64_t profile_recording_count(const struct profile *profile);
/* Adds a fact about the latest recording. */
void profile_add_fact(struct profile *profile, const char *label, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Copies the strings. */
void profile_add_log_line(struct profile *profile, struct log_line line);

static inline void profile_add_interval(struct profile *profile, const struct interval *interval)
{
    interval_store_add(&profile->intervals, interval, &profile->failure);
}

static inline bool profile_has_intervals(const struct profile *profile, enum interval_kind kind)
{
    return profile->intervals.kinds[kind].count > 0;
}

/* Whether any recording has context switches, and which other scheduler events all such recordings
 * have. */
struct scheduling_data profile_scheduling(const struct profile *profile);

static inline bool profile_failed(const struct profile *profile)
{
    return profile->failure.kind != ERROR_NONE;
}

/* Records an allocation that failed. Returns `is_allocated`. */
static inline bool profile_check(struct profile *profile, bool is_allocated)
{
    return is_allocated || error_no_memory(&profile->failure);
}

static inline struct recording *latest_recording(const struct profile *profile)
{
    return &ARRAY_LAST(&profile->recordings);
}

static inline uint64_t profile_start(const struct profile *profile)
{
    return profile->recordings.items[0].start;
}

static inline uint64_t profile_end(const struct profile *profile)
{
    return latest_recording(profile)->end;
}

static inline struct module *module_at(const struct profile *profile, module_id id)
{
    return &profile->names.modules.items[id];
}

static inline const struct function *function_at(const struct profile *profile, function_id id)
{
    return &profile->names.functions.items[id];
}

static inline const struct frame *frame_at(const struct profile *profile, frame_id id)
{
    return &profile->names.frames.items[id];
}

static inline struct thread *thread_at(const struct profile *profile, thread_id id)
{
    return &profile->threads.items[id];
}

static inline const struct node *node_at(const struct profile *profile, node_id id)
{
    return &profile->tree.nodes.items[id];
}

/* 0 for a thread's root. */
static inline function_id node_function(const struct profile *profile, node_id id)
{
    return frame_at(profile, node_at(profile, id)->frame)->function;
}

/* Indexed by metric. */
static inline uint64_t *node_weights(const struct profile *profile, node_id id)
{
    return &profile->tree.weights.items[(size_t)id * profile->metric_count];
}

#endif
