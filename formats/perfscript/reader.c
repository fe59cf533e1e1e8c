/* Reads the text that perf script and simpleperf's report_sample.py print. See syntax.h. */
#include "base/lines.h"
#include "formats/bad_lines.h"
#include "formats/perfscript/frames.h"
#include "formats/perfscript/samples.h"
#include "formats/registry.h"
#include "symbols/java/managed_code.h"

/* The lines of frames repeat, so this many are remembered with their frames. */
enum { MAX_KNOWN_LINES = 1 << 17 };
/* The digits of an address in a 64-bit process. No count in a table is likely to be as long. */
enum { LONG_ADDRESS_DIGITS = 12 };
enum { MAX_NAME_BYTES = 15 }; /* of a thread, in the kernel */

/* perf starts a frame with a tab, but copies of its text often have blanks or nothing there. Some
 * names, such as "dd", look like an address too. */
static bool is_frame_line(struct span line, bool expects_frame)
{
    if (span_starts_with(line, "\t"))
        return true;
    struct script_header header;
    struct span rest = line;
    struct span address = span_take_word(&rest);
    if (!expects_frame || !span_to_hex(address, &(uint64_t){0}))
        return false;
    script_parse_header(line, &header);
    return !header.has_time && (address.data > line.data || address.size >= 6);
}

/* The field `srcline` is indented by two blanks, as a header can be too. */
static bool is_srcline_indent(struct span line)
{
    return span_starts_with(line, "  ") && !span_starts_with(line, "   ");
}

/* Many listings start a line with an address. perf's has 16 columns after a tab, and no "0x". */
static bool is_surely_frame(struct span line)
{
    struct script_frame frame;
    struct span rest = line;
    struct span address = span_take_word(&rest);
    bool is_padded = line.size - rest.size == 1 + 16 &&
                     (*line.data == '\t' || address.size >= LONG_ADDRESS_DIGITS);
    return !span_starts_with(address, "0x") && script_parse_frame(line, &frame) &&
           (is_padded || frame.is_inlined || span_starts_with(frame.path, "/") ||
            span_starts_with(frame.path, "["));
}

static bool is_surely_header(const struct script_header *header)
{
    struct script_frame frame;
    bool has_frame = script_parse_frame(header->frame, &frame);
    bool has_event = header->event.size > 0;
    bool has_long_address =
        header->name.size <= MAX_NAME_BYTES &&
        (frame.address >> 48 == 0 ? frame.address >> 4 * (LONG_ADDRESS_DIGITS - 1) != 0
                                  : frame.address >> 48 == UINT16_MAX);
    return is_surely_frame(header->frame) || (has_long_address && frame.symbol.size > 0) ||
           (has_frame && (header->has_time || has_event)) ||
           (header->has_time && has_event && header->tid != NO_TASK_ID);
}

/* Counts the lines that only perf script would print, and those that it would not. A header of its
 * own can fill the whole head. */
static enum probe probe(struct span head)
{
    enum { SAMPLED_LINES = 60 };
    size_t evidence = 0, other_count = 0;
    bool follows_header = false, has_heading = false;
    head = lines_skip_preface(head);
    while (head.size > 0 && evidence + other_count < SAMPLED_LINES) {
        struct span line = span_take_field(&head, '\n');
        struct script_header header;
        line.size -= span_ends_with(line, "\r");
        has_heading |= span_starts_with(line, "# perf version :");
        if (span_trim(line).size == 0 || span_starts_with(line, "#"))
            continue;
        script_parse_header(line, &header);
        if (is_frame_line(line, follows_header && !is_surely_header(&header))) {
            bool is_surely = is_surely_frame(line);
            evidence += is_surely;
            other_count += !is_surely && !span_starts_with(line, "\t");
            continue;
        }
        follows_header = true;
        if (is_surely_header(&header))
            evidence++;
        else if (!span_starts_with(head, "\t") && !(evidence > 0 && is_srcline_indent(line)))
            other_count++;
    }
    return evidence > other_count || (has_heading && other_count == 0) ? PROBE_LIKELY : PROBE_NO;
}

