/* Tells source lines apart by their file, their number and the calls inlined there. */
#include "inference/line_frames.h"

frame_id line_frame(struct line_frames *lines, struct profile *profile,
                    const struct elf_image *image, function_id function, uint64_t address)
{
    if (!profile_check(profile, dwarf_locate(image, address, &lines->stack)))
        return 0;
    text_clear(&lines->key);
    for (size_t i = 0; i < lines->stack.count; i++) {
        const struct source_frame *source = &lines->stack.items[i];
        const uint64_t part[] = {(uintptr_t)source->function, (uintptr_t)source->place.file,
                                 map_pair(function, source->place.line)};
        text_append(&lines->key, INTERNER_KEY(part));
    }
    uint32_t number = lines->key.failed ? 0 : interner_add(&lines->keys, text_span(&lines->key));
    if (!profile_check(profile, number != 0 && ARRAY_EXTEND(&lines->frames, (size_t)number + 1)))
        return 0;
    frame_id *frame = &lines->frames.items[number];
    if (*frame == 0)
        *frame = profile_frame(profile, (struct frame){.function = function, .address = address});
    return *frame;
}

void line_frames_free(struct line_frames *lines)
{
    interner_free(&lines->keys);
    ARRAY_FREE(&lines->frames);
    ARRAY_FREE(&lines->stack);
    text_free(&lines->key);
}
