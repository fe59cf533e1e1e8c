/* What every program says on standard error, and how it ends. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <stdio.h>
#include <time.h>

#include "base/input.h"
#include "model/profile.h"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_CHECK_FAILED = 1, /* a budget was broken, or --strict met a loss */
    EXIT_USAGE = 2,
    EXIT_UNABLE = 3, /* an input could not be read, or the output could not be written */
};

/* Call first in main(). */
void terminal_begin(void);

/* Prints the error, if there is one, and flushes standard output. Gives `status` if all is well,
 * and else the status for the error. */
int terminal_end(const char *program, int status, struct error *error);

/* The number of columns, or 0 if the stream is not a terminal. */
size_t terminal_width(FILE *stream);

void terminal_print_notes(const struct profile *profile);

/* A line of progress that appears, on a terminal only, once a job has run for a while. */
struct progress_line {
    double next_update_seconds;
    bool is_shown;
};

struct progress progress_line_begin(struct progress_line *line);
void progress_line_erase(struct progress_line *line);

#endif
