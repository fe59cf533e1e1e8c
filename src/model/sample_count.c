/* Counts the samples that were kept, narrowed away and lost, and compares the sampling intervals of
 * two recordings. */
#include "model/sample_count.h"

#include <math.h>

/* Sampling intervals that were worked out from the samples differ a little by chance. */
#define INTERVAL_TOLERANCE 0.03

void sample_count_add_loss(struct sample_count *count, const struct note *note)
{
    count->lost += note->counts_samples ? note->count : 0;
    count->has_loss_of_unknown_size |=
        !note->counts_samples || note->count == 0 || note->is_at_least;
}

struct sample_count count_samples(const struct profile *profile)
{
    size_t samples = profile_find_metric(profile, METRIC_SAMPLES);
    struct sample_count count = {.kept = samples == NO_METRIC ? 0 : profile_total(profile, samples),
                                 .narrowed = profile->narrowed_sample_count};
    for (size_t i = 0; i < profile->notes.count; i++) {
        const struct note *note = &profile->notes.items[i];
        if (note->kind == NOTE_LOSS)
            sample_count_add_loss(&count, note);
        if (samples == NO_METRIC)
            count.narrowed = MAX_OF(count.narrowed, note->kept_samples);
    }
    return count;
}

double sampling_ratio(uint64_t interval_ns, uint64_t reference_ns)
{
    if (interval_ns == 0 || reference_ns == 0)
        return 1;
    double ratio = (double)interval_ns / (double)reference_ns;
    return fabs(ratio - 1) > INTERVAL_TOLERANCE ? ratio : 1;
}
