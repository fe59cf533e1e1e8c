/* A first budgets file, which the runs that it is made from pass with room for noise. */
#ifndef COMPARE_INITIAL_BUDGETS_H
#define COMPARE_INITIAL_BUDGETS_H

#include "compare/check.h"

/* Appends the whole file. */
bool initial_budgets_format(const struct check_request *request, struct text *out,
                            struct error *error);

#endif
