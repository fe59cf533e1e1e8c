/* Layout by Graphviz's `dot` program, which is found on PATH. */
#ifndef RENDER_PICTURE_GRAPHVIZ_H
#define RENDER_PICTURE_GRAPHVIZ_H

#include <stdio.h>

#include "base/error.h"

/* Starts as {0}. Its files have no names, so nothing is left behind however the process ends. */
struct graphviz {
    FILE *source; /* write the DOT text here */
    FILE *messages;
};

/* Close `graphviz` even after a failure. */
bool graphviz_open(struct graphviz *graphviz, struct error *error);
/* Draws the source in one of Graphviz's formats, such as "svg". */
bool graphviz_run(struct graphviz *graphviz, const char *format, FILE *stream, struct error *error);
void graphviz_close(struct graphviz *graphviz);

#endif
