/* An app's frames, as Jetpack Macrobenchmark finds them. The main thread prepares a frame in a
 * slice "Choreographer#doFrame", and RenderThread draws it in a slice "DrawFrame". From Android 12
 * both names end with a token, and the frame timeline says when the frame was due and done. */
#ifndef ANDROID_FRAMES_H
#define ANDROID_FRAMES_H

#include "android/interval_list.h"

#define UI_SLICE_PREFIX "Choreographer#doFrame"

/* Both lists are sorted, and hold unfinished slices too. Starts as {0}. */
struct frame_slices {
    interval_list ui;
    interval_list render; /* `thread` is the main thread, and `link` the render thread */
};

void frame_slices_read(struct frame_slices *slices, struct profile *profile);
void frame_slices_free(struct frame_slices *slices);

/* Tokens count up from the device's boot, so those of one recording differ in their low bits. */
static inline uint64_t frame_token_key(const struct interval *interval)
{
    return map_pair(interval->thread, (uint32_t)interval->number);
}

/* Maps each frame_token_key() to 1 + the index of the last interval that has it. */
void index_frames_by_token(struct profile *profile, const interval_list *list, struct map *map);

/* Adds INTERVAL_FRAME. */
void derive_frames(struct profile *profile);

#endif
