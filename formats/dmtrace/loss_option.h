/* Carries a note on a loss through a dmtrace file, as an option that other readers pass over:
 *
 *     tracemill-loss=CODE|COUNT[/KEPT]|FLAGS|START|END|MESSAGE|ADVICE
 *
 * KEPT is the number of samples that were not lost. FLAGS has a letter for each flag that is set.
 * START and END are in the file's microseconds. */
#ifndef FORMATS_DMTRACE_LOSS_OPTION_H
#define FORMATS_DMTRACE_LOSS_OPTION_H

#include "base/text.h"
#include "model/profile.h"

#define LOSS_OPTION "tracemill-loss"

/* Appends the whole line. The note's times are the file's. */
void loss_option_write(struct text *key, const struct note *note);
/* Adds the note that the option's value holds. False if it is malformed. */
bool loss_option_read(struct profile *profile, struct span value);

#endif
