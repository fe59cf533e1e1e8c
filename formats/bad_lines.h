/* Counts the lines of a text format that cannot be read, for one note at the end. */
#ifndef FORMATS_BAD_LINES_H
#define FORMATS_BAD_LINES_H

#include "model/profile.h"

/* Starts as {0}. */
struct bad_lines {
    uint64_t count;
    uint64_t first_numbers[5];
};

void bad_lines_add(struct bad_lines *bad, uint64_t number);

/* Adds a loss note if there are any. `what` is the subject of its sentence, such as "Lines that
 * are no events". */
void bad_lines_note(const struct bad_lines *bad, struct profile *profile, const char *code,
                    const char *what);

#endif