struct script {
    struct profile *profile;
    struct lines lines;
    struct script_samples samples;
    struct interner known_lines;
    frame_list known_frames; /* by the number of the line less one */
    struct bad_lines bad_lines;
    uint64_t lost_count;
    bool has_evident_headers, has_paths, has_callers;

    /* The sample that is being read. */
    enum { BETWEEN_SAMPLES, IN_SAMPLE, IN_SKIPPED } place;
    struct script_sample sample;
    frame_list frames;
    uint64_t header_line;
    bool is_evident, has_frame_in_header;
};

/* A stack with a frame missing would show a call that was never made, so all of it goes. */
static void drop_sample(struct script *script, uint64_t line)
{
    if (script->place != IN_SKIPPED)
        bad_lines_add(&script->bad_lines, line);
    script->place = IN_SKIPPED;
}

static void end_sample(struct script *script)
{
    if (script->place == IN_SAMPLE && !script->is_evident && script->frames.count == 0)
        drop_sample(script, script->header_line);
    if (script->place == IN_SAMPLE) {
        script_samples_add(&script->samples, script->sample, &script->frames);
        script->has_evident_headers |= script->is_evident;
    }
    script->place = BETWEEN_SAMPLES;
}

/* 0 if the line is no frame. Once frames have named their files, one that does not is cut short. */
static frame_id find_frame(struct script *script, struct span line)
{
    uint32_t number = interner_find(&script->known_lines, line);
    struct script_frame parsed;
    if (number != 0)
        return script->known_frames.items[number - 1];
    if (!script_parse_frame(line, &parsed) ||
        (script->has_paths && script->lines.is_unterminated && parsed.path.size == 0))
        return 0;
    script->has_paths |= parsed.path.size > 0;
    frame_id frame = script_frame_add(script->profile, &parsed, script->samples.is_raw);
    if (script->known_frames.count == MAX_KNOWN_LINES) {
        interner_free(&script->known_lines);
        script->known_lines = (struct interner){0};
        script->known_frames.count = 0;
    }
    profile_check(script->profile, ARRAY_PUSH(&script->known_frames, frame) &&
                                       interner_add(&script->known_lines, line) != 0);
    return frame;
}

static void add_frame(struct script *script, struct span line)
{
    frame_id frame = find_frame(script, line);
    if (frame == 0 || script->frames.count == LIMIT_STACK_FRAMES)
        drop_sample(script, script->lines.number);
    else
        profile_check(script->profile, ARRAY_PUSH(&script->frames, frame));
}

/* With --show-lost-events and the like, other records stand between the samples. */
static void take_record(struct script *script, const struct script_header *header)
{
    struct span rest = header->rest;
    uint64_t count;
    if (span_is(header->event, "PERF_RECORD_LOST") && span_is(span_take_word(&rest), "lost") &&
        span_to_decimal(span_take_word(&rest), &count) && count <= UINT32_MAX)
        script->lost_count += count;
}

static void take_header(struct script *script, struct span line)
{
    struct script_header header;
    script_parse_header(line, &header);
    bool is_evident = script_header_is_evident(&header);
    if (!is_evident && script->place != BETWEEN_SAMPLES && !script->has_frame_in_header) {
        drop_sample(script, script->lines.number);
        return;
    }
    end_sample(script);
    if (span_starts_with(header.event, "PERF_RECORD_")) {
        take_record(script, &header);
        return;
    }
    script->place = IN_SAMPLE;
    script->frames.count = 0;
    script->header_line = script->lines.number;
    script->is_evident = is_evident;
    script->has_frame_in_header = header.frame.size > 0;
    if ((!is_evident && script->has_evident_headers) ||
        !script_samples_begin(&script->samples, &header, &script->sample))
        drop_sample(script, script->lines.number);
    else if (script->has_frame_in_header)
        add_frame(script, header.frame);
}

static void take_frame(struct script *script, struct span line)
{
    /* simpleperf prints a tracepoint's fields after the frames. */
    if (span_starts_with(line, "\t\t") || span_is(line, "\ttracing data:"))
        return;
    /* With no fields but those of frames, the header is a blank line. */
    if (script->place == BETWEEN_SAMPLES)
        take_header(script, span_of(""));
    if (script->has_frame_in_header)
        script->frames.count = 0;
    script->has_frame_in_header = false;
    script->has_callers = true;
    if (script->place == IN_SAMPLE)
        add_frame(script, line);
}

