/* The JSON object that the scripts of a picture or a page read. It has no "<", ">" or "&", so it
 * can stand in a <script> element of either. Its long arrays of numbers are written directly,
 * since a tree of values would cost more than reading the recording did. */
#ifndef RENDER_WEB_SCRIPT_DATA_H
#define RENDER_WEB_SCRIPT_DATA_H

#include "aggregate/flame.h"
#include "base/text.h"

struct script_data {
    const struct profile *profile;
    struct text text; /* append members, with commas between them; it records any failure */
    bool *is_named;   /* by function */
};

/* Opens the object. Free `data` even after a failure. */
void script_data_begin(struct script_data *data, const struct profile *profile);
/* Adds `metrics`, `kinds`, and `functions` for those that were referred to, and closes the object.
 * False if memory has run out. */
bool script_data_finish(struct script_data *data);
void script_data_free(struct script_data *data);

/* Lists the function in `functions`, for data that refers to it without
 * script_data_add_function(). */
void script_data_name_function(struct script_data *data, function_id function);
/* How many bytes the function's entry in `functions` takes. */
size_t script_data_function_bytes(const struct profile *profile, function_id function);

/* Each of these appends a value, after a comma unless it comes first or follows a key. */
void script_data_add_number(struct script_data *data, uint64_t number);
/* Appends printable text, cut short if it is very long. */
void script_data_add_text(struct script_data *data, const char *string);
/* Appends the function's key in `functions`. */
void script_data_add_function(struct script_data *data, function_id function);
/* `boxes` has, for each box in turn, its depth, its function and its weights. */
void script_data_add_flame(struct script_data *data, const struct flame *flame);
/* Begins an array or an object. */
void script_data_open(struct script_data *data, const char *opening);

#endif
