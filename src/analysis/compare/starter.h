/* A first budgets file, which the runs that it is made from pass with room for noise. */
#ifndef ANALYSIS_COMPARE_STARTER_H
#define ANALYSIS_COMPARE_STARTER_H

#include "analysis/compare/check.h"

/* Appends the whole file. */
bool starter_spell(const struct check_request *request, struct text *out, struct error *error);

#endif
