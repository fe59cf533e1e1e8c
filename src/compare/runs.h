/* Recordings that stay apart, each as one run, for diff and check.
 * All runs share one tree of call paths, and each keeps only its weights. */
#ifndef COMPARE_RUNS_H
#define COMPARE_RUNS_H

#include "compare/app_record.h"
#include "load/loader.h"
#include "views/summary.h"

#define NO_BENCHMARK_TITLE "what belongs to no benchmark"

enum side { SIDE_BASE, SIDE_NEW, SIDE_COUNT };

struct run_node {
    node_id node;     /* in the shared tree */
    thread_id thread; /* among the run's own */
    uint64_t open_ns; /* of its function, in this run */
};

struct run {
    const char *path;
    const char *benchmark;        /* "" unless the file is named like a run of one */
    const char *stored_benchmark; /* likewise, of the file that a baseline was converted from */
    const char *program;          /* the path of the one whose instructions it counts, or NULL */
    enum side side;
    struct metric metrics[LIMIT_METRICS];
    double sample_weights[LIMIT_METRICS]; /* what one sample adds; 0 in an exact metric */
    size_t metric_count;
    struct sample_count samples; /* without the losses of other data sources */
    const char *loss_code;       /* of the note on its worst loss, or NULL */
    bool is_traced;              /* it is exact and not empty, and so has no use for samples */
    bool has_varying_counts;     /* because its threads may meet differently each time */
    bool leaves_idle_out;        /* by default, because of its sampler */
    uint64_t sample_interval_ns; /* 0 when unknown */
    enum emptiness emptiness;
    bool has_only_slices;     /* or no stacks at all */
    bool has_unfinished;      /* slices that never end */
    struct app_record record; /* empty unless the loader was asked for NEED_ANDROID_SUMMARY */
    ARRAY(struct thread) threads;
    ARRAY(struct run_node) nodes;
    ARRAY(uint64_t) weights; /* node by node */
};

/* Starts as {0}. */
struct runs {
    /* Holds the tree, every string and the notes of all runs. Its one metric is working space. */
    struct profile *shared;
    function_id *functions; /* by node, with one number for what cannot be told apart */
    ARRAY(struct run) list;
    size_t counts[SIDE_COUNT];
    string_list benchmarks;               /* of either side, in byte order */
    size_t unreadable_counts[SIDE_COUNT]; /* of inputs that --keep-going left out */
    bool has_chosen_tasks;                /* by --process or --thread */
};

/* A directory stands for its recordings. There may be no base. Free `runs` even on failure. */
bool runs_load(struct runs *runs, const struct load_options *options,
               const string_list inputs[SIDE_COUNT], struct error *error);
void runs_free(struct runs *runs);

static inline bool runs_lack_input(const struct runs *runs)
{
    return runs->unreadable_counts[SIDE_BASE] + runs->unreadable_counts[SIDE_NEW] > 0;
}

/* An upper bound on how many benchmarks have runs on both sides. They share the risk of a false
 * alarm. */
static inline size_t runs_count_compared(const struct runs *runs)
{
    return MIN_OF(runs->benchmarks.count, MIN_OF(runs->counts[SIDE_BASE], runs->counts[SIDE_NEW]));
}

/* `benchmark` is one of runs->benchmarks. */
bool runs_have(const struct runs *runs, const char *benchmark, enum side side);

/* Whether `wanted` chooses that benchmark. It is a name if any benchmark has it, else a pattern. */
bool runs_benchmark_is_chosen(const struct runs *runs, const struct pattern *wanted,
                              const char *benchmark);

#endif
