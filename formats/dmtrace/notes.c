/* The notes and facts about a method trace. */
#include <inttypes.h>

#include "formats/dmtrace/method_log.h"

static void note_count(const struct method_log *log, enum note_kind kind, const char *code,
                       uint64_t count, const char *what)
{
    if (count > 0)
        profile_note(log->profile, (struct note){.kind = kind, .code = code, .count = count},
                     "%s: %s.", what, format_count(count).text);
}

/* tracemill writes at least one call, and an exit for each entry. So even its files that state no
 * count show a cut, unless that falls where no thread is in a call. */
static bool ends_too_soon(const struct method_log *log)
{
    return log->options.is_converted && log->bad_records == 0 && log->orphan_exits == 0 &&
           (log->records == 0 || log_has_open_calls(log));
}

static void note_ending(const struct method_log *log)
{
    struct profile *profile = log->profile;
    uint64_t declared = log->options.record_count;
    /* A converted file's threads are not in step, so its missing records may be of any time. */
    struct note note = {.kind = NOTE_LOSS,
                        .code = "dmtrace-truncated",
                        .count = declared - MIN_OF(declared, log->records),
                        .has_time = log->options.clock != LOG_CLOCK_CPU &&
                                    log->options.elapsed_ns && !log->options.is_converted,
                        .start = log->latest_tick * log->tick_ns,
                        .end = latest_recording(profile)->end,
                        .advice = "Stop tracing before the process ends, and copy the whole file."};
    if (note.count > 0)
        profile_note(profile, note, "The file holds only %s of its %s records.",
                     format_count(log->records).text, format_count(declared).text);
    else if (log->is_cut || (declared == 0 && (log->stray_bytes > 0 || ends_too_soon(log))))
        profile_note(profile, note,
                     "The trace breaks off at byte %" PRIu64 ", and what came after is missing.",
                     log->end_offset);
    else
        note_count(log, NOTE_REPAIR, "dmtrace-stray-bytes", log->stray_bytes,
                   "Bytes after the last record are ignored");
    note = (struct note){.kind = NOTE_LOSS,
                         .code = "dmtrace-overflow",
                         .spares_earlier = true,
                         .has_time = log->options.clock != LOG_CLOCK_CPU,
                         .start = log->latest_tick * log->tick_ns,
                         .end = latest_recording(profile)->end,
                         .advice = "Give startMethodTracing a larger buffer, or record with "
                                   "am profile start --streaming."};
    if (log->options.has_overflowed)
        profile_note(profile, note,
                     "The buffer filled up after %s records, and all later calls are missing.",
                     format_count(log->records).text);
}

static void note_impossible_times(const struct method_log *log)
{
    struct note note = {.kind = NOTE_LOSS,
                        .code = "dmtrace-impossible-times",
                        .count = log->impossible_times,
                        .advice = "The file is damaged. Copy it again."};
    bool has_wall_clock = log->clock_count > 1 || log->options.clock == LOG_CLOCK_WALL;
    uint64_t reach = log->has_relative_times ? log->latest_tick : log->longest_lead;
    /* Such a time survives only if the file states its length after the records. */
    if (has_wall_clock && reach > log_latest_possible_tick(log)) {
        note.is_at_least = true;
        profile_note(log->profile, note,
                     "The records run to %s in a recording of %s, so the totals may be too high.",
                     format_duration(log->latest_tick * log->tick_ns).text,
                     format_duration(log->options.elapsed_ns).text);
    } else if (note.count > 0) {
        profile_note(log->profile, note,
                     "Impossible times are left out, and their records are given the time of the "
                     "record before: %s of %s.",
                     format_count(note.count).text, format_count(log->records).text);
    }
}

static void note_repairs(const struct method_log *log)
{
    note_count(log, NOTE_LOSS, "dmtrace-bad-records", log->bad_records,
               "Records that make no sense are left out");
    note_count(log, NOTE_LOSS, "dmtrace-bad-key-lines", log->bad_key_lines,
               "Lines of the key that name no thread or method are left out");
    note_count(log, NOTE_REPAIR, "dmtrace-exit-without-entry", log->orphan_exits,
               "Exits with no entry, as from methods that were running when tracing began, are "
               "dropped");
    note_count(log, NOTE_REPAIR, "dmtrace-missing-exits", log->skipped_exits,
               "Calls with no exit are closed at the exit of a caller");
    note_count(log, NOTE_REPAIR, "dmtrace-time-goes-back", log->backward_times,
               "Records whose time goes back are given the time of the record before");
    note_count(log, NOTE_CAVEAT, "dmtrace-unlisted-methods", log->unlisted_methods,
               "Methods that the file does not name are shown by their id");
}

static void note_overhead(const struct method_log *log)
{
    uint64_t overhead_ns = log->options.overhead_ns;
    char measured[256] = "";
    if (overhead_ns > 0 && overhead_ns <= UINT32_MAX)
        snprintf(measured, sizeof measured,
                 " Reading the clock alone took %" PRIu64 " ns for each record, or %s in all.",
                 overhead_ns, format_duration(overhead_ns * log->records).text);
    profile_note(log->profile, (struct note){.kind = NOTE_CAVEAT, .code = "dmtrace-instrumented"},
                 "Tracing adds overhead to every call, which inflates short methods.%s", measured);
}

static void note_stand_in_time(const struct method_log *log)
{
    const char *unit = log->options.stand_in_unit;
    uint64_t scale = MAX_OF(log->options.time_scale, 1);
    if (unit || scale > 1)
        profile_note(log->profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "dmtrace-time-not-real",
                                   .advice = "Read the recording that it was made from."},
                     "This file was converted, and its times count %s, %s to the microsecond.",
                     unit ? unit : "microseconds", format_count(scale).text);
}

void log_add_notes(const struct method_log *log)
{
    note_ending(log);
    note_impossible_times(log);
    note_repairs(log);
    note_stand_in_time(log);
    if (log->is_sampled)
        profile_note(log->profile, (struct note){.kind = NOTE_CAVEAT, .code = "dmtrace-sampled"},
                     "The trace was sampled, so its times are estimates and call counts would "
                     "mean nothing.");
    else if (log->options.is_imprecise)
        profile_note(log->profile, (struct note){.kind = NOTE_CAVEAT, .code = "dmtrace-imprecise"},
                     "The trace was recorded with low overhead (is_precise_trace=false), which "
                     "leaves some calls out. Counts are too low, and callers have that time.");
    else if (log->records > 0 && log->has_java && !log->options.stand_in_unit)
        note_overhead(log);
    profile_add_fact(log->profile, "Records", "%s", format_count(log->records).text);
}
