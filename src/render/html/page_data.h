/* The numbers behind a page: for all threads together and for each, a flame and two tables;
 * and the timeline.
 * A large profile loses its lightest boxes and rows. The numbers that remain are exact. */
#ifndef RENDER_HTML_PAGE_DATA_H
#define RENDER_HTML_PAGE_DATA_H

#include "render/web/script_data.h"

struct page_request {
    const struct profile *profile;
    size_t metric; /* the one to open with */
    thread_id app; /* a thread of the process to open on, or 0 */
    size_t max_bytes;
};

/* Fills `data`, which starts as {0}. Free it whether or not this succeeds. */
bool page_data_build(struct script_data *data, const struct page_request *request,
                     struct error *error);

#endif
