/* What the bare names in folded stacks tell about their frames. */
#ifndef FORMATS_FOLDED_FRAMES_H
#define FORMATS_FOLDED_FRAMES_H

#include "model/profile.h"

struct folded_style {
    bool is_raw;             /* names stay as written, with annotations such as _[k] */
    bool has_symbol_offsets; /* in "load+0x1a2c", load is a function and not a program */
};

/* Whether the start of a file shows that its writer puts offsets after the names of functions. */
bool folded_has_symbol_offsets(struct span head);

frame_id folded_frame(struct profile *profile, struct span name, struct folded_style style);

#endif
