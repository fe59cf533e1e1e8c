/* Numbers with units, as people type and read them. */
#ifndef BASE_QUANTITY_H
#define BASE_QUANTITY_H

#include <stdint.h>

#include "base/error.h"

#define UNIT_NS "ns"
#define UNIT_CYCLES "cycles"
#define UNIT_INSTRUCTIONS "instructions"
#define UNIT_SAMPLES "samples"

/* It starts as {0}, which means none was given. */
struct quantity {
    const char *source; /* as typed; borrowed */
    const char *unit;   /* UNIT_NS for any time, another word as typed, or "" for a bare number */
    uint64_t amount;
};

/* Reads "1.5s", "10 ms", "900cycles" or "750000". A bad one is an ERROR_USAGE. */
bool quantity_parse(struct quantity *quantity, const char *source, struct error *error);

/* Checks that the quantity is in `unit`, or bare. `what` names it in the ERROR_USAGE. */
bool quantity_check_unit(const struct quantity *quantity, const char *unit, const char *what,
                         struct error *error);

/* 0 if `whole` is 0. */
static inline double percent_of(uint64_t part, uint64_t whole)
{
    return whole > 0 ? 100 * (double)part / (double)whole : 0;
}

/* Returned by value, for use as a printf argument: format_count(n).text */
struct formatted {
    char text[64];
};

/* 1,486,070 */
struct formatted format_count(uint64_t count);
/* 12.3 ms */
struct formatted format_duration(uint64_t ns);
/* A duration for UNIT_NS, and else a count with no unit: for columns. */
struct formatted format_number(uint64_t amount, const char *unit);
/* Like format_number(), but a count is followed by its unit: for sentences. */
struct formatted format_amount(uint64_t amount, const char *unit);

#endif
