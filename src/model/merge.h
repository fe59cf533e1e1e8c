/* Adds profiles up, one at a time, so that only the sum and one part are ever in memory.
 *
 * The sum keeps the metrics that all parts have, and lays their timelines end to end. Each
 * recording keeps its own threads, until there are more than MERGE_APART_RECORDINGS. From then on
 * they are pooled: threads with the same process name and thread name are one, as are notes with
 * the same code, so that memory stops growing. Merging sums gives the same as merging their parts.
 */
#ifndef MODEL_MERGE_H
#define MODEL_MERGE_H

#include "model/matcher.h"

enum { MERGE_APART_RECORDINGS = 16 };

/* Starts as {0}. */
struct merger {
    struct profile *sum; /* at first, the first part itself */
    struct matcher matcher;
    bool is_pooled;
    struct interner thread_keys; /* when pooled; a key's number is the id of its thread */
};

/* Adds `part` and takes ownership of it. Having no metric in common is an ERROR_USAGE. */
bool merger_add(struct merger *merger, struct profile *part, struct error *error);

/* Returns the sum, which the caller frees, as it does the merger. At least one part must have been
 * added. */
struct profile *merger_finish(struct merger *merger, struct error *error);
void merger_free(struct merger *merger);

#endif
