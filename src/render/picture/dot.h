/* A call graph in Graphviz's DOT language. */
#ifndef RENDER_PICTURE_DOT_H
#define RENDER_PICTURE_DOT_H

#include <stdio.h>

#include "aggregate/call_graph.h"

bool render_dot(const struct picture_data *picture_data, const struct graph_options *options,
                const char *title, FILE *stream, struct error *error);

#endif
