/* Narrows a profile to some spans of time. */
#ifndef MODEL_CLIP_H
#define MODEL_CLIP_H

#include "model/profile.h"

/* Sorts the ranges, joins those that touch, and removes empty ones. */
void time_ranges_normalize(time_range_list *ranges);

/* Keeps what happened within `ranges`, which are normalized. The timeline must have been kept. A
 * step that an edge cuts gives a share of its weights in proportion to its time, and a call counts
 * if it begins inside. Intervals are cut too, but a frame is kept whole if it begins inside, and a
 * startup if any part of it is inside. Returns false, with profile->failure set, if that cannot be
 * done. */
bool profile_clip(struct profile *profile, const time_range_list *ranges);

#endif
