/* Our strings and numbers as Jansson values. Each is NULL when memory runs out. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include <jansson.h>
#include <stdint.h>

/* Bytes that are not valid UTF-8 become \xNN. */
json_t *json_of_text(const char *string);
json_t *json_of_count(uint64_t count);

#endif
