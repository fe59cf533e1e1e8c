/* Checks one benchmark against one limit. Each rule adds at least one finding. */
#ifndef COMPARE_RULES_H
#define COMPARE_RULES_H

#include "compare/findings.h"
#include "compare/losses.h"
#include "compare/worst_path.h"

#define INCONCLUSIVE_BY_LOSS \
    " That is inconclusive, since %s. Record again, or allow the loss in <quality>."

struct trial {
    const struct budget *budget;
    const struct run_group *run_group; /* with new runs, and for a <budget> a metric */
    enum weight_choice of;
    bool normalizes;
    const bool *matches;    /* by function */
    const uint32_t *groups; /* by node: 1 where its function matches, and else 0 */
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

bool rule_apply(const struct trial *trial, enum limit_kind kind, struct error *error);

/* The rules that have files of their own. */
bool check_growth(const struct trial *trial, struct error *error);
void check_quality(const struct trial *trial, enum limit_kind kind);
/* Applies all limits of the budget. */
bool check_app_measure(const struct trial *trial, struct error *error);

/* What the rules share. A finding begins as passed, and strings belong to the findings. */
struct finding trial_begin_finding(const struct trial *trial, enum limit_kind kind);
void trial_skip(const struct trial *trial, struct finding finding, const char *reason);
/* For a run that lacks the budget's measure. */
void trial_add_unmeasured(const struct trial *trial, const char *message);
/* If there is no base run, this adds the finding on max-growth that says so. */
bool trial_has_base(const struct trial *trial);
/* The fraction below which a change counts as none, for the budget's max-growth. */
double growth_threshold(const struct budget *budget);
/* A sentence that says that a growth may be noise. It begins with a space. */
const char *trial_explain_noise(const struct trial *trial, const struct change *change);
/* The start of a sentence, such as "The self cost". */
const char *trial_name_subject(const struct trial *trial);
/* Sentences that say which loss makes a finding inconclusive. They begin with a space. */
const char *trial_explain_loss(const struct trial *trial, bool includes_base);
/* False when memory runs out. */
bool trial_add_path(const struct trial *trial, const struct worst_path *worst_path, uint32_t group,
                    struct finding *finding);

#endif
