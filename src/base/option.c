/* Parses an option's value by the type in its spec, and stores it at the spec's offset in the
 * struct of values. */
#include "base/option.h"

#include "base/array.h"
#include "base/pattern.h"
#include "base/quantity.h"
#include "base/span.h"

static bool set_choice(int *field, const char *choices, const char *value, struct error *error)
{
    struct span rest = span_of(choices);
    for (int choice = 0; rest.size > 0; choice++) {
        if (span_is(span_take_field(&rest, '|'), value)) {
            *field = choice;
            return true;
        }
    }
    return error_set(error, ERROR_USAGE, "'%s' is not one of %s", value, choices);
}

static bool set_percent(double *field, const char *value, struct error *error)
{
    char *end;
    *field = strtod(value, &end);
    bool is_valid =
        end != value && (!*end || strcmp(end, "%") == 0) && *field >= 0 && *field <= 100;
    return is_valid || error_set(error, ERROR_USAGE, "'%s' is not a percentage", value);
}

bool option_set(const struct option_spec *spec, void *values, const char *value,
                struct error *error)
{
    void *field = (char *)values + spec->offset;
    switch (spec->type) {
    case OPTION_FLAG:
        *(bool *)field = true;
        return true;
    case OPTION_TEXT:
        *(const char **)field = value;
        return true;
    case OPTION_INPUTS:
    case OPTION_LIST:
        return ARRAY_PUSH((string_list *)field, value) || error_no_memory(error);
    case OPTION_COUNT:
        return span_to_decimal(span_of(value), field) ||
               error_set(error, ERROR_USAGE, "'%s' is not a whole number", value);
    case OPTION_PERCENT:
        return set_percent(field, value, error);
    case OPTION_CHOICE:
        return set_choice(field, spec->value, value, error);
    case OPTION_QUANTITY:
        return quantity_parse(field, value, error);
    default:
        ((struct pattern *)field)->failure = error;
        return pattern_add(field, value, error);
    }
}
