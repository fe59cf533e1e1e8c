/* An image in memory, and text drawn on it. */
#ifndef RENDER_PICTURE_RASTER_H
#define RENDER_PICTURE_RASTER_H

#include "render/picture/palette.h"

enum { RASTER_CHANNELS = 3 };

struct raster {
    uint8_t *pixels; /* red, green and blue, row by row */
    long width, height;
};

/* Half-open. */
struct area {
    long left, top, right, bottom;
};

/* Whatever lies outside the image is passed over. */
void raster_fill(const struct raster *raster, struct area area, colour fill);

/* The system's font of fixed width. NULL if there is none, or no FreeType in this build. */
struct font *font_open(unsigned size_pixels);
void font_close(struct font *font);

/* Draws valid UTF-8 from the left of `area`, and nothing outside it. False when memory runs out. */
bool raster_write(const struct raster *raster, struct font *font, struct area area, long baseline,
                  const char *text, colour ink);

#endif
