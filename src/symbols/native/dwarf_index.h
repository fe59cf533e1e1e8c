/* From an address to its source line, and to the functions that are inlined there. */
#ifndef SYMBOLS_NATIVE_DWARF_INDEX_H
#define SYMBOLS_NATIVE_DWARF_INDEX_H

#include "symbols/native/elf_image.h"

/* Strings are NULL, and lines 0, when unknown. The strings last as long as the image. */
struct source_place {
    const char *file;
    uint32_t line;
};

struct source_frame {
    const char *function; /* mangled */
    struct source_place place, definition;
};

typedef ARRAY(struct source_frame) source_stack;

struct dwarf_index;
struct Dwarf;
struct Dwarf_CFI_s;
struct Elf;

/* Replaces `stack` with the frames at `address`, innermost first: at least one, however little is
 * known. Each compilation unit is read when it is first needed. False when memory runs out. */
bool dwarf_locate(const struct elf_image *image, uint64_t address, source_stack *stack);

/* Why some of the debug information that dwarf_locate() wanted could not be read, or NULL. */
const char *dwarf_trouble(const struct elf_image *image);

/* Opens the .debug_frame of a file, which belongs to `*dwarf`. NULL if there is none, or, with
 * errno set to ENOMEM, when memory runs out. End `*dwarf` either way. */
struct Dwarf_CFI_s *dwarf_open_frames(struct Elf *elf, struct Dwarf **dwarf);

void dwarf_index_free(struct dwarf_index *index);

#endif
