/* The files below some directories, by base name. It starts as {0}. */
#ifndef BASE_FILE_INDEX_H
#define BASE_FILE_INDEX_H

#include "base/interner.h"

struct indexed_file {
    const char *path;
    uint32_t next_namesake; /* the next file of that name: its position plus one, or 0 */
};

struct namesakes {
    uint32_t first, last; /* positions in `files`, plus one */
};

struct file_index {
    ARRAY(struct indexed_file) files; /* in order of arrival */
    struct interner paths, names;
    ARRAY(struct namesakes) by_name;
};

/* Both functions that add return false only when memory runs out. */
bool file_index_add(struct file_index *index, const char *path);
/* Adds what path_walk() finds, then what lies in hidden directories with the names in `hidden`,
 * a list that ends with NULL. A directory that cannot be listed adds nothing. */
bool file_index_add_tree(struct file_index *index, const char *root, const char *const *hidden);

/* The first file of that base name, and each further one. NULL at the end. */
const struct indexed_file *file_index_first(const struct file_index *index, const char *name);
const struct indexed_file *file_index_next(const struct file_index *index,
                                           const struct indexed_file *file);

void file_index_free(struct file_index *index);

/* How many components at the end of two paths are the same. */
size_t shared_path_tail(struct span a, struct span b);

#endif
