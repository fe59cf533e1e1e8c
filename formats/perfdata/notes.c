/* Notes on what a perf.data file lacks. */
#include "formats/perfdata/perfdata.h"
#include "model/builder.h"

#define COPY_AGAIN "Copy the file again, once the recorder has ended."

static void note_lost_samples(struct perfdata *perf)
{
    const struct perf_losses *losses = &perf->losses;
    uint64_t count =
        MAX_OF(losses->lost_in_kernel, losses->lost_in_summary) + losses->lost_in_recorder;
    if (count > losses->lost_in_kernel)
        builder_add_loss(perf->profile, 0, perf->times.most, count - losses->lost_in_kernel);
    if (count > 0)
        profile_note(perf->profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "perf-samples-lost",
                                   .count = count,
                                   .counts_samples = true,
                                   .advice = "Record with larger buffers (-m) or at a lower rate."},
                     "The recorder fell behind, and samples were lost: %s, against %s kept.",
                     format_count(count).text, format_count(perf->sample_count).text);
    if (losses->throttles > 0)
        profile_note(perf->profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "perf-throttled",
                                   .count = losses->throttles,
                                   .advice = "Record at a lower rate, or raise "
                                             "kernel.perf_event_max_sample_rate."},
                     "The kernel paused sampling now and then, since it took too long.");
}

static void note_full_buffer(struct perfdata *perf)
{
    const struct perf_losses *losses = &perf->losses;
    struct note note = {.kind = NOTE_LOSS,
                        .code = "perf-records-lost",
                        .count = losses->lost_other_records,
                        .advice = "Record with a larger --user-buffer-size, or at a lower rate."};
    if (note.count > 0)
        profile_note(perf->profile, note,
                     "simpleperf's buffer filled up, and records other than samples were lost: %s. "
                     "Some threads and modules may lack their names, or have wrong ones.",
                     format_count(note.count).text);
    note.code = "perf-stacks-cut";
    note.count = losses->cut_stacks;
    if (note.count > 0)
        profile_note(perf->profile, note,
                     "simpleperf's buffer ran low, and stacks were cut: %s of %s. The totals of "
                     "their outer callers are too low.",
                     format_count(note.count).text, format_count(perf->sample_count).text);
}

static void note_missing_stacks(struct perfdata *perf)
{
    const char *advice =
        perf->is_simpleperf
            ? "Record again with 'simpleperf record -g' and without --no-unwind, so that the "
              "device unwinds them, or with --call-graph fp."
            : "Record again with 'perf record --call-graph fp', or have perf unwind them and give "
              "the folded stacks: perf script | stackcollapse-perf.pl";
    if (perf->losses.raw_stacks > 0)
        profile_note(perf->profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "perf-stacks-not-unwound",
                                   .count = perf->losses.raw_stacks,
                                   .advice = advice},
                     "Samples that hold a raw copy of the stack, not yet unwound, lack their "
                     "callers: %s of %s.",
                     format_count(perf->losses.raw_stacks).text,
                     format_count(perf->sample_count).text);
    else if (perf->chain_count == 0)
        profile_note(perf->profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "perf-no-call-chains",
                                   .advice = "Record with -g."},
                     "The samples have no call chains, so each function's total is its self.");
}

static void note_damage(struct perfdata *perf)
{
    const struct perf_losses *losses = &perf->losses;
    struct note note = {.kind = NOTE_LOSS, .code = "perf-data-cut", .advice = COPY_AGAIN};
    if (losses->has_stopped)
        profile_note(perf->profile, note,
                     "The records are cut off or damaged at byte %s; all later ones are missing.",
                     format_count(losses->stop_offset).text);
    else if (losses->is_unfinished)
        profile_note(perf->profile, note,
                     "The recorder was stopped before it completed the file, so the last samples "
                     "and the build ids are missing.");
    note.code = "perf-names-missing";
    if (losses->lacks_features)
        profile_note(perf->profile, note,
                     "The end of the file, which holds %s, is cut off or damaged.",
                     perf->is_simpleperf ? "the symbols" : "the build ids");
    note.code = "perf-bad-records";
    note.count = losses->bad_records;
    if (note.count > 0)
        profile_note(perf->profile, note,
                     "Malformed records are left out: %s, the first being at byte %s.",
                     format_count(note.count).text, format_count(losses->first_bad_offset).text);
    note.code = "perf-impossible-times";
    note.count = losses->impossible_times;
    note.counts_samples = true;
    thread_at(perf->profile, 0)->lost_samples += note.count;
    if (note.count > 0)
        profile_note(perf->profile, note,
                     "Samples whose time lies far outside the recording are left out: %s.",
                     format_count(note.count).text);
}

void perf_note_losses(struct perfdata *perf)
{
    note_damage(perf);
    note_lost_samples(perf);
    note_full_buffer(perf);
    note_missing_stacks(perf);
}
