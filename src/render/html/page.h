/* A profile as one HTML page that works offline. */
#ifndef RENDER_HTML_PAGE_H
#define RENDER_HTML_PAGE_H

#include <stdio.h>

#include "model/profile.h"

/* The page has a timeline if the profile was loaded with one.
 * `metric` is the one that the page opens with. */
bool render_page(const struct profile *profile, size_t metric, FILE *stream, struct error *error);
/* The same, with `filters` after the inputs in its title. */
bool render_narrowed_page(const struct profile *profile, size_t metric, const char *filters,
                          FILE *stream, struct error *error);

#endif
