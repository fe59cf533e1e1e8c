/* Finds ELF files under the user's directories of symbols. Each is opened once, when it is first
 * needed, and belongs to the store. */
#ifndef SYMBOLS_NATIVE_ELF_STORE_H
#define SYMBOLS_NATIVE_ELF_STORE_H

#include "base/error.h"
#include "base/text.h"
#include "symbols/native/host_files.h"

struct elf_store;

typedef ARRAY(const struct elf_image *) elf_image_list;

struct elf_query {
    const char *device_path;
    const char *build_id;        /* "" when the recording has none */
    const char *extra_directory; /* searched after the store's own, or NULL */
    const char *host_path;       /* a file that is known to be the module, or NULL */
};

/* Borrows `directories`. NULL when memory runs out. */
struct elf_store *elf_store_new(const string_list *directories);
void elf_store_free(struct elf_store *store);

/* Opens one file by its path on the host. */
const struct elf_image *elf_store_open(struct elf_store *store, const char *host_path,
                                       struct error *error);

/* Looks on this machine, as host_file_find() does. Only the path and the build id of `image` are
 * valid until another function of the store has returned it. False only when memory runs out. */
bool elf_store_find_on_host(struct elf_store *store, const struct recorded_file *recorded,
                            const struct elf_image **image, struct text *diagnosis);

/* Appends the files that may be the module, best first, and never one with another build id.
 * `diagnosis` gets a line for each place that was tried in vain, with the reason.
 * False only when memory runs out. */
bool elf_store_find(struct elf_store *store, const struct elf_query *query, elf_image_list *found,
                    struct text *diagnosis);

/* Appends every ELF file under `directory`, in order of path. False only when memory runs out. */
bool elf_store_list(struct elf_store *store, const char *directory, elf_image_list *found);

/* As elf_cache_rename(). False when memory runs out. */
bool elf_store_rename(struct elf_store *store, const char *from, const char *to);

#endif
