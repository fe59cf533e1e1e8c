/* Parts of our JSON output, as Jansson values. Each is NULL when memory runs out, which Jansson's
 * own functions pass on as a failure. */
#ifndef RENDER_JSON_H
#define RENDER_JSON_H

#include <jansson.h>

#include "render/render.h"

json_t *json_of_metric(const struct metric *metric);
/* The array of the profile's notes. */
json_t *json_of_notes(const struct profile *profile);
/* The array of all rows of a table that is small. */
json_t *json_of_rows(const struct table *table);

/* Writes the report, with the members of `extra`, which it releases, among its keys. */
bool render_json_with(const struct rendering *rendering, json_t *extra, struct error *error);

#endif
