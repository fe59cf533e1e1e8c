/* The limit on how far compressed input may expand. */
#ifndef BASE_EXPANSION_H
#define BASE_EXPANSION_H

#include "base/error.h"
#include "base/limits.h"

/* Sets `failure` if the limit is passed. `what` names the input, as in "the archive". */
static inline void limit_expansion(const char *what, uint64_t stored_bytes, uint64_t expanded_bytes,
                                   struct error *failure)
{
    if (expanded_bytes > LIMIT_EXPANDED_BYTES &&
        expanded_bytes / LIMIT_EXPANSION_RATIO > stored_bytes)
        error_record(failure, ERROR_INPUT,
                     "%s expands to more than %u times its size, which is the limit", what,
                     LIMIT_EXPANSION_RATIO);
}

#endif
