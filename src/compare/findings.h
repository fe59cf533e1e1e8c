/* What `tracemill check` found: a line for each limit, or for each function that broke one. */
#ifndef COMPARE_FINDINGS_H
#define COMPARE_FINDINGS_H

#include "base/text.h"
#include "compare/budgets.h"

/* From best to worst. */
enum status {
    STATUS_SKIPPED,
    STATUS_PASSED,
    STATUS_INCONCLUSIVE, /* over the limit, but perhaps by noise; the check still passes */
    STATUS_LACKS_DATA,   /* inconclusive because of a loss, which fails the check */
    STATUS_FAILED,
};

/* Strings that do not apply are NULL. */
struct finding {
    const struct budget *budget;
    const char *benchmark;
    enum status status;
    const char *rule, *limit; /* an attribute, and its value as written */
    struct metric metric;
    struct cell value, base; /* of COLUMN_SIGNED */
    const char *measured;    /* the value, in the limit's terms: "12.5%" */
    const char *function, *message;
    const char *path;
    bool path_grew; /* or else it is the costliest */
};

/* Starts as {0}. Findings of one budget and one benchmark are neighbours, and make up a case. */
struct findings {
    ARRAY(struct finding) list;
    struct table table; /* owns their strings; findings_tabulate() fills it */
};

static inline void findings_add(struct findings *findings, struct finding finding)
{
    if (!ARRAY_PUSH(&findings->list, finding))
        error_no_memory(&findings->table.failure);
}

void findings_free(struct findings *findings);

struct finding_case {
    const struct finding *first, *end;
    enum status status; /* the worst */
};

/* Start it as {0}. False after the last. */
bool findings_next_case(const struct findings *findings, struct finding_case *next);
size_t findings_count_cases(const struct findings *findings, enum status status);

/* Counts the cases that are broken or lack data. */
size_t findings_count_failures(const struct findings *findings);

/* Appends its message and its call path, in sentences. */
void finding_explain(const struct finding *finding, struct text *out);

/* The table must have its metric. */
void findings_tabulate(struct findings *findings);

#endif
