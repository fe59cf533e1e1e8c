/* The callers of a function that was already running when tracing began.
 *
 * They show only later, one at a time, as it returns. So the bottom of every stack is a stand-in
 * for "whatever is older". When a return reveals a caller, the stand-in is tied to that frame and
 * to a new stand-in, and at the end each is replaced by the frames that it turned out to be. */
#ifndef FORMATS_QTRACE_STACKS_OLDER_FRAMES_H
#define FORMATS_QTRACE_STACKS_OLDER_FRAMES_H

#include "model/profile.h"

struct stand_in {
    frame_id frame;
    frame_id caller; /* 0 until it is revealed */
    uint32_t older;  /* the caller's own stand-in */
    uint32_t younger_count;
};

/* Starts as {0}. */
struct older_frames {
    function_id function; /* of every stand-in; their frames differ in address */
    ARRAY(struct stand_in) all;
};

/* A stand-in to put under `frame`. If `revealed` is not 0, `frame` is what that one stood for. */
uint32_t older_frames_add(struct older_frames *older, struct profile *profile, frame_id frame,
                          uint32_t revealed);

/* If `frame` is a stand-in, appends what it stands for, outermost first, and gives true. */
bool older_frames_expand(const struct older_frames *older, struct profile *profile, frame_id frame,
                         frame_list *out);

#endif
