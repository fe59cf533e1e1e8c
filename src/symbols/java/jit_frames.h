/* Frames for generated code, from JIT maps. */
#ifndef SYMBOLS_JAVA_JIT_FRAMES_H
#define SYMBOLS_JAVA_JIT_FRAMES_H

#include "symbols/java/java_symbols.h"
#include "symbols/java/jit_map.h"

typedef ARRAY(struct jit_map) jit_map_list;

/* 0 if no map covers the address. */
frame_id jit_frame(jit_map_list *maps, struct profile *profile, const struct jit_query *query);

/* Names the frames that are bare addresses, and notes what became of each map in this input. */
bool symbolize_jit(struct profile *profile, jit_map_list *maps);

/* Where the sign of the tier stands in one of V8's names, such as "JS:*fib", or SPAN_ABSENT. */
size_t find_v8_tier_sign(struct span name);

#endif
