/* The call frame information of an ELF file. Stripping keeps .eh_frame, because exceptions need
 * it, so it also tells where the functions of a file without symbols begin and end. */
#ifndef SYMBOLS_NATIVE_UNWIND_TABLE_H
#define SYMBOLS_NATIVE_UNWIND_TABLE_H

#include "symbols/native/elf_image.h"

struct elf_extent {
    uint64_t start, end;
};

typedef ARRAY(struct elf_extent) elf_extent_list;

struct unwind_table;
struct Dwarf_Frame_s;

/* The functions that follow read the table on first use, and return false when memory runs out. */

/* The function that holds `address` according to .eh_frame, or {0} if it lists none there. */
bool elf_function_extent(const struct elf_image *image, uint64_t address,
                         struct elf_extent *function);

/* Appends all that .eh_frame and .ARM.exidx list, in order of address. The linker joins neighbours
 * in .ARM.exidx that unwind alike, so one of those extents may hold several functions. */
bool elf_list_function_extents(const struct elf_image *image, elf_extent_list *extents);

/* libdw's description of the stack frame at `address`, from .eh_frame or .debug_frame, or NULL.
 * The caller frees it. */
bool elf_call_frame(const struct elf_image *image, uint64_t address, struct Dwarf_Frame_s **frame);

void unwind_table_free(struct unwind_table *table);

#endif
