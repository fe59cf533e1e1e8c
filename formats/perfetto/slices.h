/* Stacks of slices. Events are played into them in time order, and only when all have been is it
 * known which slices never end. So entries and exits are spooled, and then put into the profile. */
#ifndef FORMATS_PERFETTO_SLICES_H
#define FORMATS_PERFETTO_SLICES_H

#include "formats/perfetto/trace.h"
#include "model/builder.h"

#define BINDER_CATEGORY "binder"
#define BINDER_CALL_NAME "binder transaction"

struct slice {
    uint64_t start, end; /* the end is NEVER while it is open */
    uint32_t name, category;
    uint32_t peer; /* a process of the roster */

    uint64_t move;  /* the number of its entry */
    uint32_t bound; /* the depth of the nearest slice, it or one below, whose end is known */
};

/* A stack: a thread's own, another of that thread, or one that belongs to none. */
struct lane {
    uint32_t thread; /* of the roster, or 0 */
    uint32_t name;
    bool is_methods;
    ARRAY(struct slice) stack;
    uint64_t last_time; /* of its latest entry or exit */
    size_t gaps_seen;

    /* While the moves are put into the profile. */
    struct live_stack live;
    uint64_t since;
    size_t unfinished_met;
};

/* Set `trace`, and leave the rest zero. */
struct slices {
    struct perfetto_trace *trace;
    ARRAY(struct lane) lanes;
    struct spool moves;
    uint64_t move_count;
    struct map frames;
    ARRAY(uint64_t) gaps; /* the start of each stretch that damage has taken kernel events from */
};

/* Lanes are numbered from 1. Number 0 comes back when memory runs out, and takes no slices. */
uint32_t slices_add_lane(struct slices *slices, struct lane lane);
void slices_begin(struct slices *slices, uint32_t number, struct slice slice);
/* Ends the topmost open slice that has the event's name and category, if it has those. */
void slices_end(struct slices *slices, uint32_t number, const struct event *event,
                bool is_top_only);
/* Ends the open slices at `time`, or at their lane's latest event. After damage, an end may belong
 * to a slice whose beginning is lost, and would make these too long. */
void slices_cut(struct slices *slices, uint32_t number, uint64_t time);
bool slices_are_open(const struct slices *slices, uint32_t number);
/* Puts them into the profile, as frames or as marks, and frees them. */
void slices_finish(struct slices *slices);

#endif
