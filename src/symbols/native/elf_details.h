/* The private side of an ELF image, for the files of this directory. */
#ifndef SYMBOLS_NATIVE_ELF_DETAILS_H
#define SYMBOLS_NATIVE_ELF_DETAILS_H

#include <errno.h>
#include <gelf.h>

#include "base/error.h"
#include "base/text.h"
#include "symbols/native/elf_image.h"
#include "symbols/native/ranges.h"

/* libelf's view of some bytes. */
struct elf_handle {
    Elf *elf;
    char *bytes; /* owned; NULL when libelf has mapped a file */
};

/* A pointer that the dynamic linker sets to the function of that name. */
struct got_slot {
    uint64_t address;
    const char *name;
};

struct elf_details {
    struct elf_handle file;
    struct elf_handle mini_debug_info; /* .gnu_debugdata, once expanded */
    struct text host_path, build_id;
    Elf_Scn *symtab, *dynsym, *gnu_debugdata, *debug_line, *debug_rnglists, *eh_frame;
    bool has_code, has_debuglink, has_debug_frame;
    bool has_lost_offsets; /* the file offsets of its segments had to be inferred */
    unsigned machine;
    struct elf_image *debug_file; /* its separate one, or NULL */
    bool is_loaded;               /* its symbols have been read */
    range_list functions;         /* numbered by symbol, from 1 */

    /* The remaining fields are filled in when they are first needed. */
    struct dwarf_index *dwarf;
    struct unwind_table *unwind_table;
    ARRAY(struct got_slot) got_slots; /* in order of address */
    bool has_got_slots;
};

/* Reads the layout of a file, but not yet its symbols. Takes over `file`, on failure too.
 * The error's message is a bare reason, without the path. */
struct elf_image *elf_image_new(const char *host_path, struct elf_handle file, struct error *error);
void elf_image_free(struct elf_image *image);

/* Reads the symbols of the image, or of its debug file, once. False when memory runs out. */
bool elf_load_symbols(struct elf_image *image);

/* Whether the image has more symbols than those that it exports. */
bool elf_has_full_symbols(const struct elf_image *image);

/* Whether a call of elfutils failed for lack of memory. It has no public error code for that. */
static inline bool elf_lacked_memory(void)
{
    return errno == ENOMEM;
}

/* In a .build-id tree, the first digits of an id are the name of a directory. */
enum { BUILD_ID_DIRECTORY_DIGITS = 2 };

#define HAS_OTHER_BUILD_ID "it has another build id, "

/* Whether the image has that build id; "" matches any. If not, a line is added to `diagnosis`,
 * which may be NULL. */
bool elf_check_build(const struct elf_image *image, const char *build_id, struct text *diagnosis);

void elf_handle_close(struct elf_handle *handle);

#endif
