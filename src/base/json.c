/* Converts values to what Jansson can hold: invalid UTF-8 is escaped, and counts are capped at the
 * largest signed integer. */
#include "base/json.h"

#include "base/escape.h"

json_t *json_of_text(const char *string)
{
    struct text valid = {0};
    escape_utf8(&valid, string);
    json_t *value = valid.failed ? NULL : json_stringn_nocheck(text_string(&valid), valid.size);
    text_free(&valid);
    return value;
}

json_t *json_of_count(uint64_t count)
{
    return json_integer((json_int_t)MIN_OF(count, (uint64_t)INT64_MAX));
}
