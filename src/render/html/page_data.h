/* The numbers behind a page: for all threads together and for each, a flame and two tables;
 * and the timeline.
 * A large profile loses its lightest boxes and rows. The numbers that remain are exact. */
#ifndef RENDER_HTML_PAGE_DATA_H
#define RENDER_HTML_PAGE_DATA_H

#include "render/web/script_data.h"

/* Fills `data`, which starts as {0}, with no more than `max_bytes` if it can.
 * Free it whether or not this succeeds. */
bool page_data_build(struct script_data *data, const struct profile *profile, size_t metric,
                     size_t max_bytes, struct error *error);

#endif
