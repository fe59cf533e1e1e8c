/* Classifies each line of ftrace text, and keeps account of what is missing: the gaps in each CPU's
 * events, the time between parts, and events that a header counts but the file lacks. */
#include "formats/atrace/text.h"

bool ftrace_is_remark(struct span line)
{
    /* The last three are trace-cmd's, and "=>" starts a frame of a kernel stack. */
    static const char *const starts[] = {
        "#", ATRACE_HEADING, "capturing trace", "=>", "cpus=", "version = ", "CPU "};
    line = span_trim(line);
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (span_starts_with(line, starts[i]))
            return true;
    return line.size == 0;
}

/* NULL if memory runs out. */
static inline struct atrace_cpu *cpu_at(struct ftrace_text *text, uint32_t cpu)
{
    bool ok = cpu < text->cpus.count ||
              profile_check(text->importer->profile, ARRAY_EXTEND(&text->cpus, (size_t)cpu + 1));
    return ok ? &text->cpus.items[cpu] : NULL;
}

/* `rest` starts with the number of the CPU. */
static void open_gap(struct ftrace_text *text, struct span rest)
{
    int32_t number;
    struct atrace_cpu *cpu =
        fields_take_id(&rest, &number) && number < MAX_CPUS ? cpu_at(text, (uint32_t)number) : NULL;
    if (cpu)
        cpu->is_in_gap = true;
    text->has_losses = true;
}

static void add_gap_times(struct timed_count *gaps, uint64_t start, uint64_t end)
{
    timed_count_add(gaps, start, 1);
    timed_count_add(gaps, end, 0);
}

static NOINLINE void close_gap(struct ftrace_text *text, uint32_t number, uint64_t time)
{
    struct atrace_cpu *cpu = &text->cpus.items[number];
    uint64_t start = MAX_OF(cpu->last_time, text->part_start);
    if (start <= time)
        importer_add_gap(text->importer, FROM_FIRST_CPU + number, start, time);
    add_gap_times(&text->overflows, start, time);
    cpu->is_in_gap = false;
}

/* Reads "CPU:2 [LOST 40 EVENTS]", or trace-cmd's "CPU:2 [40 EVENTS DROPPED]". The count may be
 * missing. */
static bool take_loss(struct ftrace_text *text, struct span line)
{
    if (!span_take_prefix(&line, "CPU:") || span_find(line, "EVENTS") == SPAN_ABSENT)
        return false;
    open_gap(text, line);
    int32_t count;
    fields_skip_past(&line, "[", NULL);
    span_take_prefix(&line, "LOST ");
    if (fields_take_id(&line, &count))
        text->lost_count += (uint64_t)count;
    return true;
}

static void take_comment(struct ftrace_text *text, struct span line)
{
    uint64_t kept, written;
    if (span_starts_with(line, FTRACE_HEADING)) {
        text->is_in_part = false;
        /* Whatever came before the first header is the recorder's own output. */
        if (text->event_count == 0)
            text->bad_lines.count = 0;
    } else if (span_take_prefix(&line, "##### CPU ")) {
        /* "CPU 2 buffer started" says that the CPU's earlier events have been overwritten. */
        open_gap(text, line);
    } else if (span_take_prefix(&line, "# entries-in-buffer/entries-written: ") &&
               span_to_decimal(span_take_field(&line, '/'), &kept) &&
               span_to_decimal(span_take_word(&line), &written) && kept <= written &&
               written < LIMIT_WEIGHT) {
        text->header = (struct ftrace_header){kept, written - kept};
    }
}

static NOINLINE void begin_part(struct ftrace_text *text, uint64_t time)
{
    if (text->part_count++ == 0)
        text->start = text->end = time;
    else
        add_gap_times(&text->pauses, MIN_OF(text->end, time), time);
    text->between_parts_ns += time - MIN_OF(text->end, time);
    text->part_start = time;
    text->is_in_part = true;
    text->announced_count += text->header.kept_count;
    text->lost_count += text->header.overwritten_count;
    text->has_losses |= text->header.overwritten_count > 0;
    text->has_overwritten_events |= text->header.overwritten_count > 0;
    text->header = (struct ftrace_header){0};
}

static inline bool take_event(struct ftrace_text *text, const struct ftrace_line *line)
{
    struct atrace_cpu *cpu = cpu_at(text, line->cpu);
    if (!cpu)
        return true;
    if (UNLIKELY(!text->is_in_part))
        begin_part(text, line->time);
    if (UNLIKELY(cpu->is_in_gap))
        close_gap(text, line->cpu, line->time);
    cpu->last_time = line->time;
    cpu->has_events = true;
    text->start = MIN_OF(text->start, line->time);
    text->end = MAX_OF(text->end, line->time);
    bool is_whole = ftrace_import_event(text, line);
    text->event_count += is_whole;
    return is_whole;
}

