/* Splits a line of ftrace text into its columns. A task's name may hold brackets, so each '[' is
 * tried as the start of the CPU column until both sides of it parse. */
#include "formats/atrace/line.h"

#include "base/time_units.h"
#include "import/event.h"

enum { NS_DIGITS = 9, INTERRUPT_FLAG_AT = 2 };

static inline bool is_digit(char c)
{
    return (uint8_t)(c - '0') < 10;
}

static inline void skip_spaces(struct span *text)
{
    for (; text->size > 0 && *text->data == ' '; text->size--)
        text->data++;
}

static inline void drop_last_spaces(struct span *text)
{
    while (text->size > 0 && text->data[text->size - 1] == ' ')
        text->size--;
}

static inline bool drop_last(struct span *text, char wanted)
{
    bool is_there = text->size > 0 && text->data[text->size - 1] == wanted;
    text->size -= is_there;
    return is_there;
}

static inline bool take_last_id(struct span *text, int32_t *id)
{
    size_t end = text->size;
    while (text->size > 0 && is_digit(text->data[text->size - 1]))
        text->size--;
    return fields_take_id(&(struct span){text->data + text->size, end - text->size}, id);
}

/* A task's name may hold anything, so what stands before the CPU is read from its end. */
static inline bool parse_task(struct ftrace_line *line, struct span text)
{
    line->pid = 0;
    drop_last_spaces(&text);
    if (drop_last(&text, ')')) {
        if (!take_last_id(&text, &line->pid))
            while (drop_last(&text, '-'))
                line->pid = 0;
        drop_last_spaces(&text);
        if (!drop_last(&text, '('))
            return false;
        drop_last_spaces(&text);
    }
    bool ok = take_last_id(&text, &line->tid) && drop_last(&text, '-');
    line->task = text;
    return ok;
}

/* Takes "87695.647516:". */
static inline bool take_time(struct span *text, uint64_t *time)
{
    static const uint32_t ns_by_digits[] = {0,     100000000, 10000000, 1000000, 100000,
                                            10000, 1000,      100,      10,      1};
    struct span rest = *text;
    int32_t seconds, fraction;
    if (!fields_take_id(&rest, &seconds) || !span_take_prefix(&rest, "."))
        return false;
    size_t size = rest.size;
    if (!fields_take_id(&rest, &fraction) || size - rest.size > NS_DIGITS)
        return false;
    *time = (uint64_t)seconds * NS_PER_SECOND + (uint64_t)fraction * ns_by_digits[size - rest.size];
    *text = span_after(rest, 1);
    return span_starts_with(rest, ":");
}

/* `text` follows the '[' of the CPU. */
static inline bool parse_rest(struct ftrace_line *line, struct span text)
{
    int32_t cpu;
    if (!fields_take_id(&text, &cpu) || cpu >= MAX_CPUS || !span_take_prefix(&text, "]"))
        return false;
    line->cpu = (uint32_t)cpu;
    line->is_in_interrupt = false;
    skip_spaces(&text);
    if (!take_time(&text, &line->time)) {
        struct span flags;
        if (!fields_skip_past(&text, " ", &flags))
            return false;
        line->is_in_interrupt =
            flags.size > INTERRUPT_FLAG_AT && flags.data[INTERRUPT_FLAG_AT] != '.';
        skip_spaces(&text);
        if (!take_time(&text, &line->time))
            return false;
    }
    skip_spaces(&text);
    /* System calls and the function tracer's lines have no colon. */
    line->event = span_take_field(&text, ':');
    skip_spaces(&text);
    drop_last_spaces(&text);
    line->fields = text;
    return line->event.size > 0;
}

bool ftrace_line_parse(struct ftrace_line *line, struct span text)
{
    /* A name has at most 15 bytes, so few brackets can come before that of the CPU. */
    enum { MAX_BRACKETS = 16 };
    struct span rest = text;
    for (int tried = 0; tried < MAX_BRACKETS && fields_skip_past(&rest, "[", NULL); tried++)
        if (parse_task(line, span_first(text, text.size - rest.size - 1)) && parse_rest(line, rest))
            return true;
    return false;
}
