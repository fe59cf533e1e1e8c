/* Parses and formats numbers with units. Parsing uses only integers, so that a time such as 1.1s is
 * an exact number of nanoseconds. */
#include "base/quantity.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/span.h"
#include "base/time_units.h"

#define DIGITS "0123456789"

static const struct time_unit {
    const char *name;
    uint64_t ns;
} time_units[] = {
    {"ns", 1},
    {"us", 1000},
    {"\xC2\xB5s", 1000},
    {"ms", 1000000},
    {"s", NS_PER_SECOND},
    {"m", 60 * NS_PER_SECOND},
    {"min", 60 * NS_PER_SECOND},
    {"h", 3600 * NS_PER_SECOND},
};

/* Turns a unit of time into UNIT_NS, and returns the factor. */
static uint64_t normalize_unit(const char **unit)
{
    for (size_t i = 0; i < COUNT_OF(time_units); i++) {
        if (strcmp(*unit, time_units[i].name) == 0) {
            *unit = UNIT_NS;
            return time_units[i].ns;
        }
    }
    return 1;
}

static bool is_word(const char *unit)
{
    return unit[strspn(unit, "abcdefghijklmnopqrstuvwxyz")] == '\0';
}

bool quantity_parse(struct quantity *quantity, const char *source, struct error *error)
{
    struct span whole = {source, strspn(source, DIGITS)};
    const char *after = source + whole.size + (source[whole.size] == '.');
    struct span fraction = {after, strspn(after, DIGITS)};
    const char *unit = after + fraction.size + strspn(after + fraction.size, " ");
    uint64_t factor = normalize_unit(&unit);
    uint64_t amount = 0;
    if (whole.size + fraction.size == 0 || !is_word(unit))
        return error_set(error, ERROR_USAGE,
                         "'%s' is not a number with a unit, such as 1.5s, 10ms or 900cycles",
                         source);
    if ((whole.size > 0 && !span_to_decimal(whole, &amount)) || amount >= INT64_MAX / factor)
        return error_set(error, ERROR_USAGE, "'%s' is too large", source);
    amount *= factor;
    for (size_t i = 0; i < fraction.size; i++) {
        factor /= 10;
        if (factor == 0 && fraction.data[i] != '0')
            return error_set(error, ERROR_USAGE, "'%s' is not a whole number%s%s", source,
                             *unit ? " of " : "", unit);
        amount += factor * (uint64_t)(fraction.data[i] - '0');
    }
    *quantity = (struct quantity){source, unit, amount};
    return true;
}

bool quantity_check_unit(const struct quantity *quantity, const char *unit, const char *what,
                         struct error *error)
{
    if (!quantity->source || !*quantity->unit || strcmp(quantity->unit, unit) == 0)
        return true;
    return error_set(error, ERROR_USAGE, "%s is '%s', but this input is measured in %s", what,
                     quantity->source, strcmp(unit, UNIT_NS) == 0 ? "time, such as 10ms" : unit);
}

struct formatted format_count(uint64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct formatted formatted = {""};
    char *out = formatted.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return formatted;
}

struct formatted format_duration(uint64_t ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = (double)ns;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        value /= 1000;
    int decimals = unit == 0 ? 0 : (value < 99.95) + (value < 9.995);
    struct formatted formatted;
    snprintf(formatted.text, sizeof formatted.text, "%.*f %s", decimals, value, units[unit]);
    return formatted;
}

struct formatted format_number(uint64_t amount, const char *unit)
{
    return strcmp(unit, UNIT_NS) == 0 ? format_duration(amount) : format_count(amount);
}

struct formatted format_amount(uint64_t amount, const char *unit)
{
    struct formatted formatted = format_number(amount, unit);
    size_t length = strlen(formatted.text);
    int is_singular = amount == 1 && span_ends_with(span_of(unit), "s");
    if (strcmp(unit, UNIT_NS) != 0)
        snprintf(formatted.text + length, sizeof formatted.text - length, " %.*s",
                 (int)strlen(unit) - is_singular, unit);
    return formatted;
}
