/* The calls that the latency view measures: of the chosen functions, on the chosen threads, and
 * not inside another call of the same function. A frame that was already running is no call. */
#ifndef VIEWS_OUTER_CALLS_H
#define VIEWS_OUTER_CALLS_H

#include "views/view.h"

struct outer_call {
    frame_id frame;
    thread_id thread;
    bool is_unfinished;
    uint64_t start;       /* from the start of the profile */
    uint64_t length;      /* in the metric that was played */
    uint64_t own, kernel; /* cycles, in an instruction trace */
};

/* Returns false when memory runs out. */
typedef bool outer_call_visitor(void *context, const struct outer_call *call);

bool visit_outer_calls(const struct view_request *request, size_t metric, outer_call_visitor *visit,
                       void *context, struct error *error);

/* Whether a call's length can be split into user, kernel and other tasks' cycles. */
bool has_cycle_split(const struct profile *profile);

/* To the nearest whole number. */
static inline uint64_t per_call(uint64_t amount, uint64_t calls)
{
    return (amount + calls / 2) / calls;
}

#endif