/* Whether the line has bytes that no message has, or a time, a CPU or a pid as events do. */
static bool looks_damaged(struct span line)
{
    enum { TIME_DIGITS = 6, CPU_DIGITS = 3 };
    size_t digit_count = 0;
    for (size_t i = 0; i < line.size; i++) {
        char c = line.data[i];
        if (((uint8_t)c < ' ' && c != '\t') || (c == ':' && digit_count >= TIME_DIGITS) ||
            (c == ']' && digit_count == CPU_DIGITS))
            return true;
        digit_count = c >= '0' && c <= '9' ? digit_count + 1 : 0;
    }
    return span_find(line, "pid=") != SPAN_ABSENT;
}

void ftrace_text_take(struct ftrace_text *text, struct span line, uint64_t number)
{
    struct ftrace_line parsed;
    if (span_starts_with(line, "#")) {
        text->dump_section = DUMP_NONE;
        text->may_be_in_message = false;
        take_comment(text, line);
    } else if (ftrace_line_parse(&parsed, line)) {
        text->dump_section = DUMP_NONE;
        /* The first systrace pages end with a made-up event, which is no part of the recording. */
        bool is_made_up = parsed.time == 0 && span_is(span_trim(parsed.task), "dummy");
        if (!is_made_up && !take_event(text, &parsed))
            bad_lines_add(&text->bad_lines, number);
    } else if (!process_dump_take(&text->dump_section, text->importer, line) &&
               !take_loss(text, line) && !ftrace_is_remark(line) &&
               (!text->may_be_in_message || looks_damaged(line))) {
        bad_lines_add(&text->bad_lines, number);
    }
}

bool ftrace_text_starts_again(const struct ftrace_text *text, struct span line)
{
    struct ftrace_line parsed;
    return !text->is_in_part && ftrace_line_parse(&parsed, line) && parsed.time < text->end;
}

static void note_losses(struct ftrace_text *text)
{
    struct profile *profile = text->importer->profile;
    uint64_t line_count = text->event_count + text->bad_lines.count;
    text->first_note = profile->notes.count;
    bad_lines_note(&text->bad_lines, profile, "atrace-bad-lines", "Lines that are no whole events");
    if (text->has_losses)
        profile_note(profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "ftrace-buffer-full",
                                   .count = text->lost_count,
                                   .advice =
                                       "Record with a larger buffer, such as atrace -b 32768, "
                                       "or with fewer categories."},
                     "The kernel's buffer overflowed, and lost %s. What happened then is unknown.",
                     text->lost_count ? format_amount(text->lost_count, "events").text : "events");
    if (text->part_count > 1)
        profile_note(
            profile,
            (struct note){.kind = NOTE_LOSS,
                          .code = "atrace-gaps",
                          .count = text->part_count - 1,
                          .advice = "Record in one piece, with atrace -t or Perfetto."},
            "The trace is in %s parts, and %s between them were not recorded. A slice or a wait "
            "that is open at the end of a part may have ended before the event that closes it "
            "here.",
            format_count(text->part_count).text, format_duration(text->between_parts_ns).text);
    if (!text->is_filtered && line_count < text->announced_count)
        profile_note(profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "trace-cut",
                                   .count = text->announced_count - line_count,
                                   .advice = "Copy the whole file again."},
                     "The trace has only %s of the %s events that its header counts.",
                     format_count(line_count).text, format_count(text->announced_count).text);
}

void ftrace_text_finish(struct ftrace_text *text)
{
    struct profile *profile = text->importer->profile;
    uint64_t cpu_count = 0;
    for (uint32_t cpu = 0; cpu < text->cpus.count; cpu++) {
        if (text->cpus.items[cpu].is_in_gap)
            close_gap(text, cpu, text->end);
        cpu_count += text->cpus.items[cpu].has_events;
    }
    text->importer->threads.names_processes_by_main_thread = text->part_count > 0;
    note_losses(text);
    if (text->event_count > 0)
        profile_add_fact(profile, "Kernel events", "%s, on %s CPU%s",
                         format_count(text->event_count).text, format_count(cpu_count).text,
                         cpu_count == 1 ? "" : "s");
    if (text->part_count > 1)
        profile_add_fact(profile, "Parts", "%s", format_count(text->part_count).text);
}

void ftrace_text_place_losses(const struct ftrace_text *text)
{
    struct profile *profile = text->importer->profile;
    for (size_t i = text->first_note; i < profile->notes.count; i++) {
        struct note *note = &profile->notes.items[i];
        struct timed_count gaps = {0};
        /* A header does not say from when on each CPU has all of its events. */
        if (strcmp(note->code, "ftrace-buffer-full") == 0 && !text->has_overwritten_events)
            gaps = text->overflows;
        else if (strcmp(note->code, "atrace-gaps") == 0)
            gaps = text->pauses;
        if (!gaps.has_time)
            continue;
        note->has_time = true;
        note->start = importer_timeline_time(text->importer, gaps.first);
        note->end = importer_timeline_time(text->importer, gaps.last);
    }
}

void ftrace_text_free(struct ftrace_text *text)
{
    ARRAY_FREE(&text->tasks);
    ARRAY_FREE(&text->cpus);
    map_free(&text->task_numbers);
}
