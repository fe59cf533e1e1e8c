/* The budgets file, which tracemill-budgets(5) describes. */
#ifndef COMPARE_BUDGETS_H
#define COMPARE_BUDGETS_H

#include "compare/measures.h"

enum limit_kind {
    /* Of a <budget>. */
    MAX_AMOUNT,
    MAX_SHARE,
    MAX_GROWTH,
    MIN_DELTA,
    /* Of <quality>. */
    MAX_LOSS,
    MIN_SAMPLES,
    LIMIT_KIND_COUNT,
};

struct limit {
    struct quantity quantity; /* with no source if the limit is not set */
    bool is_percent;          /* the amount is in millionths of the whole */
    bool is_negative;         /* only the max of an overrun can be */
};

/* A <budget> or a <quality>. Strings that were not given are NULL. */
struct budget {
    const char *name; /* made up if need be */
    uint64_t line;
    bool is_quality;
    struct pattern function, benchmark;
    const struct measure *measure; /* in place of a function */
    const char *metric, *process, *thread;
    bool has_of, allows_missing, allows_loss;
    enum weight_choice of;
    struct limit limits[LIMIT_KIND_COUNT];
};

/* Starts as {0}. */
struct budgets {
    const char *path;
    ARRAY(struct budget *) list;
    struct interner strings;
};

/* A wrong file is an ERROR_USAGE that gives the line. Free the budgets even on failure.
 * Their patterns keep `error`, to tell it if matching runs out of memory. */
bool budgets_read(struct budgets *budgets, struct input *input, struct error *error);
void budgets_free(struct budgets *budgets);

/* What the budgets need in a run beyond its call tree. */
unsigned budgets_needs(const struct budgets *budgets);

/* The name of the limit's attribute. */
const char *limit_name(enum limit_kind kind);

static inline bool limit_is_set(const struct limit *limit)
{
    return limit->quantity.source != NULL;
}

/* Whether `amount` is over the limit, where a percentage is one of `whole`. */
bool limit_is_exceeded(const struct limit *limit, uint64_t amount, uint64_t whole);

/* A percentage as a fraction of 1. */
double limit_fraction(const struct limit *limit);

/* Whether it has max-growth and a pattern such as ".", which asks for no function in particular. */
bool budget_limits_all_growth(const struct budget *budget);

#endif
