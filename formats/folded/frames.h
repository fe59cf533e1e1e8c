/* What the bare names in folded stacks tell about their frames. */
#ifndef FORMATS_FOLDED_FRAMES_H
#define FORMATS_FOLDED_FRAMES_H

#include "model/profile.h"

/* With `is_raw`, an annotation such as _[k] stays part of the name. */
frame_id folded_frame(struct profile *profile, struct span name, bool is_raw);

#endif
