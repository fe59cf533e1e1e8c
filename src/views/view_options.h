/* What the user has asked a view for, and whether it can be given. */
#ifndef VIEWS_VIEW_OPTIONS_H
#define VIEWS_VIEW_OPTIONS_H

#include "views/view.h"

/* By function: whether it matches --function, if that is given, and passes the filters, if they
 * were left to the view. Notes a pattern that matches nothing. The caller frees it. NULL when
 * memory runs out. */
bool *choose_functions(const struct view_request *request);

/* For a view of single calls: an ERROR_USAGE unless the input has them and the metric is time. */
bool require_timed_calls(const struct view_request *request, struct error *error);

bool is_narrowed_by_time(const struct view_request *request);

/* How to get source lines for the kind of code that the profile has, or why there are none. */
const char *advice_on_lines(const struct profile *profile);

#endif
