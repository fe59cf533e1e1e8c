/* A profile at a glance, for `info` and for the head of a page. */
#ifndef VIEWS_SUMMARY_H
#define VIEWS_SUMMARY_H

#include "model/sample_count.h"
#include "views/table.h"

enum { LOSS_CODE, LOSS_SAMPLES, LOSS_IS_AT_LEAST };

/* Fills an initialized table with the lost samples, by the code of their notes. */
void tabulate_losses(const struct profile *profile, struct table *table);

/* Fills an initialized table with the columns `label` and `value`, both text. A row with an empty
 * label continues the row before it. */
void summarize(const struct profile *profile, struct table *table);

#endif
