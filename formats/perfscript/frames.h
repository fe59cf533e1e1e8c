/* Makes the model's frames from those that perf script prints. */
#ifndef FORMATS_PERFSCRIPT_FRAMES_H
#define FORMATS_PERFSCRIPT_FRAMES_H

#include "formats/perfscript/syntax.h"

frame_id script_frame_add(struct profile *profile, const struct script_frame *frame);

/* The frame with what the field `srcline` says of it in the next line, such as "  shop.c:12". */
frame_id script_frame_place(struct profile *profile, frame_id frame, struct span srcline);

/* perf names no file for an inlined frame, which lies in that of its caller. */
frame_id script_frame_inline_into(struct profile *profile, frame_id frame, frame_id caller);

#endif
