/* Reads Chrome's JSON trace format, which clang, Gradle and many other programs write too:
 *
 *     stream.c --> events.c --> nesting.c --> importer
 *         +------> atrace/text.c ---------------^          for the kernel's text, if there is any
 */
#include "base/lines.h"
#include "formats/atrace/text.h"
#include "formats/chrome/events.h"
#include "formats/chrome/stream.h"
#include "formats/registry.h"
#include "import/slice_trace.h"

static struct span skip_blanks(struct span text)
{
    while (text.size > 0 && *text.data != '\0' && strchr(" \t\r\n", *text.data))
        text = span_after(text, 1);
    return text;
}

/* Whether the quoted key is there, with a value that starts as given. */
static bool has_member(struct span head, const char *key, const char *value_start)
{
    for (size_t at; (at = span_find(head, key)) != SPAN_ABSENT;) {
        head = skip_blanks(span_after(head, at + strlen(key)));
        if (span_take_prefix(&head, ":") && span_starts_with(skip_blanks(head), value_start))
            return true;
    }
    return false;
}

/* The page that Chrome's trace2html and Gradle's profiler write: a viewer, and then the data. */
static bool is_viewer_page(struct span head)
{
    return span_starts_with(lines_skip_preface(head), "<") &&
           span_find(head, "<title>Trace from ") != SPAN_ABSENT;
}

static bool skip_viewer(struct input *input, struct error *error)
{
    struct lines lines = {.input = input};
    for (struct span line; lines_next(&lines, &line);)
        if (span_starts_with(span_trim(line), "<script id=\"viewer-data\""))
            return !span_starts_with(skip_blanks(input_peek(input, PROBE_BYTES)), "H4sI") ||
                   error_set(error, ERROR_INPUT,
                             "this page holds its trace in base64; give the JSON that it was made "
                             "from, or unpack that with html2trace");
    return error_set(error, ERROR_INPUT, "this page has a trace viewer, but no trace");
}

static enum probe probe(struct span head)
{
    head = skip_blanks(lines_skip_preface(head));
    bool is_trace = is_viewer_page(head);
    if (span_starts_with(head, "["))
        is_trace = span_starts_with(skip_blanks(span_after(head, 1)), "{") &&
                   has_member(head, "\"ph\"", "\"");
    else if (span_starts_with(head, "{"))
        is_trace = has_member(head, "\"traceEvents\"", "[") ||
                   has_member(head, "\"systemTraceEvents\"", "\"");
    return is_trace ? PROBE_SURE : PROBE_NO;
}

struct chrome {
    struct importer importer;
    struct chrome_events events;
    struct ftrace_text text;
};

static bool take_event(void *context, const struct json_event *event)
{
    return chrome_events_take(&((struct chrome *)context)->events, event);
}

/* Gradle's profiler and others copy a placeholder for the text from the format's example. */
static void take_line(void *context, struct span line, uint64_t number)
{
    if (!span_is(line, "SystemTraceData"))
        ftrace_text_take(&((struct chrome *)context)->text, line, number);
}

static void describe(const struct chrome *chrome, struct json_faults faults, uint64_t size)
{
    struct profile *profile = chrome->importer.profile;
    profile_add_fact(profile, "Events", "%s", format_count(chrome->events.count).text);
    if (chrome->events.total_row_count > 0)
        profile_add_fact(profile, "Left out",
                         "%s of clang's \"Total\" rows, which repeat its slices",
                         format_count(chrome->events.total_row_count).text);
    if (chrome->events.lengthless_count > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "chrome-no-length",
                                   .count = chrome->events.lengthless_count},
                     "Slices without a length (dur) are left out, as they had not ended: %s.",
                     format_count(chrome->events.lengthless_count).text);
    if (faults.count > 0)
        profile_note(
            profile,
            (struct note){.kind = NOTE_LOSS,
                          .code = "chrome-bad-events",
                          .count = faults.count,
                          .advice = "An event must be valid JSON, with a phase (ph) and a time in "
                                    "microseconds (ts). A length (dur) cannot be negative."},
            "Damaged events are left out: %s, the first at line %s, near byte %s.",
            format_count(faults.count).text, format_count(faults.first_line).text,
            format_count(faults.first_offset).text);
    if (faults.is_cut)
        profile_note(profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "trace-cut",
                                   .advice = "Copy the whole file again."},
                     "The JSON breaks off after %s bytes.", format_count(size).text);
}

/* If any time is negative, all are moved so that the earliest is 0. */
static void import(struct chrome *chrome)
{
    struct nesting *nesting = &chrome->events.nesting;
    uint64_t origin = MIN_OF(nesting->start, TIME_BIAS);
    uint64_t start = NEVER, end = 0;
    if (nesting->count > 0) {
        start = nesting->start - origin;
        end = MIN_OF(nesting->end - origin, LATEST_TIME);
    }
    if (chrome->text.part_count > 0) {
        start = MIN_OF(start, chrome->text.start);
        end = MAX_OF(end, chrome->text.end);
    }
    ftrace_text_finish(&chrome->text);
    nesting_finish(nesting, &chrome->importer, origin);
    slice_trace_import(&chrome->importer, start, end);
    ftrace_text_place_losses(&chrome->text);
    chrome_events_restore_ids(&chrome->events);
}

static bool refuse_empty(struct json_faults faults, struct error *error)
{
    if (faults.count > 0)
        return error_set(
            error, ERROR_INPUT,
            "this Chrome JSON trace has no whole event; the first fault is at line %s, "
            "near byte %s",
            format_count(faults.first_line).text, format_count(faults.first_offset).text);
    return error_set(error, ERROR_INPUT, "this Chrome JSON trace %s",
                     faults.is_cut ? "is cut off before its first event" : "has no events");
}

static bool read_chrome(const struct reading *reading)
{
    struct profile *profile = reading->profile;
    struct span head = span_first(input_peek(reading->input, PROBE_BYTES), PROBE_BYTES);
    if (is_viewer_page(head) && !skip_viewer(reading->input, reading->error))
        return false;
    struct import_counts counts = {0};
    struct chrome chrome = {.events = {.importer = &chrome.importer},
                            .text = {&chrome.importer, .is_filtered = true}};
    importer_init(&chrome.importer, profile, reading->options, &counts);
    chrome.importer.is_in_time_order = true;
    nesting_init(&chrome.events.nesting);
    const struct json_listener listener = {take_event, take_line, &chrome, &profile->failure};
    struct json_faults faults = json_stream_read(reading->input, &listener);
    bool is_empty = chrome.events.nesting.count == 0 && chrome.text.part_count == 0 &&
                    (chrome.events.count == 0 || faults.count > 0);
    describe(&chrome, faults, input_offset(reading->input));
    import(&chrome);
    chrome_events_free(&chrome.events);
    ftrace_text_free(&chrome.text);
    importer_free(&chrome.importer);
    return is_empty ? refuse_empty(faults, reading->error)
                    : slice_trace_conclude(profile, reading->options, &counts, reading->error);
}

const struct reader chrome_reader = {"chrome", probe, read_chrome};
