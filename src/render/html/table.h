/* A table as a section of a page, with the words and numbers that the text format has. */
#ifndef RENDER_HTML_TABLE_H
#define RENDER_HTML_TABLE_H

#include "base/text.h"
#include "render/render.h"

/* Appends as many of the rendering's rows as fit in about `max_bytes`, and says what is left out.
 * The rendering's stream is not used. */
bool html_add_table(struct text *out, const struct rendering *rendering, size_t max_bytes,
                    struct error *error);

#endif
