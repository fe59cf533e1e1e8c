/* Picks the format of an input from its content, and of an output from its name. */
#ifndef FORMATS_REGISTRY_H
#define FORMATS_REGISTRY_H

#include "formats/format.h"

extern const struct reader dmtrace_reader, folded_reader, hprof_reader, perfdata_reader,
    perfetto_reader, pprof_reader, simpleperf_reader, zip_reader;
extern const struct writer dmtrace_writer, folded_writer, perfetto_writer, pprof_writer,
    speedscope_writer;

/* Reads a file, "-" or a qtrace directory, as it is: with no transforms. */
struct profile *format_read_path(const char *path, const struct read_options *options,
                                 struct symbols *symbols, struct error *error);

/* Reads an open input with `reader`, or if that is NULL with the one that its content asks for.
 * Containers use this for what they hold. */
bool format_read_input(const struct reading *reading, const struct reader *reader);

/* The reader that bids most for the head of a file, or NULL. */
const struct reader *format_probe(struct span head);

/* Whether a directory is one recording, and not a directory of recordings. */
bool format_owns_directory(const char *path);

/* Whether a file that lies among recordings is clearly none itself, such as a README. */
bool format_is_bystander(const char *path);

/* The writer called `name`. If that is NULL, the one for the extension of `path`, or dmtrace. */
const struct writer *format_find_writer(const char *name, const char *path, struct error *error);

#endif
