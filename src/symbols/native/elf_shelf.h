/* Everything below one directory of symbols. Each list is made when it is first asked for. */
#ifndef SYMBOLS_NATIVE_ELF_SHELF_H
#define SYMBOLS_NATIVE_ELF_SHELF_H

#include "base/text.h"
#include "symbols/native/elf_files.h"

enum shelf_part { SHELF_FILES, SHELF_ARCHIVED, SHELF_PARTS };

typedef ARRAY(struct elf_image *) image_list;

/* Start it with the first two. Running out of memory is recorded in `files`. */
struct elf_shelf {
    const char *root;
    struct elf_files *files;
    struct text broken_archives; /* a line for each, with the reason */

    struct {
        struct file_index index;
        image_list images;
        bool is_listed, is_opened;
    } parts[SHELF_PARTS];
};

/* The paths of its files, or of the libraries inside its archives. */
const struct file_index *elf_shelf_paths(struct elf_shelf *shelf, enum shelf_part part);
/* Opens all of those, and gives the ones that are ELF files. */
const image_list *elf_shelf_images(struct elf_shelf *shelf, enum shelf_part part);
void elf_shelf_free(struct elf_shelf *shelf);

#endif
