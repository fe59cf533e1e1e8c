/* The text form. The JDK's preamble explains the records in lines that start as they do, so only
 * lines of the whole shape count. */
#include "base/cursor.h"
#include "base/lines.h"
#include "formats/hprof/dump.h"
#include "formats/hprof/numbers.h"

enum section { SECTION_NONE, SECTION_TRACE, SECTION_TABLE, SECTION_SKIPPED };

enum { RECENT_BITS = 10, BATCH_FRAMES = 128 };

struct text_reader {
    struct dump *dump;
    struct lines lines;
    enum section section;
    bool is_in_preamble;
    bool awaits_table; /* traces have come that no section has used yet */
    struct interner frame_lines;
    frame_list frames; /* by the line's number in `frame_lines`, less one */
    struct recent_line {
        struct span line; /* in `frame_lines` */
        frame_id frame;
    } recent[1 << RECENT_BITS];
};

/* "File.java:12", "File.java:Unknown line", "File.java", or words that say there is no file. */
static struct hprof_place parse_place(struct span text)
{
    struct hprof_place place = {span_first(text, span_find_last(text, ':')), 0};
    if (!span_to_decimal(span_after(text, place.file.size + 1), &place.line))
        place.line = 0;
    if (span_starts_with(place.file, "<Unknown") || span_is(place.file, "Unknown Source") ||
        span_is(place.file, "Native Method"))
        place.file.size = 0;
    return place;
}

/* 0 unless the line reads class.method(place). */
static frame_id parse_frame(struct dump *dump, struct span line)
{
    line = span_trim(line);
    size_t open = span_find_last(line, '(');
    if (open == SPAN_ABSENT || open == 0 || !span_ends_with(line, ")"))
        return 0;
    line.size--;
    const struct span name[] = {{0}, span_first(line, open)};
    return dump_frame(dump, name, (struct span){0}, parse_place(span_after(line, open + 1)));
}

/* The middle and the end of a line tell most frames apart. `line` must be at least one machine word
 * long. */
static inline struct recent_line *recent_place(struct text_reader *reader, struct span line)
{
    const uint8_t *bytes = (const uint8_t *)line.data;
    size_t last = line.size - sizeof(uint64_t);
    uint64_t digest = load_le64(bytes + last) + load_le64(bytes + last / 2) * line.size;
    return &reader->recent[digest * UINT64_C(0x9E3779B97F4A7C15) >> (64 - RECENT_BITS)];
}

/* Nearly all of a file is lines that have come before. Takes those that are next in the buffer. */
static void read_recent_frames(struct text_reader *reader)
{
    struct span ahead = input_peek(reader->lines.input, 0);
    const char *at = ahead.data;
    frame_id frames[BATCH_FRAMES];
    size_t count = 0;
    for (; count < BATCH_FRAMES; count++) {
        const char *end = memchr(at, '\n', (size_t)(ahead.data + ahead.size - at));
        if (!end || (size_t)(end - at) <= sizeof(uint64_t))
            break;
        struct span line = {at, (size_t)(end - at) - (end[-1] == '\r')};
        const struct recent_line *recent = recent_place(reader, line);
        if (!span_same(recent->line, line))
            break;
        frames[count] = recent->frame;
        at = end + 1;
    }
    dump_add_frames(reader->dump, frames, count);
    input_consume(reader->lines.input, (size_t)(at - ahead.data));
    reader->lines.number += count;
}

static bool read_frame(struct text_reader *reader, struct span line)
{
    uint32_t number = interner_add(&reader->frame_lines, line);
    if (UNLIKELY(number == 0 || number > reader->frames.count) &&
        !profile_check(reader->dump->profile,
                       number && ARRAY_PUSH(&reader->frames, parse_frame(reader->dump, line))))
        return false;
    frame_id frame = reader->frames.items[number - 1];
    if (!frame)
        return span_is(span_trim(line), "<empty>");
    dump_add_frames(reader->dump, &frame, 1);
    if (line.size >= sizeof(uint64_t))
        *recent_place(reader, line) =
            (struct recent_line){interner_get(&reader->frame_lines, number), frame};
    read_recent_frames(reader);
    return true;
}

/* "S:" or "S: (thread=T)" */
static bool read_trace(struct text_reader *reader, struct span rest)
{
    uint64_t serial, thread = 0;
    if (!take_local_number(&rest, &serial) || !span_take_prefix(&rest, ":"))
        return false;
    if (span_take_prefix(&rest, " (thread=") && !take_local_number(&rest, &thread))
        return false;
    dump_begin_trace(reader->dump, serial, thread);
    reader->section = SECTION_TRACE;
    reader->awaits_table = true;
    read_recent_frames(reader);
    return true;
}

/* The name is not escaped, so it runs to the last thing that looks like the group. */
static struct span thread_name(struct span rest)
{
    static const char group[] = "\", group=\"";
    size_t end = rest.size;
    for (size_t at = 0, found; (found = span_find(span_after(rest, at), group)) != SPAN_ABSENT;
         at = end + 1)
        end = at + found;
    return span_first(rest, end);
}

/* Parses the rest of a thread's line: O, id = T, name="N", group="G") */
static bool read_thread(struct text_reader *reader, struct span rest)
{
    uint64_t serial;
    span_take_field(&rest, ',');
    if (!span_take_prefix(&rest, " id = ") || !take_local_number(&rest, &serial) ||
        !span_take_prefix(&rest, ", name=\""))
        return false;
    dump_start_thread(reader->dump, serial, thread_name(rest));
    return true;
}

