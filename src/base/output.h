/* An output file that appears whole or not at all. Until it is committed it has no name, so a
 * failure or a signal leaves nothing behind, and keeps the file that was there.
 * A file whose name ends in .gz is gzipped. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include <stdio.h>

#include "base/error.h"

struct output {
    FILE *stream;     /* write errors are found on closing, so writers need not check */
    const char *name; /* for messages */
    char *target;     /* the file to replace; NULL when writing straight to a pipe or device */
    FILE *gzipped;    /* the real file if it is gzipped, with `stream` as a temporary; else NULL */
};

/* `path` may be "-". The output must be closed if this succeeds. */
bool output_open(struct output *output, const char *path, struct error *error);

/* Fails if anything so far could not be written. Call it before committing either of two outputs
 * that must both be complete. */
bool output_flush(const struct output *output, struct error *error);

/* Commits the output if it `is_complete` and `error` is clear, and else discards it. Returns
 * whether it was committed. */
bool output_close(struct output *output, bool is_complete, struct error *error);

#endif
