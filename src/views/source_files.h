/* Finds source files under the user's directories, and holds their lines. */
#ifndef VIEWS_SOURCE_FILES_H
#define VIEWS_SOURCE_FILES_H

#include "base/file_index.h"
#include "base/text.h"
#include "model/profile.h"

struct source_file {
    const char *path;          /* on the host */
    const char *trouble;       /* why it has no lines, or NULL */
    ARRAY(const char *) lines; /* with tabs expanded; line n is at n - 1 */
    struct span package;       /* that it declares, if it is Java or Kotlin */
};

/* Start it as {.directories = directories}. */
struct sources {
    const string_list *directories;
    bool is_out_of_memory; /* set for good */

    struct file_index index;
    bool is_indexed;
    struct interner paths, strings;
    ARRAY(struct source_file) files; /* by number of path */
};

struct source_match {
    const struct source_file *file; /* NULL if there is none; valid until the next search */
    const char *rival;              /* another path that fits as well, or NULL */
};

/* `recorded` is the file's name as the recording has it. For Java it may be "". */
struct source_match sources_find(struct sources *sources, const struct function *function,
                                 const char *recorded);
void sources_free(struct sources *sources);

#endif
