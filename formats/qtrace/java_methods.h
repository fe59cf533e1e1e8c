/* Which Java method an address in a method record stands for. */
#ifndef FORMATS_QTRACE_JAVA_METHODS_H
#define FORMATS_QTRACE_JAVA_METHODS_H

#include "formats/qtrace/mapping_scan.h"
#include "symbols/java/dexlist.h"
#include "symbols/symbols.h"

struct java_archive {
    const char *path;                  /* on the device */
    const struct dex_methods *methods; /* NULL if there is no list for it */
    struct text diagnosis;
    bool is_recovered; /* the trace did not give its path */
};

struct java_place {
    const struct java_archive *archive; /* valid until the next look-up */
    uint32_t offset;
    const struct dex_method *method; /* NULL if it has no name */
};

/* Start it as {.directory = ..., .symbols = ...}. Nothing is read until it is needed. */
struct java_methods {
    const char *directory;
    struct symbols *symbols;
    struct dexlist_damage damage; /* in qtrace.dexlist */
    struct error failure;

    bool has_read_list;
    struct dexlist *list;
    struct interner paths;
    ARRAY(struct java_archive) archives; /* by the number of the path, less 1 */
    string_list recovered_paths;         /* by mapping; NULL until needed */
    struct mapping_scan scan;
};

/* Names come from qtrace.dexlist, or else from the archive itself. False with `failure` set. */
bool java_place_of(struct java_methods *java, const struct guest_address_space *space,
                   uint32_t address, struct java_place *place);
void java_methods_free(struct java_methods *java);

/* Appends the archive that a mapped path stands for. The VM maps an optimized copy:
 * /data/dalvik-cache/system@app@Mail.apk@classes.dex is /system/app/Mail.apk. */
void append_archive_path(struct text *out, const char *mapped_path);

#endif
