/* What a page's timeline shows besides calls: losses, startups, frames and thread states, as many
 * as fit. */
#ifndef RENDER_HTML_TIMELINE_TRACKS_H
#define RENDER_HTML_TIMELINE_TRACKS_H

#include "render/web/script_data.h"

/* Appends members of an object to `json`, of which only the text is used. `is_listed` says, by
 * thread, which have a lane. */
bool timeline_tracks_pack(struct script_data *json, const struct profile *profile,
                          const bool *is_listed, struct error *error);

#endif
