/* The colours of pictures, as 0xRRGGBB. Dark text can be read on every fill. */
#ifndef RENDER_PICTURE_PALETTE_H
#define RENDER_PICTURE_PALETTE_H

#include "model/names.h"

typedef uint32_t colour;

enum {
    COLOUR_PAPER = 0xFFFFFF,
    COLOUR_INK = 0x1B1F24,
    COLOUR_FAINT_INK = 0x57606A,
    COLOUR_NEUTRAL = 0xE6E6E6,
    COLOUR_BAD = 0xF4837B, /* a loss, or a janky frame */
    FUNCTION_KIND_COUNT = FUNCTION_MARKER + 1,
};

/* For a legend. */
const char *kind_name(enum function_kind kind);
colour kind_colour(enum function_kind kind);

/* The colour of the function's kind, in a shade that depends on its name, so that neighbours
 * differ. */
colour function_colour(const struct function *function);

/* Blue at -1, grey at 0 and red at 1. */
colour change_colour(double change);
/* Grey at 0 and orange at 1. */
colour heat_colour(double share);
/* For lines that go with a fill. */
colour darker_colour(colour fill);

#endif
