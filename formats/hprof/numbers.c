/* Parses whole numbers in the digits of many scripts, and percentages with a point or a comma. A
 * table of each script's zero is enough, since Unicode keeps the ten digits together. */
#include "formats/hprof/numbers.h"

#include "base/attributes.h"

/* The zero of each other script that some locale counts in. Its nine other digits follow it. */
static const char *const zeros[] = {
    "\u0660", "\u06F0", "\u07C0", "\u0966", "\u09E6", "\u0A66", "\u0AE6",
    "\u0B66", "\u0BE6", "\u0C66", "\u0CE6", "\u0D66", "\u0E50", "\u0ED0",
    "\u0F20", "\u1040", "\u17E0", "\u1C50", "\uABF0", "\uFF10", "\U0001E950",
};

/* Returns the digit's size in bytes, or 0. The ten digits of a script differ only in their last
 * byte. */
static NOINLINE size_t read_foreign_digit(struct span text, unsigned *digit)
{
    for (size_t i = 0; i < COUNT_OF(zeros); i++) {
        size_t last = strlen(zeros[i]) - 1;
        if (text.size <= last || memcmp(text.data, zeros[i], last) != 0)
            continue;
        *digit = (unsigned char)(text.data[last] - zeros[i][last]);
        if (*digit <= 9)
            return last + 1;
    }
    return 0;
}

bool take_local_number(struct span *rest, uint64_t *value)
{
    uint64_t number = 0;
    size_t taken = 0;
    for (size_t size; taken < rest->size; taken += size) {
        unsigned digit = (unsigned char)rest->data[taken] - (unsigned)'0';
        size = digit <= 9;
        if (UNLIKELY((unsigned char)rest->data[taken] >= 0x80))
            size = read_foreign_digit(span_after(*rest, taken), &digit);
        if (size == 0)
            break;
        if (__builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, digit, &number))
            return false;
    }
    *rest = span_after(*rest, taken);
    *value = number;
    return taken > 0;
}

bool parse_percentage(struct span word, uint64_t *hundredths)
{
    uint64_t whole, fraction;
    if (!take_local_number(&word, &whole) || whole > 100 ||
        !(span_take_prefix(&word, ".") || span_take_prefix(&word, ",")) ||
        word.size != strlen("00%") || !span_to_decimal(span_first(word, 2), &fraction))
        return false;
    *hundredths = whole * 100 + fraction;
    return true;
}
