/* R8 moves code that several methods have in common into an outline, which they then call. */
#ifndef SYMBOLS_JAVA_OUTLINES_H
#define SYMBOLS_JAVA_OUTLINES_H

#include "symbols/java/retrace.h"

/* Gives the cost of outlines back to their callers, at the line that the code was taken from.
 * It works on names and lines that are still obfuscated. */
void fold_outlines(struct retracer *retracer);

#endif
