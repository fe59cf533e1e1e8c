/* qtrace.dexlist: the output of the dexlist tool for several archives. */
#ifndef SYMBOLS_JAVA_DEXLIST_H
#define SYMBOLS_JAVA_DEXLIST_H

#include "base/input.h"
#include "symbols/java/dex_methods.h"

struct dexlist;

/* Lines that cannot be understood, and were passed over. Broken gzip data counts as one more. */
struct dexlist_damage {
    uint64_t count, first_line;
};

struct dexlist *dexlist_read(struct input *input, struct dexlist_damage *damage,
                             struct error *error);
void dexlist_free(struct dexlist *list);

/* The methods of the archive whose path on the host ends with `archive_path`, or NULL. */
const struct dex_methods *dexlist_find(const struct dexlist *list, const char *archive_path);
/* The methods of archive number `index`, from 0, and its path on the host. NULL past the last. */
const struct dex_methods *dexlist_at(const struct dexlist *list, size_t index, const char **path);

#endif