static bool take_srcline(struct script *script, struct span line)
{
    struct script_header header;
    if (script->place != IN_SAMPLE || script->frames.count == 0 || !is_srcline_indent(line))
        return false;
    script_parse_header(line, &header);
    if (script_header_is_evident(&header) || is_frame_line(line, true))
        return false;
    frame_id *last = &ARRAY_LAST(&script->frames);
    *last = script_frame_place(script->profile, *last, line);
    return true;
}

/* The fields for registers and machine code take the place of the blank line after the frames. */
static bool is_trailer(const struct script *script, struct span line)
{
    return script->place != BETWEEN_SAMPLES && !script->has_frame_in_header &&
           (span_starts_with(line, " ABI:") || span_starts_with(line, " ilen: ") ||
            span_starts_with(line, " insn: "));
}

/* The field `srccode` is a line such as "|12       sum += i;". */
static bool is_source_text(struct span line)
{
    return span_take_prefix(&line, "|") && span_to_decimal(span_take_word(&line), &(uint64_t){0});
}

static void take_line(struct script *script, struct span line)
{
    bool is_blank = span_trim(line).size == 0;
    if ((is_blank && !script->lines.is_unterminated) || is_trailer(script, line))
        end_sample(script);
    else if (is_blank || span_starts_with(line, "#") || is_source_text(line) ||
             take_srcline(script, line))
        return;
    else if (is_frame_line(line, script->place != BETWEEN_SAMPLES && !script->has_frame_in_header))
        take_frame(script, line);
    else
        take_header(script, line);
}

static void add_notes(const struct script *script, uint64_t damaged_count, bool may_be_cut)
{
    struct profile *profile = script->profile;
    bad_lines_note(&script->bad_lines, profile, "perf-script-bad-lines",
                   "Damaged lines, with the samples that they are in,");
    if (damaged_count > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "perf-script-bad-samples",
                                   .count = damaged_count,
                                   .counts_samples = true},
                     "Samples whose time or period is missing or cannot be right are left out: %s.",
                     format_count(damaged_count).text);
    if (script->lost_count > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "kernel-ring-full",
                                   .count = script->lost_count,
                                   .counts_samples = true,
                                   .advice = "Record with a larger buffer (-m), or a lower rate."},
                     "The kernel's buffer was full, and %s were lost.",
                     format_amount(script->lost_count, UNIT_SAMPLES).text);
    if (may_be_cut)
        profile_note(profile, (struct note){.kind = NOTE_CAVEAT, .code = "perf-script-no-end"},
                     "No blank line ends the last sample. If the file was cut there, that sample "
                     "lacks callers and later ones are missing.");
}

static bool read_script(const struct reading *reading)
{
    struct profile *profile = reading->profile;
    struct script script = {.profile = profile,
                            .lines = {.input = reading->input},
                            .samples = {profile, reading->options->is_raw,
                                        .sorter.record_bytes = sizeof(struct script_sample)}};
    for (struct span line; !profile_failed(profile) && lines_next(&script.lines, &line);)
        take_line(&script, line);
    bool may_be_cut = script.place == IN_SAMPLE && !script.has_frame_in_header &&
                      (script.has_callers || script.samples.count == 0);
    end_sample(&script);
    add_notes(&script, script_samples_finish(&script.samples), may_be_cut);
    interner_free(&script.known_lines);
    ARRAY_FREE(&script.known_frames);
    ARRAY_FREE(&script.frames);
    if (script.samples.count > 0)
        return mark_java_frames(profile);
    if (script.bad_lines.count > 0)
        return error_set(reading->error, ERROR_INPUT,
                         "this output of perf script has no whole sample; line %s is damaged",
                         format_count(script.bad_lines.first_numbers[0]).text);
    return error_set(reading->error, ERROR_INPUT, "this output of perf script has no samples");
}

const struct reader perfscript_reader = {"perf-script", probe, read_script};
