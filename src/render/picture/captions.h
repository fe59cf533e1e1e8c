/* What pictures and pages say about a profile. All of it is printable text. */
#ifndef RENDER_PICTURE_CAPTIONS_H
#define RENDER_PICTURE_CAPTIONS_H

#include "aggregate/overlay.h"
#include "base/text.h"

/* Names are cut to this length, even in tooltips. */
enum { LONGEST_NAME_CHARACTERS = 500 };

/* Appends the function's name with no parameters, and shorter still if it is long. */
void append_brief_name(struct text *out, const struct function *function);
/* Appends the function's name without parameters, template arguments or return type. */
void append_bare_name(struct text *out, const struct function *function);
/* Appends as much of the function's name as fits. The last part to go is the start of the method's
 * own name. */
void append_label(struct text *out, const struct function *function, size_t max_columns);
/* Appends the function's name, its signature, whether it is inlined, and its module. */
void append_function_in_full(struct text *out, const struct profile *profile, function_id id);

/* Appends "1,200 samples (12.5%)". */
void append_cost(struct text *out, const struct picture_data *picture_data, uint64_t weight,
                 uint64_t total);
/* Appends "100 → 130 samples (+30.0%)". */
void append_change(struct text *out, const struct picture_data *picture_data, uint64_t base,
                   uint64_t new);

/* Appends lines that say what is measured, how much of it there is, and what was lost. */
void append_caption(struct text *out, const struct picture_data *picture_data);

#endif
