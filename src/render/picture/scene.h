/* A flame graph laid out as rectangles and lines of text, which SVG and PNG draw alike. */
#ifndef RENDER_PICTURE_SCENE_H
#define RENDER_PICTURE_SCENE_H

#include "aggregate/flame.h"
#include "aggregate/overlay.h"
#include "base/text.h"
#include "render/picture/palette.h"

/* In pixels. All text is in a font of fixed width. web/flame.js and web/labels.js must use the same
 * values. */
enum {
    SCENE_MARGIN = 10,
    SCENE_ROW_HEIGHT = 17,
    SCENE_BASELINE = 12, /* from the top of a row */
    SCENE_TEXT_INSET = 3,
    SCENE_FONT_SIZE = 12,
    SCENE_LEAST_WIDTH = 600,
    SCENE_MOST_WIDTH = 10000,
    SCENE_MOST_DEPTH = 2000,
};

struct scene_options {
    const char *title;
    uint32_t width, max_depth;
    size_t max_boxes; /* 0 for FLAME_USUAL_BOXES */
    bool is_inverted;
    bool is_zoomable; /* the flame keeps boxes that are too narrow for the scene */
};

/* A shape is one row high, less a pixel. Its text, which is printable, lies inside it. */
struct scene_shape {
    double x, width; /* a width of 0 draws only the text */
    uint32_t y;
    colour fill, ink;
    const char *text;
    size_t box; /* its index in the flame */
};

struct swatch {
    const char *name;
    colour fill;
};

/* Starts as {0}. */
struct scene {
    const struct picture_data *picture_data;
    const struct scene_options *options;
    struct flame flame;
    uint32_t height;
    struct swatch legend[FUNCTION_KIND_COUNT];
    size_t swatch_count;
    uint32_t flame_top;
    uint32_t rows, cut_rows;
    ARRAY(struct scene_shape) shapes; /* the heading, and from `first_box` on the boxes */
    size_t first_box;

    struct interner strings;
    struct text text;
};

/* False when memory runs out. Free the scene either way. */
bool scene_build(struct scene *scene, const struct picture_data *picture_data,
                 const struct scene_options *options);
void scene_free(struct scene *scene);

/* Appends lines that say what is measured, how to read it, and what the flame leaves out. */
void scene_append_caption(const struct scene *scene, struct text *text);
colour scene_box_colour(const struct scene *scene, size_t box);

#endif
