/* The lists of threads and methods at the head of a dmtrace file. */
#ifndef FORMATS_DMTRACE_KEY_WRITER_H
#define FORMATS_DMTRACE_KEY_WRITER_H

#include "base/text.h"
#include "model/profile.h"

/* The ids that records use. Both are 0 for what has no record. */
struct dmtrace_ids {
    uint16_t *threads; /* by thread */
    uint32_t *methods; /* by frame */
};

/* Gives ids to the threads and methods within `max_depth`, and appends the key from "*threads" to
 * "*end". Fails if there is nothing, or too much, for a file that viewers open. Free the ids either
 * way. */
bool dmtrace_write_lists(const struct profile *profile, uint64_t max_depth, struct dmtrace_ids *ids,
                         struct text *key, struct error *error);
void dmtrace_ids_free(struct dmtrace_ids *ids);

/* Appends at most `limit` bytes of printable ASCII, spelling others as \xNN. */
void dmtrace_add_field(struct text *key, struct span field, size_t limit);

#endif