static bool begin_table(struct text_reader *reader, enum table_kind kind, struct span rest)
{
    uint64_t total;
    if (!take_local_number(&rest, &total) || !span_starts_with(rest, ")"))
        return false;
    dump_begin_table(reader->dump, kind, total);
    reader->section = SECTION_TABLE;
    reader->awaits_table = false;
    return true;
}

static bool begin_skipped_section(struct text_reader *reader, struct span line)
{
    bool is_heap = span_take_prefix(&line, "HEAP DUMP") || span_take_prefix(&line, "SITES");
    if (!is_heap && !span_take_prefix(&line, "MONITOR DUMP") &&
        !span_take_prefix(&line, "MONITOR TIME"))
        return false;
    if (!span_starts_with(line, " BEGIN"))
        return false;
    reader->dump->has_heap_records |= is_heap;
    reader->awaits_table &= is_heap;
    reader->section = SECTION_SKIPPED;
    return true;
}

/* A line that opens something, or stands alone. */
static bool read_heading(struct text_reader *reader, struct span line)
{
    reader->section = SECTION_NONE;
    if (span_take_prefix(&line, "TRACE "))
        return read_trace(reader, line);
    if (span_take_prefix(&line, "THREAD START (obj="))
        return read_thread(reader, line);
    if (span_take_prefix(&line, "CPU SAMPLES BEGIN (total = "))
        return begin_table(reader, TABLE_SAMPLES, line);
    if (span_take_prefix(&line, "CPU TIME (ms) BEGIN (total = "))
        return begin_table(reader, TABLE_TIMES, line);
    return span_starts_with(line, "THREAD END (") || begin_skipped_section(reader, line);
}

static bool parse_whole_number(struct span word, uint64_t *value)
{
    return take_local_number(&word, value) && word.size == 0;
}

/* Rank, share, running share, count, trace, leaf. Some locales set the % sign apart. */
static bool read_row(struct text_reader *reader, struct span row)
{
    uint64_t rank, count, trace, share = 0;
    if (!parse_whole_number(span_take_word(&row), &rank))
        return false;
    struct span word = span_take_word(&row);
    if (reader->dump->table.kind == TABLE_TIMES && !parse_percentage(word, &share))
        return false;
    while (word.size > 0 && !parse_whole_number(word, &count))
        word = span_take_word(&row);
    return word.size > 0 && parse_whole_number(span_take_word(&row), &trace) &&
           (row.size > 0 || !reader->lines.is_unterminated) &&
           dump_add_row(reader->dump, trace, count, share);
}

static bool is_section_end(struct span line)
{
    return span_ends_with(span_trim(line), " END") && line.data[0] >= 'A' && line.data[0] <= 'Z';
}

static void end_table(struct text_reader *reader, bool is_whole)
{
    dump_end_table(reader->dump, is_whole);
    if (!is_whole)
        dump_mark_cut(reader->dump, "line", reader->lines.number);
}

static bool read_outside_table(struct text_reader *reader, struct span line)
{
    if (span_starts_with(line, "JAVA PROFILE ")) {
        reader->is_in_preamble = true;
        reader->section = SECTION_NONE;
        return true;
    }
    bool is_heading = read_heading(reader, line);
    reader->is_in_preamble &= !is_heading;
    return is_heading || reader->is_in_preamble;
}

static bool read_in_table(struct text_reader *reader, struct span line)
{
    static const char *const openings[] = {"TRACE ", "THREAD START (", "JAVA PROFILE ", "CPU "};
    if (is_section_end(line)) {
        end_table(reader, true);
        reader->section = SECTION_NONE;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (span_starts_with(line, openings[i])) {
            end_table(reader, false);
            return read_outside_table(reader, line);
        }
    return span_starts_with(span_trim(line), "rank") || read_row(reader, line);
}

/* False if the line makes no sense. An editor may have turned the tabs into spaces. */
static bool read_line(struct text_reader *reader, struct span line)
{
    bool is_indented = line.size > 0 && (line.data[0] == '\t' || line.data[0] == ' ');
    if (is_indented && reader->section == SECTION_TRACE && read_frame(reader, line))
        return true;
    if (span_trim(line).size == 0)
        return true;
    if (reader->section == SECTION_TABLE)
        return read_in_table(reader, line);
    if (reader->section == SECTION_SKIPPED) {
        reader->section = is_section_end(line) ? SECTION_NONE : SECTION_SKIPPED;
        return true;
    }
    return is_indented ? reader->is_in_preamble : read_outside_table(reader, line);
}

void hprof_read_text(struct dump *dump, struct input *input)
{
    struct text_reader reader = {.dump = dump, .lines = {.input = input}};
    struct span line;
    bool ends_mid_line = false;
    while (!profile_failed(dump->profile) && lines_next(&reader.lines, &line)) {
        if (read_line(&reader, line))
            continue;
        ends_mid_line = reader.lines.is_unterminated;
        if (!ends_mid_line)
            dump_skip_entry(dump, "line", reader.lines.number);
    }
    if (reader.section == SECTION_TABLE)
        end_table(&reader, false);
    else if (ends_mid_line || reader.awaits_table || reader.section == SECTION_SKIPPED)
        dump_mark_cut(dump, "line", reader.lines.number);
    interner_free(&reader.frame_lines);
    ARRAY_FREE(&reader.frames);
}
