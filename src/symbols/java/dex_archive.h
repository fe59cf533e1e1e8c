/* The dex files within a .dex, .jar, .apk, .aab, .vdex or Dalvik .odex file. */
#ifndef SYMBOLS_JAVA_DEX_ARCHIVE_H
#define SYMBOLS_JAVA_DEX_ARCHIVE_H

#include "symbols/java/dex_file.h"

#define DEX_COMPRESSED UINT64_MAX

struct dex_part {
    struct dex_file dex;
    char *bytes;
    uint64_t file_offset; /* in the archive, or DEX_COMPRESSED */
};

/* classes.dex, classes2.dex and so on. */
struct dex_archive {
    struct dex_part *items;
    size_t count, capacity;
};

/* Checks that a file with this head can hold dex files. If not, the error says what it is. */
bool dex_archive_check_head(struct span head, struct error *error);

/* Copies what it needs of `bytes`. On success there is at least one part. Free the archive either
 * way. */
bool dex_archive_read(struct dex_archive *archive, struct span bytes, struct error *error);
void dex_archive_free(struct dex_archive *archive);

#endif
