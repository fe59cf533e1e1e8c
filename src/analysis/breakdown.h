/* The cost of every function, or of every edge, in every metric: for each thread and for all. */
#ifndef ANALYSIS_BREAKDOWN_H
#define ANALYSIS_BREAKDOWN_H

#include "analysis/ledger.h"

enum breakdown_kind { BY_FUNCTION, BY_EDGE, BREAKDOWN_KINDS };

struct breakdown_row {
    function_id caller; /* 0 unless it is an edge */
    function_id function;
    uint32_t next;   /* of the same thread; 0 after the last */
    uint32_t pooled; /* the same row for all threads; 0 if this is that row */
};

/* Starts as {0}. */
struct breakdown {
    enum breakdown_kind kind;
    ARRAY(struct breakdown_row) rows; /* from 1; they are the groups of the ledger */
    uint32_t *first_rows;             /* by thread, where 0 is all of them */
    uint32_t *row_counts;             /* likewise */
    struct ledger ledger;
};

/* Builds one of each kind, in one pass. False when memory runs out. Free them either way. */
bool breakdowns_build(struct breakdown breakdowns[BREAKDOWN_KINDS], const struct chains *chains);
void breakdown_free(struct breakdown *breakdown);

#endif
