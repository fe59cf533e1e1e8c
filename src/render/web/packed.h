/* Long lists of numbers in little room: varints, deflated, in base64. web/packed.js reads them. */
#ifndef RENDER_WEB_PACKED_H
#define RENDER_WEB_PACKED_H

#include "base/text.h"

void varints_add(struct text *varints, const uint64_t *numbers, size_t count);
/* Appends the list as a JSON string. A failure of `varints` passes to `json`. */
void add_packed(struct text *json, const struct text *varints);

#endif
