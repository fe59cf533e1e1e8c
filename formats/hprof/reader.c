/* HPROF CPU profiles, from the JDK's agent or Android's SamplingProfiler: tells the forms apart. */
#include "base/lines.h"
#include "formats/hprof/dump.h"
#include "formats/registry.h"

#define TITLE "JAVA PROFILE"
#define MAGIC TITLE " 1.0"
#define OLD_HEADING "count callee caller time"

static bool is_binary(struct span head)
{
    size_t end = strlen(MAGIC ".2");
    return span_starts_with(head, MAGIC) && head.size > end && head.data[end] == '\0';
}

/* Android's text has no header. */
static enum probe probe(struct span head)
{
    head = lines_skip_preface(head);
    if (span_starts_with(head, MAGIC) || span_starts_with(head, "THREAD START (obj=") ||
        span_starts_with(head, OLD_HEADING))
        return PROBE_SURE;
    if (span_starts_with(head, TITLE) && head.size < strlen(MAGIC))
        return PROBE_LIKELY;
    bool has_trace = span_starts_with(head, "TRACE ") || span_find(head, "\nTRACE ") != SPAN_ABSENT;
    bool has_table = span_find(head, "CPU SAMPLES BEGIN (total = ") != SPAN_ABSENT;
    bool has_thread =
        span_starts_with(head, "THREAD END (id = ") || span_find(head, ": (thread=") != SPAN_ABSENT;
    return (has_trace && (has_table || has_thread)) || span_starts_with(head, "CPU SAMPLES BEGIN (")
               ? PROBE_LIKELY
               : PROBE_NO;
}

static bool read_hprof(const struct reading *reading)
{
    struct span head = input_peek(reading->input, PROBE_BYTES);
    if (span_starts_with(lines_skip_preface(head), OLD_HEADING))
        return error_set(reading->error, ERROR_INPUT,
                         "this is HPROF's cpu=old output, which has callers and callees but no "
                         "stacks; record with cpu=samples or cpu=times");
    /* A mapping needs lines to undo inlining. */
    bool has_mapping = reading->symbols && reading->symbols->options->mappings.count > 0;
    struct dump dump = {.profile = reading->profile,
                        .keeps_lines = has_mapping || (reading->options->needs & NEED_LINES)};
    bool ok = true;
    profile_add_fact(dump.profile, "Encoding", is_binary(head) ? "binary" : "text");
    if (is_binary(head))
        ok = hprof_read_binary(&dump, reading->input, reading->error);
    else
        hprof_read_text(&dump, reading->input);
    ok = ok && dump_conclude(&dump, reading->error);
    dump_free(&dump);
    return ok;
}

const struct reader hprof_reader = {"hprof", probe, read_hprof};
