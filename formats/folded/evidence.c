/* Weighs the first lines of a text for signs of stacks, and for signs of logs and prose. */
#include "formats/folded/evidence.h"

#include <ctype.h>
#include <strings.h>

#include "base/lines.h"
#include "formats/folded/syntax.h"
#include "formats/format.h"
#include "symbols/java/jit_frames.h"

/* Counts of the kinds of line. A good line is text and a count. */
struct census {
    size_t good, bad;
    size_t joined, messages, symbols, words, numbered, tabbed;
};

static bool has(struct span text, const char *part)
{
    return span_find(text, part) != SPAN_ABSENT;
}

static size_t count_leading(struct span text, const char *set)
{
    size_t size = 0;
    while (size < text.size && text.data[size] && strchr(set, text.data[size]))
        size++;
    return size;
}

/* Prose has a space after its semicolons. */
static bool is_joined(struct span stack)
{
    while (stack.size > 0)
        if (folded_take_frame(&stack).size > 0 && stack.size > 0 && stack.data[0] != ' ')
            return true;
    return false;
}

/* A line of a log starts with a date or a time, or has a terminal's colors. A color that comes
 * after joined frames is only part of a name. */
static bool is_logged(struct span line)
{
    size_t escape = span_find(line, "\033[");
    struct span code = span_after(line, is_joined(span_first(line, escape)) ? line.size : escape);
    span_take_prefix(&code, "\033[");
    span_take_prefix(&line, "[");
    struct span stamp = span_first(line, count_leading(line, "0123456789-/:.,TZ "));
    size_t colon = span_find(stamp, ":");
    return span_starts_with(span_after(code, count_leading(code, "0123456789;")), "m") ||
           (colon != SPAN_ABSENT && colon > 0 && has(span_after(stamp, colon + 1), ":"));
}

/* Whether the line reads like a message, such as "adb: error" or "size = ". */
static bool is_message(struct span stack)
{
    struct span frame = folded_take_frame(&stack);
    struct span word = span_take_word(&frame);
    return span_ends_with(word, ":") || span_ends_with(word, "=") ||
           span_starts_with(span_trim(frame), "=") || span_starts_with(span_trim(frame), ":");
}

/* Whether the name looks like a symbol, such as "shop::add(int, int)", "Cart.add", "_ZN4shop3addEv"
 * or "libshop.so+0x1a2c". */
static bool is_symbol(struct span name)
{
    struct span head = span_first(name, MIN_OF(span_find(name, "("), span_find(name, "<")));
    if (head.size == 0 || has(head, " ") || has(head, "="))
        return false;
    if (has(head, "::") || has(head, "+0x") || has(head, "_[") || span_starts_with(head, "_Z"))
        return true;
    if (head.size < name.size)
        return span_ends_with(name, ")") && !span_ends_with(name, "(s)");
    size_t dot = span_find_last(head, '.');
    struct span owner = span_first(head, dot);
    size_t inner_dot = span_find_last(owner, '.');
    return inner_dot != SPAN_ABSENT && inner_dot + 1 < owner.size &&
           isupper((unsigned char)owner.data[inner_dot + 1]);
}

/* In a file that a build or a script leaves behind, these words are likelier to be labels than
 * functions. */
static bool is_label(struct span word)
{
    static const char *const labels[] = {
        "version", "versioncode", "build", "revision", "release", "commit", "pid",   "port",
        "exit",    "status",      "error", "errors",   "failed",  "passed", "total", "count",
        "size",    "sdk",         "api",   "android",  "killed",  "tests",  "seed",  "iterations"};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (strlen(labels[i]) == word.size && strncasecmp(labels[i], word.data, word.size) == 0)
            return true;
    return false;
}

static bool is_word(struct span name)
{
    enum { SHORTEST_CHECKSUM = 16 };
    size_t hex_size = count_leading(name, "0123456789abcdefABCDEF");
    return !has(name, " ") && !has(name, "=") && !has(name, ",") && !is_label(name) &&
           count_leading(name, "0123456789.-:") < name.size && hex_size < SHORTEST_CHECKSUM;
}

/* Whether the name contains a symbol, as in "void draw(int)", "Choreographer#doFrame 7" or "JS:*fib
 * main.js:3". */
static bool holds_symbol(struct span name)
{
    for (size_t i = 1; i + 1 < name.size; i++)
        if (strchr("(<#", name.data[i]) && isalnum((unsigned char)name.data[i - 1]) &&
            name.data[i + 1] != ' ' && !span_starts_with(span_after(name, i), "(s)") &&
            !isdigit((unsigned char)name.data[i + 1]))
            return true;
    return has(name, "::") || find_v8_tier_sign(name) != SPAN_ABSENT;
}

static void count_line(struct census *census, struct span line)
{
    struct stack_line parsed, inner;
    if (!folded_parse_line(line, &parsed) || is_logged(line)) {
        census->bad++;
        return;
    }
    census->good++;
    census->numbered += folded_parse_line(parsed.stack, &inner);
    census->tabbed += has(line, "\t");
    if (is_message(parsed.stack))
        census->messages++;
    else if (is_joined(parsed.stack))
        census->joined++;
    else if (is_symbol(parsed.stack))
        census->symbols++;
    else
        census->words +=
            parsed.billionths == 0 && (is_word(parsed.stack) || holds_symbol(parsed.stack));
}

static struct census take_census(struct span head, bool is_whole)
{
    struct census census = {0};
    for (head = lines_skip_preface(head); head.size > 0;) {
        bool has_end = has(head, "\n");
        struct span line = span_take_field(&head, '\n');
        line = span_trim(span_take_field(&line, '\r'));
        if (folded_is_remark(line))
            continue;
        /* The last line may be cut off. It counts against the others only if it stands alone. */
        struct stack_line parsed;
        if (has_end || (is_whole && (census.good == 0 || folded_parse_line(line, &parsed)))) {
            count_line(&census, line);
        } else if (census.good == 0 && is_joined(line) && !is_logged(line)) {
            census.good++;
            census.joined++;
        }
    }
    return census;
}

enum folded_evidence folded_weigh(struct span head)
{
    if (head.size == 0 || memchr(head.data, '\0', head.size))
        return FOLDED_NO;
    bool is_whole = head.size < PROBE_BYTES;
    struct span rest = lines_skip_preface(head);
    if (span_is(span_trim(span_take_field(&rest, '\n')), FOLDED_HEADING))
        return FOLDED_STACKS;
    struct census lines = take_census(head, is_whole);
    if (lines.joined > 0 && lines.joined >= lines.bad)
        return lines.numbered == lines.good ? FOLDED_TWO_COUNTS : FOLDED_STACKS;
    if (lines.good <= lines.bad || lines.bad > 1 || lines.tabbed > 0 ||
        2 * lines.messages >= lines.good)
        return FOLDED_NO;
    if (lines.bad == 0 && 2 * lines.symbols > lines.good)
        return FOLDED_STACKS;
    size_t names = lines.symbols + lines.words;
    return lines.bad == 0 && (2 * names > lines.good || !is_whole) ? FOLDED_WORDS : FOLDED_PHRASES;
}

bool folded_is_evident(struct span head, const char *path, bool is_chosen)
{
    struct span name = span_of(path);
    name.size -= span_ends_with(name, ".gz") ? strlen(".gz") : 0;
    if (span_ends_with(name, ".folded") || span_ends_with(name, ".collapsed"))
        return folded_weigh(head) >= FOLDED_PHRASES;
    return folded_weigh(head) >= (is_chosen ? FOLDED_WORDS : FOLDED_TWO_COUNTS);
}
