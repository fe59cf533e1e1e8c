/* What the user has asked a view for, and whether it can be given. */
#ifndef ANALYSIS_VIEWS_CHOICE_H
#define ANALYSIS_VIEWS_CHOICE_H

#include "analysis/views/view.h"

/* By function: whether it matches --function, if that is given, and passes the filters, if they
 * were left to the view. Notes a pattern that matches nothing. The caller frees it. NULL when
 * memory runs out. */
bool *choose_functions(const struct view_request *request);

/* By node: whether its stack holds a function that `is_chosen`. The same terms apply. */
bool *choose_stacks(const struct profile *profile, const bool *is_chosen);

/* For a view of single calls: an ERROR_USAGE unless the input has them, and the metric times them.
 */
bool require_timed_calls(const struct view_request *request, struct error *error);

bool is_narrowed_by_time(const struct view_request *request);

#endif
