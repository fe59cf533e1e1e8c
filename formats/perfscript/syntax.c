/* Parses the headers and frames of perf script. A header is split at its time, event or address:
 * the words before that describe the task, and the rest the sample. */
#include "formats/perfscript/syntax.h"

#include "base/time_units.h"

/* With the blank before them, perf's numbers take at least this many columns. */
enum { PERIOD_COLUMNS = 11, ADDRESS_COLUMNS = 17 };
/* A name has at most 15 bytes on Linux, but simpleperf's can be longer. */
enum { MAX_HEADER_WORDS = 24 };

struct word {
    struct span text;
    size_t columns; /* with the blanks before it */
};

static struct word take_word(struct span *rest)
{
    size_t size = rest->size;
    struct span text = span_take_word(rest);
    return (struct word){text, size - rest->size};
}

static bool parse_time(struct span word, uint64_t *time)
{
    enum { NS_DIGITS = 9 };
    uint64_t seconds, fraction;
    if (!span_ends_with(word, ":"))
        return false;
    word.size--;
    if (!span_to_decimal(span_take_field(&word, '.'), &seconds) || seconds > UINT32_MAX ||
        word.size > NS_DIGITS || !span_to_decimal(word, &fraction))
        return false;
    for (size_t digits = word.size; digits < NS_DIGITS; digits++)
        fraction *= 10;
    *time = seconds * NS_PER_SECOND + fraction;
    return true;
}

static bool is_address(struct word word)
{
    return word.columns >= ADDRESS_COLUMNS && span_to_hex(word.text, &(uint64_t){0});
}

static bool is_event(struct span word)
{
    return (word.size > 1 && span_ends_with(word, ":")) || span_starts_with(word, "PERF_RECORD_");
}

static bool is_cpu(struct span word)
{
    return span_take_prefix(&word, "[") && span_ends_with(word, "]") &&
           (span_to_decimal(span_first(word, word.size - 1), &(uint64_t){0}) ||
            span_is(word, "-01]"));
}

static bool parse_id(struct span word, int64_t *id)
{
    uint64_t number = 0;
    bool is_number = span_to_decimal(word, &number) && number <= INT32_MAX;
    *id = is_number ? (int64_t)number : NO_TASK_ID;
    return is_number || span_is(word, "-1");
}

/* A number alone is the tid, as in perf's default fields. */
static bool parse_ids(struct span word, struct script_header *header)
{
    int64_t pid = NO_TASK_ID, tid;
    if ((memchr(word.data, '/', word.size) && !parse_id(span_take_field(&word, '/'), &pid)) ||
        !parse_id(word, &tid))
        return false;
    header->pid = pid;
    header->tid = tid;
    return true;
}

static bool take_period(struct span word, struct script_header *header)
{
    header->has_period = span_to_decimal(word, &header->period);
    return header->has_period;
}

/* A name may hold blanks and digits, so the words before the time or the event are read from their
 * end. The field `misc` is a letter or two for the CPU's mode. */
static void parse_task(const struct word *words, size_t count, struct script_header *header)
{
    if (count > 0 && !header->has_time && words[count - 1].columns >= PERIOD_COLUMNS)
        count -= take_period(words[count - 1].text, header);
    if (count > 1 && words[count - 1].text.size <= 2 &&
        strchr("KUHGg", *words[count - 1].text.data) &&
        (is_cpu(words[count - 2].text) || parse_ids(words[count - 2].text, header)))
        count--;
    count -= count > 0 && is_cpu(words[count - 1].text);
    count -= count > 0 && parse_ids(words[count - 1].text, header);
    if (count == 0)
        return;
    struct span last = words[count - 1].text;
    header->name =
        (struct span){words[0].text.data, (size_t)(last.data - words[0].text.data) + last.size};
}

/* Reads the period, the event and the frame. With the field `addr`, two addresses come in a row. */
static void parse_sample(struct span rest, struct script_header *header)
{
    struct span before = rest;
    struct word word = take_word(&rest);
    if (header->has_time && !is_address(word) && take_period(word.text, header)) {
        before = rest;
        word = take_word(&rest);
    }
    if (is_event(word.text)) {
        header->event = span_first(word.text, word.text.size - span_ends_with(word.text, ":"));
        header->rest = before = rest;
        word = take_word(&rest);
    }
    for (; is_address(word); word = take_word(&rest)) {
        header->frame = span_trim(before);
        before = rest;
    }
}

void script_parse_header(struct span line, struct script_header *header)
{
    *header = (struct script_header){.pid = NO_TASK_ID, .tid = NO_TASK_ID};
    struct word words[MAX_HEADER_WORDS];
    struct span rest = line, after_task = line;
    size_t count = 0;
    for (; count < MAX_HEADER_WORDS; after_task = rest, count++) {
        struct word word = words[count] = take_word(&rest);
        if (parse_time(word.text, &header->time)) {
            header->has_time = true;
            after_task = rest;
            break;
        }
        /* A name too can end in a colon, but then the time comes within the next three words. */
        struct span ahead = rest;
        bool precedes_time = false;
        for (int i = 0; i < 3 && is_event(word.text); i++)
            precedes_time |= parse_time(span_take_word(&ahead), &(uint64_t){0});
        if (word.text.size == 0 || is_address(word) || (is_event(word.text) && !precedes_time))
            break;
    }
    parse_task(words, count, header);
    parse_sample(after_task, header);
}

/* Where the parenthesis opens that the text's last character closes, or SPAN_ABSENT. */
static size_t find_opening(struct span text)
{
    size_t depth = 0;
    for (size_t at = span_ends_with(text, ")") ? text.size : 0; at-- > 0;) {
        depth += text.data[at] == ')';
        if (text.data[at] == '(' && --depth == 0)
            return at;
    }
    return SPAN_ABSENT;
}

static struct span without_offset(struct span name)
{
    size_t plus = span_find_last(name, '+');
    struct span offset = span_after(name, plus);
    bool has_offset = span_take_prefix(&offset, "+0x") && span_to_hex(offset, &(uint64_t){0});
    return has_offset ? span_first(name, plus) : name;
}

bool script_parse_frame(struct span line, struct script_frame *frame)
{
    *frame = (struct script_frame){0};
    line = span_trim(line);
    if (!span_to_hex(span_take_word(&line), &frame->address))
        return false;
    size_t opening = find_opening(line);
    if (opening != SPAN_ABSENT && line.data[opening - 1] == ' ') {
        frame->path = without_offset(span_after(span_first(line, line.size - 1), opening + 1));
        line = span_first(line, opening);
    }
    /* A path that is never closed has been cut short. */
    if (frame->path.size == 0 && span_find(line, " (/") != SPAN_ABSENT)
        return false;
    frame->is_inlined = span_is(frame->path, "inlined");
    frame->path.size = frame->is_inlined ? 0 : frame->path.size;
    frame->symbol = without_offset(span_trim(line));
    frame->symbol.size = span_is(frame->symbol, "[unknown]") ? 0 : frame->symbol.size;
    return true;
}
