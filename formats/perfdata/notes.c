/* Notes on what a perf.data file lacks. */
#include "base/path.h"
#include "formats/perfdata/perfdata.h"
#include "model/builder.h"

#define COPY_AGAIN "Copy the file again, once the recorder has ended."

/* The kernel resumes sampling at its next tick, so a few pauses cost next to nothing. */
static bool may_have_paused_long(const struct perfdata *perf)
{
    enum { LONGEST_TICK_NS = 10000000, TOLERATED_PERCENT = 1 };
    const struct recording *recording = latest_recording(perf->profile);
    double sampled_ns = recording->sample_interval_ns > 0
                            ? (double)recording->sample_interval_ns * (double)perf->sample_count
                            : (double)(recording->end - recording->start);
    return (double)perf->losses.throttles * LONGEST_TICK_NS > sampled_ns * TOLERATED_PERCENT / 100;
}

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
                     (struct note){.kind = may_have_paused_long(perf) ? NOTE_LOSS : NOTE_CAVEAT,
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

static const char *most_missed_file(const struct perf_binaries *binaries)
{
    const struct perf_binary *most = binaries->list.items;
    for (size_t i = 1; i < binaries->list.count; i++)
        if (binaries->list.items[i].stopped_unwinds > most->stopped_unwinds)
            most = &binaries->list.items[i];
    return path_base_name(most->path);
}

static void explain_failed_unwinds(const struct perfdata *perf, struct text *causes,
                                   struct text *advice)
{
    const uint64_t *unwound = perf->losses.unwound;
    if (unwound[UNWIND_COPY_ENDS] > 0) {
        text_printf(causes, " Deeper than the copy of the stack: %s.",
                    format_count(unwound[UNWIND_COPY_ENDS]).text);
        text_add(advice, " Copy more, with --call-graph dwarf,65528, or use --call-graph fp.");
    }
    if (unwound[UNWIND_NO_FILE] > 0) {
        text_printf(causes, " Stopped by a file that is not at hand, most often %s: %s.",
                    most_missed_file(&perf->binaries), format_count(unwound[UNWIND_NO_FILE]).text);
        text_add(advice, perf->is_simpleperf ? " Give --symbols the device's files, or record "
                                               "without --no-unwind."
                                             : " Give --symbols the files that ran.");
    }
    if (unwound[UNWIND_NO_RULE] > 0)
        text_printf(causes, " Stopped by code without usable unwind information: %s.",
                    format_count(unwound[UNWIND_NO_RULE]).text);
    if (perf->losses.foreign_stacks > 0) {
        text_printf(causes, " Of neither x86-64 nor AArch64 code: %s.",
                    format_count(perf->losses.foreign_stacks).text);
        text_add(advice, perf->is_simpleperf ? " For 32-bit code, record without --no-unwind."
                                             : " For other code, give the output of perf script.");
    }
}

/* Nearly every recording has a few stacks that cannot be followed, as in handwritten code. */
static void note_failed_unwinds(struct perfdata *perf)
{
    enum { SAMPLES_PER_HARMLESS_FAILURE = 100 };
    const struct perf_losses *losses = &perf->losses;
    uint64_t count = losses->foreign_stacks + losses->unwound[UNWIND_COPY_ENDS] +
                     losses->unwound[UNWIND_NO_FILE] + losses->unwound[UNWIND_NO_RULE];
    if (count == 0)
        return;
    struct text causes = {0}, advice = {0};
    explain_failed_unwinds(perf, &causes, &advice);
    bool is_harmless = count <= perf->sample_count / SAMPLES_PER_HARMLESS_FAILURE;
    if (profile_check(perf->profile, !causes.failed && !advice.failed))
        profile_note(
            perf->profile,
            (struct note){.kind = is_harmless ? NOTE_CAVEAT : NOTE_LOSS,
                          .code = is_harmless ? "unwind-failed" : "perf-stacks-not-unwound",
                          .count = count,
                          .advice = text_string(&advice) + (advice.size > 0)},
            "Stacks that could not be unwound to their end lack their outer callers: %s "
            "of %s.%s",
            format_count(count).text, format_count(perf->sample_count).text, text_string(&causes));
    text_free(&causes);
    text_free(&advice);
}

static void note_missing_stacks(struct perfdata *perf)
{
    note_failed_unwinds(perf);
    if (perf->chain_count == 0)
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
