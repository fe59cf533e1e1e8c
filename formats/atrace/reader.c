/* Reads the kernel's trace as text: plain, from atrace -z, or in a systrace page. See text.h. */
#include "formats/atrace/compressed.h"
#include "formats/atrace/page.h"
#include "formats/atrace/text.h"
#include "formats/registry.h"
#include "import/slice_trace.h"

/* A heading may follow a recorder's warnings. Without one, events must outnumber other lines. */
static enum probe probe(struct span head)
{
    enum { SAMPLED_LINES = 40 };
    if (is_systrace_page(head))
        return PROBE_SURE;
    head = lines_skip_preface(head);
    size_t event_count = 0, other_count = 0;
    for (int i = 0; i < SAMPLED_LINES && head.size > 0; i++) {
        struct span line = span_take_field(&head, '\n');
        struct ftrace_line event;
        if (memchr(line.data, 0, line.size))
            break;
        if (span_starts_with(line, FTRACE_HEADING) ||
            span_is(span_take_field(&(struct span){line.data, line.size}, '\r'), ATRACE_HEADING))
            return other_count == 0 ? PROBE_SURE : PROBE_LIKELY;
        if (ftrace_line_parse(&event, line))
            event_count++;
        else
            other_count += !ftrace_is_remark(line) && !span_is(line, "\r");
    }
    return event_count > other_count ? PROBE_LIKELY : PROBE_NO;
}

struct atrace {
    const struct reading *reading;
    bool is_page;
    struct import_counts counts;
    struct importer importer;
    struct ftrace_text text;
};

static void begin_recording(struct atrace *atrace)
{
    importer_init(&atrace->importer, atrace->reading->profile, atrace->reading->options,
                  &atrace->counts);
    atrace->importer.is_in_time_order = true;
    atrace->text =
        (struct ftrace_text){.importer = &atrace->importer, .is_filtered = atrace->is_page};
}

static void end_recording(struct atrace *atrace)
{
    ftrace_text_finish(&atrace->text);
    slice_trace_import(&atrace->importer, atrace->text.start, atrace->text.end);
    ftrace_text_place_losses(&atrace->text);
    ftrace_text_free(&atrace->text);
    importer_free(&atrace->importer);
}

static void read_lines(struct atrace *atrace)
{
    struct profile *profile = atrace->reading->profile;
    struct lines lines = {.input = atrace->reading->input};
    struct systrace_page page = {0};
    struct span line;
    while (!profile_failed(profile) && (atrace->is_page ? systrace_page_next(&page, &lines, &line)
                                                        : lines_next(&lines, &line))) {
        if (UNLIKELY(ftrace_text_starts_again(&atrace->text, line))) {
            struct ftrace_header header = atrace->text.header;
            end_recording(atrace);
            profile_add_recording(profile);
            begin_recording(atrace);
            atrace->text.header = header;
        }
        ftrace_text_take(&atrace->text, line, lines.number);
    }
    if (page.place != PAGE_OUTSIDE)
        profile_note(
            profile,
            (struct note){
                .kind = NOTE_LOSS, .code = "trace-cut", .advice = "Copy the whole file again."},
            "The page breaks off within its trace, at line %s.", format_count(lines.number).text);
    systrace_page_free(&page);
}

static bool read_atrace(const struct reading *reading)
{
    struct span head = span_first(input_peek(reading->input, PROBE_BYTES), PROBE_BYTES);
    struct atrace atrace = {.reading = reading, .is_page = is_systrace_page(head)};
    if (!atrace.is_page)
        atrace_decompress(reading->input, head);
    begin_recording(&atrace);
    read_lines(&atrace);
    end_recording(&atrace);
    if (atrace.text.part_count > 0)
        return slice_trace_conclude(reading->profile, reading->options, &atrace.counts,
                                    reading->error);
    if (*reading->input->damage)
        return error_set(reading->error, ERROR_INPUT, "%s, before the first event",
                         reading->input->damage);
    if (atrace.text.bad_lines.count > 0)
        return error_set(reading->error, ERROR_INPUT,
                         "line %s is no event such as 'main-7 [000] 12.345678: sched_switch: ...', "
                         "nor is any other; record with the tracer nop and a clock in seconds",
                         format_count(atrace.text.bad_lines.first_numbers[0]).text);
    return error_set(reading->error, ERROR_INPUT, "this %s has none of the kernel's events",
                     atrace.is_page ? "systrace page" : "atrace output");
}

const struct reader atrace_reader = {"atrace", probe, read_atrace};
