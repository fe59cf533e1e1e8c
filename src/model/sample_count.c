#include "model/sample_count.h"

#include <math.h>

/* Sampling intervals that were worked out from the samples differ a little by chance. */
#define INTERVAL_TOLERANCE 0.1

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
    for (size_t i = 0; i < profile->notes.count; i++)
        if (profile->notes.items[i].kind == NOTE_LOSS)
            sample_count_add_loss(&count, &profile->notes.items[i]);
    return count;
}

void note_unequal_sampling(struct profile *profile, uint64_t base_ns, uint64_t new_ns)
{
    const struct note note = {.kind = NOTE_CAVEAT,
                              .code = "sampling-rates-differ",
                              .advice =
                                  "Compare times with --metric cpu, or shares with --normalize."};
    if (base_ns > 0 && new_ns > 0 &&
        fabs((double)new_ns / (double)base_ns - 1) > INTERVAL_TOLERANCE &&
        !profile_find_note(profile, note.code))
        profile_note(profile, note,
                     "The base has a sample every %s and the new side every %s, so their counts "
                     "differ anyway.",
                     format_duration(base_ns).text, format_duration(new_ns).text);
}
