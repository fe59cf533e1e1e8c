/* One frame for all the instructions of a source line, which keeps the tree small. The frame has
 * the address of the first of them, from which the symbolizer later finds the line. */
#ifndef INFERENCE_LINE_FRAMES_H
#define INFERENCE_LINE_FRAMES_H

#include "base/text.h"
#include "model/profile.h"
#include "symbols/native/dwarf_index.h"

/* Starts as {0}. */
struct line_frames {
    struct interner keys;
    frame_list frames; /* by the number of the key */
    source_stack stack;
    struct text key;
};

frame_id line_frame(struct line_frames *lines, struct profile *profile,
                    const struct elf_image *image, function_id function, uint64_t address);
void line_frames_free(struct line_frames *lines);

#endif
