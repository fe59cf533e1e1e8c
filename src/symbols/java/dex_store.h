/* Finds archives of dex files on the host. Each is read once, and belongs to the store. */
#ifndef SYMBOLS_JAVA_DEX_STORE_H
#define SYMBOLS_JAVA_DEX_STORE_H

#include "base/file_index.h"
#include "base/text.h"
#include "symbols/java/dex_archive.h"
#include "symbols/symbols.h"

struct stored_archive {
    const char *host_path;
    struct dex_archive parts;
    struct dex_methods entries; /* of classes.dex, each cut to its first byte; empty until needed */
    struct error refusal;
    bool is_used;       /* by the current input */
    const char *misfit; /* why it is not that input's app, or NULL */
};

struct dex_candidate {
    const char *host_path;
    bool is_renamed; /* its name is not that of the file on the device */
};

typedef ARRAY(struct dex_candidate) dex_candidate_list;

/* Start it as {.options = options}. */
struct dex_store {
    const struct symbol_options *options;
    struct interner host_paths, roots, device_paths;
    ARRAY(struct stored_archive *) archives; /* by number of host path */
    ARRAY(struct file_index) trees;          /* by number of root */
    ARRAY(offset_list) layouts;              /* by number of device path */
    bool is_out_of_memory;                   /* set for good */
};

/* NULL when memory runs out. If the file cannot be used, `refusal` says why. */
struct stored_archive *dex_store_open(struct dex_store *store, const char *host_path);
/* Like dex_store_open(), but a refusal gives NULL and a line of `diagnosis`. */
struct stored_archive *dex_store_try(struct dex_store *store, const char *host_path,
                                     struct text *diagnosis);

/* Appends the files that may hold the code of `device_path`, the likeliest first. `diagnosis` gets
 * a line for each directory that has none. `extra_directory` may be NULL. */
void dex_store_search(struct dex_store *store, struct span device_path, const char *extra_directory,
                      dex_candidate_list *found, struct text *diagnosis);
/* Appends the apks under the directories of symbols that may have been installed under that path.
 */
void dex_store_guess(struct dex_store *store, struct span device_path, dex_candidate_list *found);

/* Where the dex files begin within a file on the device, as a recording tells, or NULL. */
const offset_list *dex_store_layout(const struct dex_store *store, const char *device_path);
void dex_store_set_layout(struct dex_store *store, const char *device_path,
                          const offset_list *offsets);

void dex_store_free(struct dex_store *store);

#endif
