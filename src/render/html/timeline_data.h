/* The timeline of a page. It is packed once, however often the rest of the data is written. */
#ifndef RENDER_HTML_TIMELINE_DATA_H
#define RENDER_HTML_TIMELINE_DATA_H

#include "render/html/timeline_steps.h"
#include "render/html/timeline_tracks.h"

/* Starts as {0}. */
struct timeline_data {
    struct timeline_steps steps;
    struct script_data tracks;
};

/* Leaves `timeline` empty if the profile has none. `lanes` is by thread.
 * Free `timeline` even after a failure. */
bool timeline_data_build(struct timeline_data *timeline, const struct profile *profile,
                         size_t metric, const enum lane *lanes, size_t max_bytes,
                         struct error *error);
/* Adds the member `timeline`, if there is one. */
void timeline_data_add(struct script_data *data, const struct timeline_data *timeline);
void timeline_data_free(struct timeline_data *timeline);

#endif
