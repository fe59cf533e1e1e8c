/* A profile as one HTML page that works offline. */
#ifndef RENDER_HTML_PAGE_H
#define RENDER_HTML_PAGE_H

#include <stdio.h>

#include "model/needs.h"
#include "model/profile.h"

/* What to load a profile with, for a page that has all its parts. */
#define PAGE_NEEDS (NEED_TIMELINE | NEED_INTERVALS(INTERVAL_STATE))

/* `metric` is the one that the page opens with. */
bool render_page(const struct profile *profile, size_t metric, FILE *stream, struct error *error);
/* The same, with `filters` after the inputs in its title. */
bool render_narrowed_page(const struct profile *profile, size_t metric, const char *filters,
                          FILE *stream, struct error *error);

#endif
