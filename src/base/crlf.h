/* Undoes what a terminal does to a binary file. `adb shell cat` puts a CR before every LF, and on
 * Windows two.
 *
 * One bare LF proves that this has not happened, and nearly every file has one in its head. A file
 * that has none may still be clean, by chance. So it is read both as it is and without those CRs,
 * and is changed only if that reads better. */
#ifndef BASE_CRLF_H
#define BASE_CRLF_H

#include <limits.h>

#include "base/input.h"

/* How well a stream reads. */
enum soundness {
    SOUNDNESS_NONE,
    SOUNDNESS_PARTIAL, /* some of the data is missing */
    SOUNDNESS_WHOLE,   /* nothing seems to be missing */
    SOUNDNESS_PROVEN,  /* its checksums agree */
};

#define CRLF_NEVER_BY_COUNT UINT_MAX

struct crlf_test {
    /* Rates one reading, and may consume the input. If NULL, both readings count as partial. */
    enum soundness (*judge)(struct input *input);
    /* If both readings are partial, this many CRLFs, each among other bytes, rule out chance. */
    unsigned convincing_count;
};

/* Whether the head of the input has line ends, all of them after a CR. */
bool crlf_is_suspected(struct input *input);

/* Drops the added CRs, if there are any, and then sets input->had_added_returns. Nothing of the
 * input may have been consumed. */
void crlf_undo(struct input *input, struct crlf_test test);

#endif
