/* Narrows a profile to some spans of time. */
#ifndef MODEL_CLIP_H
#define MODEL_CLIP_H

#include "model/profile.h"

/* Half-open, on the timeline's clock. */
struct time_range {
    uint64_t start, end;
};

typedef ARRAY(struct time_range) time_range_list;

/* Sorts the intervals, joins those that touch, and removes empty ones. */
void time_ranges_normalize(time_range_list *ranges);

/* Keeps what happened within `ranges`, which are normalized. The timeline must have been kept.
 * A step that an edge cuts gives a share of its weights in proportion to its time, and a call
 * counts if it begins inside. Returns false, with profile->failure set, if that cannot be done. */
bool profile_clip(struct profile *profile, const time_range_list *ranges);

#endif
