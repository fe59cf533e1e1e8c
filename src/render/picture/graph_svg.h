/* Makes Graphviz's SVG fit the window, follow dark mode, zoom and search. */
#ifndef RENDER_PICTURE_GRAPH_SVG_H
#define RENDER_PICTURE_GRAPH_SVG_H

#include "base/text.h"

/* Rewrites the SVG in place. A failure is recorded in `picture`. */
void graph_svg_add_script(struct text *picture);

#endif
