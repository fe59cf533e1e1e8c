/* Runs the importer over the queued events, and adds notes on missing ends, overlapping slices,
 * impossible times, and a trace that has no slices. */
#include "import/slice_trace.h"

void slice_trace_import(struct importer *importer, uint64_t start, uint64_t end)
{
    struct profile *profile = importer->profile;
    importer_place_recording(importer, MIN_OF(start, end), end);
    importer_play(importer);
    importer_finish(importer);
    uint64_t missing_ends = importer->slices.missing_end_count;
    uint64_t impossible = importer->impossible_time_count;
    if (missing_ends > 0)
        profile_note(
            profile,
            (struct note){.kind = NOTE_LOSS, .code = "slice-end-missing", .count = missing_ends},
            "Slices whose end is missing, and which end with the slice around them instead: %s.",
            format_count(missing_ends).text);
    if (importer->slices.overlap_count > 0)
        profile_note(
            profile,
            (struct note){.kind = NOTE_REPAIR,
                          .code = "slices-overlap",
                          .count = importer->slices.overlap_count,
                          .advice = "Write work that overlaps as async slices."},
            "Slices that start inside another and outlast it are cut at its end: %s, by %s in all.",
            format_count(importer->slices.overlap_count).text,
            format_duration(importer->slices.overlap_ns).text);
    if (impossible > 0)
        profile_note(
            profile,
            (struct note){.kind = NOTE_LOSS, .code = "impossible-time", .count = impossible},
            "Events whose time cannot be right are left out: %s.", format_count(impossible).text);
}

bool slice_trace_conclude(struct profile *profile, const struct read_options *options,
                          const struct import_counts *counts, struct error *error)
{
    bool is_async = options->source == SOURCE_ASYNC;
    if (options->source != SOURCE_DEFAULT && options->source != SOURCE_SLICES && !is_async)
        return error_set(
            error, ERROR_INPUT,
            "this format has only slices; leave out --source, or give slices or async");
    if (profile->metric_count == 0 && !(options->needs & NEED_NO_STACKS))
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "no-stacks",
                                   .advice = profile_scheduling(profile).has_switches
                                                 ? "See what its threads did with --view states."
                                                 : NULL},
                     "The trace has no %s.", is_async ? "async slices" : "slices on threads");
    importer_conclude(profile, counts);
    return true;
}
