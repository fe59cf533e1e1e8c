/* Splits a line of folded stacks into its frames and its count. */
#include "formats/folded/syntax.h"

#include <ctype.h>

#include "model/profile.h"
#include "symbols/java/spelling.h"

/* How far from a ';' the brackets around it are looked for. */
enum { MOST_BRACKETED_BYTES = 1024 };

bool folded_is_remark(struct span line)
{
    return line.size == 0 || span_is(line, "#") || span_starts_with(line, "# ");
}

static bool parse_count(struct span word, struct stack_line *parsed)
{
    if (!span_to_decimal(span_take_field(&word, '.'), &parsed->count) ||
        parsed->count > LIMIT_WEIGHT)
        return false;
    parsed->billionths = 0;
    uint32_t place = BILLION;
    for (size_t i = 0; i < word.size; i++) {
        if (!isdigit((unsigned char)word.data[i]))
            return false;
        place /= 10;
        parsed->billionths += place * (uint32_t)(word.data[i] - '0');
    }
    return true;
}

bool folded_parse_line(struct span line, struct stack_line *parsed)
{
    size_t start = line.size;
    while (start > 0 && line.data[start - 1] != ' ' && line.data[start - 1] != '\t')
        start--;
    parsed->stack = span_trim(span_first(line, start));
    return parsed->stack.size > 0 && parse_count(span_after(line, start), parsed) &&
           !memchr(line.data, '\0', line.size) && !memchr(line.data, '\r', line.size);
}

/* Whether the ';' between the two is that of a Rust array, such as [u8; 2]. */
static bool is_in_array(struct span before, struct span after)
{
    if (!span_starts_with(after, " "))
        return false;
    after = span_first(after, MOST_BRACKETED_BYTES);
    if (span_find(span_take_field(&after, ';'), "]") == SPAN_ABSENT)
        return false;
    int depth = 0;
    for (size_t i = 1; depth <= 0 && i <= MIN_OF(before.size, (size_t)MOST_BRACKETED_BYTES); i++)
        depth += (before.data[before.size - i] == '[') - (before.data[before.size - i] == ']');
    return depth > 0;
}

/* Whether the ';' at `at` ends a Java class, as in Ljava/io/File;::length or add(LItem;)V. */
static bool ends_class(struct span stack, size_t at)
{
    if (stack.data[0] == 'L' && span_starts_with(span_after(stack, at), ";::"))
        return true;
    if (at == 0 || at > MOST_BRACKETED_BYTES || stack.data[at - 1] == ')')
        return false;
    const char *opening = memchr(stack.data, '(', at);
    if (!opening)
        return false;
    size_t start = (size_t)(opening - stack.data);
    struct span rest = span_first(span_after(stack, start), MOST_BRACKETED_BYTES);
    return start + descriptor_size(rest) > at + 1;
}

struct span folded_take_frame(struct span *stack)
{
    struct span whole = *stack;
    size_t size = span_take_field(stack, ';').size;
    while (stack->size > 0 &&
           (is_in_array(span_first(whole, size), *stack) || ends_class(whole, size)))
        size += 1 + span_take_field(stack, ';').size;
    return span_first(whole, size);
}
