/* The findings of a check as JUnit XML, which CI servers show as test results. */
#ifndef RENDER_JUNIT_H
#define RENDER_JUNIT_H

#include <stdio.h>

#include "compare/findings.h"

struct junit_report {
    const struct findings *findings;
    const char *budgets_path;
    const struct profile *profile; /* for its notes */
    bool fails_on_loss;            /* --strict has failed the run, which is one more failed case */
};

bool render_junit(const struct junit_report *report, FILE *stream, struct error *error);

#endif
