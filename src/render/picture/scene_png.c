/* Draws a flame graph's scene as a PNG file. */
#include <errno.h>
#include <math.h>
#include <png.h>

#include "render/picture/raster.h"
#include "render/picture/scene_files.h"

#ifdef HAVE_FREETYPE
#define WHY_NO_FONT "fontconfig finds no font"
#define HOW_TO_GET_FONT "Install one, such as DejaVu Sans Mono"
#else
#define WHY_NO_FONT "this tracemill was built without FreeType"
#define HOW_TO_GET_FONT "Build it with FreeType and fontconfig"
#endif

/* A narrower box cannot spare a pixel to set it off from its neighbour. */
enum { LEAST_WIDTH_WITH_GAP = 3 };

/* False when memory runs out. */
static bool draw_shape(const struct raster *raster, struct font *font,
                       const struct scene_shape *shape)
{
    struct area area = {lround(shape->x), shape->y, lround(shape->x + shape->width),
                        shape->y + SCENE_ROW_HEIGHT - 1};
    area.right -= area.right - area.left >= LEAST_WIDTH_WITH_GAP;
    raster_fill(raster, area, shape->fill);
    area.left += SCENE_TEXT_INSET;
    area.right = shape->width > 0 ? area.right : raster->width;
    return !font ||
           raster_write(raster, font, area, shape->y + SCENE_BASELINE, shape->text, shape->ink);
}

static void draw_scene(const struct raster *raster, const struct scene *scene)
{
    struct font *font = font_open(SCENE_FONT_SIZE);
    if (!font)
        profile_note(scene->picture_data->profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "no-font",
                                   .advice = HOW_TO_GET_FONT ", or write SVG."},
                     "The picture has no text, because " WHY_NO_FONT ".");
    raster_fill(raster, (struct area){0, 0, raster->width, raster->height}, COLOUR_PAPER);
    for (size_t i = 0; i < scene->shapes.count; i++)
        profile_check(scene->picture_data->profile,
                      draw_shape(raster, font, &scene->shapes.items[i]));
    font_close(font);
}

bool render_scene_png(const struct scene *scene, FILE *stream, struct error *error)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = scene->options->width,
                       .height = scene->height,
                       .format = PNG_FORMAT_RGB};
    struct raster raster = {calloc((size_t)image.width * image.height, RASTER_CHANNELS),
                            image.width, image.height};
    if (!raster.pixels)
        return error_no_memory(error);
    draw_scene(&raster, scene);
    bool ok = png_image_write_to_stdio(&image, stream, 0, raster.pixels, 0, NULL) ||
              error_set(error, ERROR_OUTPUT, "cannot write the picture: %s",
                        ferror(stream) ? strerror(errno) : image.message);
    free(raster.pixels);
    return ok && error_forward(error, &scene->picture_data->profile->failure);
}
