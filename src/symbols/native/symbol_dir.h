/* Everything below one directory of symbols. Each list is made when it is first asked for. */
#ifndef SYMBOLS_NATIVE_SYMBOL_DIR_H
#define SYMBOLS_NATIVE_SYMBOL_DIR_H

#include "base/text.h"
#include "symbols/native/elf_cache.h"

enum symbol_dir_part { SYMBOL_DIR_FILES, SYMBOL_DIR_ARCHIVED, SYMBOL_DIR_PARTS };

typedef ARRAY(struct elf_image *) image_list;

/* Set `root` and `files`, and leave the rest zero. Running out of memory is recorded in `files`. */
struct symbol_dir {
    const char *root;
    struct elf_cache *files;
    struct text broken_archives; /* a line for each, with the reason */

    struct {
        struct file_index index;
        image_list images;
        bool is_listed, is_opened;
    } parts[SYMBOL_DIR_PARTS];
};

/* The paths of its files, or of the libraries inside its archives. */
const struct file_index *symbol_dir_paths(struct symbol_dir *symbol_dir, enum symbol_dir_part part);
/* Opens all the files of that part, and returns those that are ELF files. */
const image_list *symbol_dir_images(struct symbol_dir *symbol_dir, enum symbol_dir_part part);
void symbol_dir_free(struct symbol_dir *symbol_dir);

#endif
