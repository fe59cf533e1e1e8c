/* The recordings in a zip or tar archive.
 *
 * Each member that a reader knows is one recording, with three exceptions, all within one directory
 * of the archive. The files of a directory format, such as qtrace, make one recording. So do the
 * parts of a Jetpack benchmark's trace. And a file of nothing but Perfetto's symbols or
 * deobfuscation maps, as in trace_processor's bundles, is appended to each Perfetto trace beside
 * it. */
#ifndef FORMATS_ARCHIVE_CONTENTS_H
#define FORMATS_ARCHIVE_CONTENTS_H

#include "base/archive_file.h"
#include "base/text.h"
#include "formats/format.h"

typedef ARRAY(size_t) member_list;

struct archived_recording {
    struct span name; /* in the archive: of its first member, or of its directory */
    const struct directory_reader *directory_reader;
    /* If `directory_reader` is NULL, `reader` reads `parts` as one stream. A benchmark may have no
     * parts. */
    const struct reader *reader;
    member_list parts;
    /* A benchmark's method trace, unless `methods_reader` is NULL. */
    const struct reader *methods_reader;
    size_t methods;
    bool has_method_tracks; /* the method trace is a Perfetto trace with method tracks */
};

/* Starts as {0}. */
struct archive_contents {
    struct archive_file file;
    ARRAY(struct archived_recording) recordings; /* in the archive's order */
    /* Members that hold text in the place of a recording. Unless the caller sets
     * `lists_placeholders` before opening, and so reports them itself, they are a refusal. */
    member_list placeholders;
    bool lists_placeholders;
    size_t read_count;
    struct error refusal; /* why a member is not read */
    bool is_refusal_loss; /* that member is damaged, or is named like a recording */
};

/* Consumes `input`. Fails unless there is a recording. Close the contents either way. */
bool archive_contents_open(struct archive_contents *contents, struct input *input,
                           struct error *error);
void archive_contents_close(struct archive_contents *contents);

static inline size_t archive_count_runs(const struct archive_contents *contents)
{
    return contents->recordings.count + contents->placeholders.count;
}

/* Appends the name of a recording: the archive's name, and its own if the archive has several.
 * The placeholders are numbered after the recordings. */
void archive_name_recording(const struct archive_contents *contents, size_t recording,
                            const char *archive_name, struct text *out);

/* Reads the next recording. Its name is latest_recording(reading->profile)->path. */
bool archive_read_next(struct archive_contents *contents, const struct reading *reading);

#endif
