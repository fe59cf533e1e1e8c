/* Sorts events by time, and of the complete slices that start together puts callers first.
 *
 * Chrome writes a slice as it begins, and clang as it ends, so the order of the file cannot say
 * which of two slices with one start is the caller. The longer one is. If both are as long, the
 * caller is the later one in a file that mostly has callees first, and else the earlier one. */
#ifndef FORMATS_CHROME_NESTING_H
#define FORMATS_CHROME_NESTING_H

#include "import/importer.h"

/* Times can be negative, so this is added to them while they are sorted. */
#define TIME_BIAS LATEST_TIME

/* The external sort orders by the first two words. */
struct chrome_event {
    uint64_t time;  /* plus TIME_BIAS */
    uint64_t order; /* its place in the file, and in the lowest byte its event_kind */
    uint64_t value;
    uint64_t cpu_ns; /* as in an EVENT_CPU_TIME, or NO_CPU_TIME */
    int32_t tid, pid;
    string_id name, category;
};

struct nesting {
    struct external_sort sorter;
    uint64_t count;
    uint64_t start, end; /* of all events */
    struct chrome_event last_complete;
    int64_t callee_first_votes; /* pairs with the callee first, less those with the caller first */
};

void nesting_init(struct nesting *nesting);
/* `event.order` need not be set. */
void nesting_add(struct nesting *nesting, enum event_kind kind, struct chrome_event event);
/* Gives the importer all events, with `origin` taken off their times, and frees `nesting`. */
void nesting_finish(struct nesting *nesting, struct importer *importer, uint64_t origin);

#endif
