/* A profile at a glance, for `info` and for the head of a page. */
#ifndef VIEWS_SUMMARY_H
#define VIEWS_SUMMARY_H

#include "views/table.h"

/* Samples with a stack, and samples known to be missing. */
struct sample_count {
    uint64_t kept, lost;
    uint64_t narrowed; /* kept by the recording, but left out by the user's options */
    bool has_loss_of_unknown_size;
};

struct sample_count count_samples(const struct profile *profile);

/* Losses are those of the whole input, so this is what they are a share of. */
static inline uint64_t samples_taken(const struct sample_count *count)
{
    return count->kept + count->narrowed + count->lost;
}

enum { LOSS_CODE, LOSS_SAMPLES, LOSS_IS_AT_LEAST };

/* Fills an initialized table with the lost samples, by the code of their notes. */
void tabulate_losses(const struct profile *profile, struct table *table);

/* Fills an initialized table with the columns `label` and `value`, both text. A row with an empty
 * label goes on from the one before. */
void summarize(const struct profile *profile, struct table *table);

#endif
