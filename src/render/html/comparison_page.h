/* The result of `diff` or `check` as one HTML page that works offline: verdicts and a flame graph.
 */
#ifndef RENDER_HTML_COMPARISON_PAGE_H
#define RENDER_HTML_COMPARISON_PAGE_H

#include "aggregate/overlay.h"
#include "render/render.h"

bool render_comparison_page(const struct rendering *verdicts,
                            const struct picture_data *picture_data, const char *title,
                            struct error *error);

#endif
