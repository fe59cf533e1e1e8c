/* File names and directory trees. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include <limits.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"

/* What follows the last slash. */
const char *path_base_name(const char *path);
/* Replaces `out` with directory/name, and returns its string. */
const char *path_join(struct text *out, const char *directory, const char *name);
bool path_is_directory(const char *path);
bool path_is_file(const char *path);
/* Whether both name one file that exists. */
bool path_is_same_file(const char *a, const char *b);

/* Ignores case. `extension` includes its dot. */
bool path_has_extension(struct span path, const char *extension);
/* The path without a last ".gz". */
struct span path_without_gzip(const char *path);
/* The path without a last ".gz", ".xz", ".zst" or ".bz2". */
struct span path_without_compression(const char *path);
/* Whether directory/name exists, as it is or with the extension of a compressed file. `found` gets
 * that path, or else the plain one. */
bool path_find_compressed(const char *directory, const char *name, char found[PATH_MAX]);

enum walk_choice { WALK_ON, WALK_SKIP_DIRECTORY, WALK_FAILED };

/* Visits `root` and all below it: a directory before its entries, those in byte order, and none
 * whose name starts with a dot. Links are followed, but no directory is entered twice.
 * False if the visitor failed, or with `error` set if `root` cannot be listed. */
bool path_walk(const char *root,
               enum walk_choice (*visit)(void *context, const char *path, bool is_directory),
               void *context, struct error *error);

#endif
