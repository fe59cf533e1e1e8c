/* What a page's timeline shows besides calls, as tracks of labelled intervals: losses for the whole
 * recording. web/tracks.js reads them. */
#ifndef RENDER_HTML_TIMELINE_TRACKS_H
#define RENDER_HTML_TIMELINE_TRACKS_H

#include "render/web/script_data.h"

/* Appends members of an object to `data`, of which only the text is used. */
bool timeline_tracks_pack(struct script_data *data, const struct profile *profile,
                          struct error *error);

#endif
