/* The order and time of what happened, as steps. A step says that from some time on, a thread has
 * the stack of a node of the call tree. If main calls parse at 10, which returns at 25:
 *
 *     time  node          kept  called  weights
 *     0     main          0     1       10
 *     10    main parse    1     1       15
 *     25    main          1     0       5
 *
 * `kept` and `called` tell two calls in a row from one long call. A sample is a step that lasts for
 * an instant. See builder.h to add steps, and playback.h to get them as entries and exits. Steps
 * are kept only when the command needs them, and go to a temporary file once they are many.
 *
 * Each thread's steps are in time order. In an instruction trace, those that have cycles are in
 * time order across threads too. */
#ifndef MODEL_TIMELINE_H
#define MODEL_TIMELINE_H

#include "base/limits.h"
#include "base/spool.h"
#include "model/tree.h"

/* Half-open, on the timeline's clock. */
struct time_range {
    uint64_t start, end;
};

typedef ARRAY(struct time_range) time_range_list;

enum timeline_kind {
    TIMELINE_NONE,    /* the input is a table of stacks */
    TIMELINE_SAMPLED, /* a step is an instant */
    TIMELINE_EXACT,   /* a step lasts for its weight in `length_metric` */
};

/* From `time` on, `thread` has the stack of `node`, and spends `weights` there. */
struct step {
    thread_id thread;
    node_id node;
    uint32_t kept;   /* how many outer frames continue from the thread's previous step */
    uint32_t called; /* how many inner frames are new calls; the rest were already running */
    uint64_t time;
    uint64_t weights[LIMIT_METRICS]; /* 0 for the metric `calls` */
};

/* Samples that are missing, at about this time. */
struct loss {
    uint64_t time, count;
    uint64_t thread; /* a thread_id, or 0 if unknown */
};

/* What has become of a node that stored steps refer to. */
struct origin {
    node_id parent; /* its parent before any remapping */
    node_id now;
    bool is_muted; /* its weights have been filtered out */
};

struct timeline {
    /* The reader sets `kind`, `unit` and `length_metric`, whether or not steps are kept. */
    enum timeline_kind kind;
    const char *unit; /* of every time in the profile: UNIT_NS, or cycles or instructions */
    size_t length_metric;

    bool is_kept;
    struct spool steps, losses;
    uint64_t last_time;
    ARRAY(struct origin) origins; /* empty until the tree is first remapped */
};

/* Reads the steps in the order in which they were added, with every transform so far applied. */
struct replay {
    const struct profile *profile;
    struct input stored;
    uint64_t time;
    node_id *latest; /* by thread */
};

void replay_open(struct replay *replay, const struct profile *profile);
bool replay_next(struct replay *replay, struct step *step);
/* False if the steps ended early. */
bool replay_close(struct replay *replay, struct error *error);

/* Takes the next loss from an input opened with spool_read(&timeline->losses, 0, input). */
bool timeline_next_loss(struct input *losses, struct loss *loss);

/* Stores a step; only src/model calls this. `fresh` is the node's depth less the frames kept. */
void timeline_append(struct profile *profile, node_id node, uint32_t fresh, uint32_t called,
                     uint64_t time, const uint64_t *weights);
/* What to give as `fresh` when a step that was replayed from `profile` is stored again. */
uint32_t timeline_fresh(const struct profile *profile, const struct step *step);
void timeline_free(struct timeline *timeline);

#endif
