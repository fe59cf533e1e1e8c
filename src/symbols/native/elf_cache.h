/* Opens each ELF file and each archive once, and remembers the outcome. It starts as {0}.
 * A library inside an archive has the path "app.apk!/lib/x86/libfoo.so". */
#ifndef SYMBOLS_NATIVE_ELF_CACHE_H
#define SYMBOLS_NATIVE_ELF_CACHE_H

#include "base/file_index.h"
#include "symbols/native/elf_image.h"

/* This path stands for the vDSO that the kernel has given this process. */
#define VDSO_PATH "[vdso]"

struct opened_file {
    struct elf_image *image;
    struct archive_file *archive;
    char *refusal; /* why the file could be opened as neither */
};

struct elf_cache {
    struct interner paths;
    ARRAY(struct opened_file) opened; /* by number of path */
    bool is_out_of_memory;            /* set for good */
};

/* Opens a file without loading its symbols. NULL, with `refusal` set, if it cannot be used. */
struct elf_image *elf_cache_open(struct elf_cache *files, const char *path, const char **refusal);

/* Whether the name is that of a zip file that can hold libraries. */
bool is_archive_name(const char *path);
/* Adds the libraries in an archive to `index`. Returns NULL, or why it cannot be read. */
const char *elf_cache_list_archive(struct elf_cache *files, const char *path,
                                   struct file_index *index);

/* Renames the open files under the directory `from` to lie under `to`, before `from` is removed. */
void elf_cache_rename(struct elf_cache *files, const char *from, const char *to);

void elf_cache_free(struct elf_cache *files);

#endif
