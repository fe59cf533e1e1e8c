/* Checks one benchmark against one limit. Each rule adds at least one finding. */
#ifndef COMPARE_RULES_H
#define COMPARE_RULES_H

#include "compare/findings.h"
#include "compare/losses.h"
#include "compare/worst_path.h"

#define INCONCLUSIVE_BY_LOSS \
    " That is inconclusive, since %s. Record again, or allow the loss in <quality>."

/* A node's group is MATCHED if its function matches, and else 0. */
enum { MATCHED = 1, GROUP_COUNT };

struct evaluation {
    const struct budget *budget;
    const struct run_group *run_group; /* with new runs, and for a <budget> a metric */
    enum weight_choice of;
    bool normalizes;
    const bool *matches;    /* by function */
    const uint32_t *groups; /* by node */
    struct findings *findings;
    bool *has_met_instants; /* set if in some benchmark nothing else matches */
};

/* What all matches cost together, in the median new run. */
struct run_cost {
    uint64_t amount;
    uint64_t part, whole; /* of the run with the median share */
};

/* False when memory runs out. */
bool find_self_cost(const struct run_group *run_group, const uint32_t *groups,
                    struct run_cost *cost);

bool rule_apply(const struct evaluation *evaluation, enum limit_kind kind, struct error *error);

/* The rules that have files of their own. */
bool check_growth(const struct evaluation *evaluation, struct error *error);
void check_quality(const struct evaluation *evaluation, enum limit_kind kind);
/* Applies all limits of the budget. */
bool check_app_measure(const struct evaluation *evaluation, struct error *error);

/* What the rules share. A finding begins as passed, and strings belong to the findings. */
struct finding evaluation_begin_finding(const struct evaluation *evaluation, enum limit_kind kind);
void evaluation_skip(const struct evaluation *evaluation, struct finding finding,
                     const char *reason);
/* For a run that lacks the budget's measure. */
void evaluation_add_unmeasured(const struct evaluation *evaluation, const char *message);
/* If there is no base run, this adds the finding on max-growth that says so. */
bool evaluation_has_base(const struct evaluation *evaluation);
/* The fraction below which a change counts as none, for the budget's max-growth. */
double growth_threshold(const struct budget *budget);
/* A sentence that says that a growth may be noise. It begins with a space. */
const char *evaluation_explain_noise(const struct evaluation *evaluation,
                                     const struct change *change);
/* The start of a sentence, such as "The self cost". */
const char *evaluation_name_cost(const struct evaluation *evaluation);
/* Sentences that say which loss makes a finding inconclusive. They begin with a space. */
const char *evaluation_explain_loss(const struct evaluation *evaluation, bool includes_base);
/* Likewise for a slice that never ends, of which that group of nodes has one in a new run. */
const char *evaluation_explain_unfinished(const struct evaluation *evaluation,
                                          const uint32_t *groups, uint32_t group);
/* False when memory runs out. */
bool evaluation_add_path(const struct evaluation *evaluation, const struct worst_path *worst_path,
                         uint32_t group, struct finding *finding);

#endif
