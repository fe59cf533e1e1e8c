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

/* Opens the object. Free it whatever happens. */
void script_data_begin(struct script_data *data, const struct profile *profile);
/* Adds `metrics`, `kinds`, and `functions` for those that were referred to, and closes the object.
 * False if memory has run out. */
bool script_data_finish(struct script_data *data);
void script_data_free(struct script_data *data);

/* Has the function described in `functions`, for data that refers to it in some other way. */
void script_data_name_function(struct script_data *data, function_id function);
/* How much that description adds. */
size_t script_data_function_bytes(const struct profile *profile, function_id function);

/* Each of these appends a value, after a comma unless it comes first or follows a key. */
void script_data_add_number(struct script_data *data, uint64_t number);
/* As printable text, without its end if it is very long. */
void script_data_add_text(struct script_data *data, const char *string);
/* Its key in `functions`. */
void script_data_add_function(struct script_data *data, function_id function);
/* `boxes` has, for each box in turn, its depth, its function and its weights. */
void script_data_add_flame(struct script_data *data, const struct flame *flame);
/* The beginning of an array or an object. */
void script_data_open(struct script_data *data, const char *opening);

#endif
