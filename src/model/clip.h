/* Narrows a profile to some spans of time. */
#ifndef MODEL_CLIP_H
#define MODEL_CLIP_H

#include "model/profile.h"

/* Half-open, on the timeline's clock. */
struct interval {
    uint64_t start, end;
};

typedef ARRAY(struct interval) interval_list;

/* Sorts the intervals, joins those that touch, and removes empty ones. */
void intervals_normalize(interval_list *intervals);

/* Keeps what happened within `intervals`, which are normalized. The timeline must have been kept.
 * A step that an edge cuts gives a share of its weights in proportion to its time, and a call
 * counts if it begins inside. Returns false, with profile->failure set, if that cannot be done. */
bool profile_clip(struct profile *profile, const interval_list *intervals);

#endif
