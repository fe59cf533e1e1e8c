/* How many samples a profile has, and how many its notes say are missing. */
#ifndef MODEL_SAMPLE_COUNT_H
#define MODEL_SAMPLE_COUNT_H

#include "model/profile.h"

struct sample_count {
    uint64_t kept, lost;
    uint64_t narrowed; /* kept by the recording, but left out by options or made into calls */
    bool has_loss_of_unknown_size;
};

struct sample_count count_samples(const struct profile *profile);
/* Adds one note of the kind NOTE_LOSS to the count. */
void sample_count_add_loss(struct sample_count *count, const struct note *note);

/* Of two sampling intervals. It is 1 if they count as one rate, or if either is 0 for unknown. */
double sampling_ratio(uint64_t interval_ns, uint64_t reference_ns);

/* The denominator for a share of lost samples. Losses belong to the whole input, so it includes the
 * samples that options left out. */
static inline uint64_t samples_taken(const struct sample_count *count)
{
    return count->kept + count->narrowed + count->lost;
}

#endif
