/* A profile as one HTML page that works offline. */
#ifndef RENDER_HTML_PAGE_H
#define RENDER_HTML_PAGE_H

#include <stdio.h>

#include "model/profile.h"

/* What to load a profile with, for a page that has all its parts. */
unsigned page_needs(void);

/* `metric` is the one that the page opens with, and `filters` follow the inputs in its title. The
 * tables at its top may add notes to the profile. */
bool render_page(struct profile *profile, size_t metric, const char *filters, FILE *stream,
                 struct error *error);

#endif
