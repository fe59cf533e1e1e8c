/* The tables of startups and jank at the top of a page. */
#ifndef RENDER_HTML_ANDROID_TABLES_H
#define RENDER_HTML_ANDROID_TABLES_H

#include "base/text.h"
#include "model/profile.h"

/* The needs that a profile must be loaded with for these tables. */
unsigned android_tables_needs(void);
/* Appends the tables that the profile has data for. Their views may add notes to it. */
bool html_add_android_tables(struct text *out, struct profile *profile, size_t max_bytes,
                             struct error *error);

#endif
