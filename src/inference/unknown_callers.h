/* The callers of a function that was already running when tracing began.
 *
 * They show only later, one at a time, as it returns. So the outermost frame of every stack is a
 * placeholder. When a return reveals a caller, the placeholder is tied to that frame and to a new
 * placeholder. At the end, each is replaced by the frames that it turned out to stand for:
 *
 *     while reading:   ?1 read    ?2 parse    ?3 main       (?1 = ?2 parse, and ?2 = ?3 main)
 *     at the end:      main parse read    main parse    main */
#ifndef INFERENCE_UNKNOWN_CALLERS_H
#define INFERENCE_UNKNOWN_CALLERS_H

#include "model/profile.h"

struct placeholder {
    frame_id frame;
    frame_id caller;       /* 0 until it is revealed */
    uint32_t older;        /* the caller's own placeholder */
    uint32_t callee_count; /* how many placeholders lead to this one */
};

/* Starts as {0}. */
struct unknown_callers {
    function_id function; /* of every placeholder; their frames differ in address */
    ARRAY(struct placeholder) all;
};

/* Adds a placeholder for the callers of `frame`. If `revealed` is not 0, `frame` is what that
 * placeholder stood for. */
uint32_t unknown_callers_add(struct unknown_callers *callers, struct profile *profile,
                             frame_id frame, uint32_t revealed);

/* Appends what `frame` stands for, outermost first: itself, unless it is a placeholder. */
void unknown_callers_expand(const struct unknown_callers *callers, struct profile *profile,
                            frame_id frame, frame_list *out);

#endif
