/* Holds one benchmark to one limit. Each rule adds at least one finding. */
#ifndef ANALYSIS_COMPARE_RULES_H
#define ANALYSIS_COMPARE_RULES_H

#include "analysis/compare/findings.h"

struct trial {
    const struct budget *budget;
    const struct cohort *cohort; /* with new runs, and for a <budget> a metric */
    enum weight_choice of;
    bool normalizes;
    const bool *matches;    /* by function */
    const uint32_t *groups; /* by node: 1 where its function matches, and else 0 */
    struct findings *findings;
};

/* What all matches cost together, in the median new run. */
struct cost {
    uint64_t amount;
    uint64_t part, whole; /* of the run with the median share */
};

/* False when memory runs out. */
bool measure_cost(const struct cohort *cohort, enum weight_choice of, const uint32_t *groups,
                  struct cost *cost);

bool rule_apply(const struct trial *trial, enum limit_kind kind, struct error *error);

#endif
