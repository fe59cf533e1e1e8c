/* Checks runs against their budgets. */
#ifndef COMPARE_CHECK_H
#define COMPARE_CHECK_H

#include "compare/findings.h"

struct check_request {
    const struct runs *runs;
    const char *metric; /* for budgets that name none; NULL for the default */
    bool normalizes;
};

/* Fills the findings and their table. A budget that does not fit the runs, such as one in another
 * unit, is an ERROR_USAGE that gives its line. */
bool check_budgets(const struct check_request *request, const struct budgets *budgets,
                   struct findings *findings, struct error *error);

/* An ERROR_USAGE if any budget needs a base. */
bool check_needs_no_base(const struct budgets *budgets, struct error *error);
/* An ERROR_USAGE if any budget needs a base, unless some benchmark has runs on both sides. */
bool check_base_fits(const struct runs *runs, const struct budgets *budgets, struct error *error);

#endif
