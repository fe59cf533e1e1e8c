#include "formats/hprof/numbers.h"

#include "base/attributes.h"

/* The zero of each other script that some locale counts in. Nine more digits follow it in Unicode.
 */
static const char *const zeros[] = {
    "\u0660", "\u06F0", "\u07C0", "\u0966", "\u09E6", "\u0A66", "\u0AE6",
    "\u0B66", "\u0BE6", "\u0C66", "\u0CE6", "\u0D66", "\u0E50", "\u0ED0",
    "\u0F20", "\u1040", "\u17E0", "\u1C50", "\uABF0", "\uFF10", "\U0001E950",
};

/* The ten digits of a script differ only in their last byte. */
static NOINLINE bool take_foreign_digit(struct span *rest, unsigned *digit)
{
    for (size_t i = 0; i < COUNT_OF(zeros); i++) {
        size_t last = strlen(zeros[i]) - 1;
        if (rest->size <= last || memcmp(rest->data, zeros[i], last) != 0)
            continue;
        *digit = (unsigned char)(rest->data[last] - zeros[i][last]);
        if (*digit <= 9) {
            *rest = span_after(*rest, last + 1);
            return true;
        }
    }
    return false;
}

static inline bool take_digit(struct span *rest, unsigned *digit)
{
    unsigned char first = rest->size > 0 ? (unsigned char)rest->data[0] : '\0';
    if (UNLIKELY(first >= 0x80))
        return take_foreign_digit(rest, digit);
    *digit = (unsigned)first - '0';
    *rest = span_after(*rest, *digit <= 9);
    return *digit <= 9;
}

bool take_local_number(struct span *rest, uint64_t *value)
{
    size_t size = rest->size;
    *value = 0;
    for (unsigned digit; take_digit(rest, &digit); *value = *value * 10 + digit)
        if (*value > (UINT64_MAX - digit) / 10)
            return false;
    return rest->size < size;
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
