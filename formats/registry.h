/* Picks the format of an input from its content, and of an output from its name. */
#ifndef FORMATS_REGISTRY_H
#define FORMATS_REGISTRY_H

#include "base/text.h"
#include "formats/format.h"

extern const struct reader dmtrace_reader, folded_reader, hprof_reader, perfdata_reader,
    perfetto_reader, pprof_reader, recording_reader, simpleperf_reader, archive_reader,
    perfscript_reader, chrome_reader, atrace_reader;
extern const struct directory_reader qtrace_reader;
extern const struct writer callgrind_writer, dmtrace_writer, folded_writer, perfetto_writer,
    pprof_writer, speedscope_writer;

struct archive_contents;

/* Reads a file, "-" or a directory that is one recording, as it is: with no transforms. */
struct profile *format_read_path(const char *path, const struct read_options *options,
                                 struct symbols *symbols, struct error *error);

/* Like format_read_path(), but an archive may hold several recordings. The first call opens it as
 * `archive`, and reads the first. While it has more, each call reads the next, and uses `path` only
 * as its name. */
struct profile *format_read_next(const char *path, struct archive_contents *archive,
                                 const struct read_options *options, struct symbols *symbols,
                                 struct error *error);

/* Reads an open input with `reader`, or if that is NULL with the one that its content asks for.
 * Containers use this for what they hold. */
bool format_read_input(const struct reading *reading, const struct reader *reader);

/* The reader that bids most for the head of a file, or NULL. */
const struct reader *format_probe(struct span head);

/* The reader for an input of which nothing has been consumed, or NULL. If it is a binary file that
 * has come through a terminal, this undoes that first.
 * `is_chosen` says that the user named it, and it was not only found in a directory or archive. */
const struct reader *format_probe_input(struct input *input, bool is_chosen);

/* Notes, once, that an input had_added_returns. */
void format_note_added_returns(struct profile *profile);

/* The reader of a directory that is one recording. NULL for any other directory, such as one that
 * holds several. */
const struct directory_reader *format_of_directory(const char *path);

static inline bool format_owns_directory(const char *path)
{
    return format_of_directory(path) != NULL;
}

/* The reader of any directory that has a file of this name, or NULL. */
const struct directory_reader *format_marked_by(const char *file_name);

/* Appends the formats that are read, as a list in words. */
void format_list_readers(struct text *out);

bool format_is_named_like_recording(const char *path);

/* Whether a file that lies among recordings is clearly none itself, such as a README. */
bool format_is_other_file(const char *path);
/* Whether the head of a file that no reader takes is text of no known format. */
bool format_is_other_text(struct span head);
/* Whether a file is named like a recording but holds other text, as when a copy has failed. */
bool format_is_placeholder(const char *path);

/* The writer for the extension of `path`, or NULL. */
const struct writer *format_writer_of_path(const char *path);
/* Whether the extension is that of a well-known kind of file for which there is no writer. */
bool format_is_named_like_other_file(const char *path);

/* The writer called `name`. If that is NULL, the one for the extension of `path`; or
 * dmtrace, unless the extension is that of another kind of file. */
const struct writer *format_find_writer(const char *name, const char *path, struct error *error);

#endif
