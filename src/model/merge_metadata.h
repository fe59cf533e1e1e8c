/* The part of merging that is not stacks: recordings, notes, facts and the log. */
#ifndef MODEL_MERGE_METADATA_H
#define MODEL_MERGE_METADATA_H

#include "model/profile.h"

/* Where a part lies in the sum. */
struct position {
    uint64_t shift; /* added to its times, modulo 2^64 */
    uint32_t first_recording;
    bool is_pooled;
};

static inline uint32_t placed_recording(const struct position *position, uint32_t recording)
{
    return position->is_pooled ? 0 : position->first_recording + recording;
}

struct position merge_metadata(struct profile *sum, const struct profile *part, bool is_first,
                               bool is_pooled);

#endif
