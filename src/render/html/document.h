/* What every page shares: its frame, and the markup of text, notes and tables.
 * Whatever is added to a page has a limit, so that the whole stays under 5 MB. */
#ifndef RENDER_HTML_DOCUMENT_H
#define RENDER_HTML_DOCUMENT_H

#include <stdio.h>

#include "render/web/assets.h"
#include "render/web/script_data.h"
#include "views/table.h"

enum {
    DOCUMENT_MAX_DATA_BYTES = 4400 * 1000,
    DOCUMENT_MAX_HEADER_BYTES = 400 * 1000,
};

/* Starts as {.bundle = ...}. The texts are markup, and record any failure. */
struct document {
    enum bundle_id bundle;
    struct text title, header, body;
    struct script_data data;
};

bool document_write(const struct document *document, FILE *stream, struct error *error);
void document_free(struct document *document);

/* Appends `content` as text between two pieces of markup, without its end if it is very long. */
void html_add_text(struct text *out, const char *opening, const char *content, const char *closing);
/* Appends the profile's notes as a list, losses first. */
void html_add_notes(struct text *out, const struct profile *profile);

#endif
