/* What a page's timeline shows besides calls: losses, startups, frames and thread states, as many
 * as fit. */
#ifndef RENDER_HTML_TIMELINE_TRACKS_H
#define RENDER_HTML_TIMELINE_TRACKS_H

#include "render/web/script_data.h"

enum lane { LANE_NONE, LANE_WITH_STACKS, LANE_WITHOUT_STACKS };

/* What a thread did apart from its stacks. */
struct thread_activity {
    uint64_t running_ns;
    bool has_frames; /* it is the main thread of a process that drew some */
};

/* `activities` is by thread, and starts as zeros. */
bool timeline_tracks_find_activities(const struct profile *profile,
                                     struct thread_activity *activities, struct error *error);

/* Appends members of an object to `json`, of which only the text is used. `lanes` is by thread. */
bool timeline_tracks_pack(struct script_data *json, const struct profile *profile,
                          const enum lane *lanes, struct error *error);

#endif
