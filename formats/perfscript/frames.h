/* Makes the model's frames from those that perf script prints. */
#ifndef FORMATS_PERFSCRIPT_FRAMES_H
#define FORMATS_PERFSCRIPT_FRAMES_H

#include "formats/perfscript/syntax.h"

/* With `is_raw`, Java's names keep their spelling. */
frame_id script_frame_add(struct profile *profile, const struct script_frame *parsed, bool is_raw);

/* Returns the frame with the file and line from the field `srcline`, such as " shop.c:12". */
frame_id script_frame_place(struct profile *profile, frame_id id, struct span srcline);

/* The node for the frame as a callee of `caller`. One frame can make several nodes. */
node_id script_frame_descend(struct profile *profile, node_id caller, frame_id frame, bool is_raw);

#endif
