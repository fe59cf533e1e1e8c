/* tracemill flame: draws a flame graph. */
#include "cli/picture.h"
#include "cli/subcommands.h"
#include "render/picture/scene_files.h"

#define FORMATS "svg|png"
enum { AS_SVG, AS_PNG };

struct flame_request {
    struct picture_options picture;
    bool is_inverted;
    uint64_t width, max_depth;
};

#define FIELD(name) offsetof(struct flame_request, name)

static const struct option_spec specs[] = {
    {"format", 0, OPTION_CHOICE, FIELD(picture.format), FORMATS,
     "by default FILE's extension decides, else svg"},
    {"inverted", 0, OPTION_FLAG, FIELD(is_inverted), NULL,
     "start from the functions that ran, not the roots"},
    {"by-thread", 0, OPTION_FLAG, FIELD(picture.by_thread), NULL,
     "start each stack with its process and thread"},
    {"width", 0, OPTION_COUNT, FIELD(width), "PIXELS", "the width of the picture (1200)"},
    {"max-depth", 0, OPTION_COUNT, FIELD(max_depth), "FRAMES", "cut stacks here (256)"},
    {0},
};

static bool check_range(const char *option, uint64_t value, unsigned least, unsigned most,
                        struct error *error)
{
    return (value >= least && value <= most) ||
           error_set(error, ERROR_USAGE, "%s must be from %u to %u", option, least, most);
}

static bool check(const struct picture_options *options, struct error *error)
{
    const struct flame_request *request = (const struct flame_request *)options;
    return check_range("--width", request->width, SCENE_LEAST_WIDTH, SCENE_MOST_WIDTH, error) &&
           check_range("--max-depth", request->max_depth, 1, SCENE_MOST_DEPTH, error);
}

static bool draw(const struct picture_options *options, const struct picture_data *picture_data,
                 FILE *stream, struct error *error)
{
    const struct flame_request *request = (const struct flame_request *)options;
    bool is_svg = options->format == AS_SVG;
    const struct scene_options layout = {.title = options->title,
                                         .width = (uint32_t)request->width,
                                         .max_depth = (uint32_t)request->max_depth,
                                         .is_inverted = request->is_inverted,
                                         .is_zoomable = is_svg};
    struct scene scene;
    bool ok = (scene_build(&scene, picture_data, &layout) || error_no_memory(error)) &&
              (is_svg ? render_scene_svg : render_scene_png)(&scene, stream, error);
    scene_free(&scene);
    return ok;
}

int command_flame(int argc, char **argv)
{
    struct flame_request request = {.width = 1200, .max_depth = FLAME_USUAL_DEPTH};
    const struct picture_command command = {
        .program = "tracemill flame",
        .file_name = "flame",
        .about = "Draws a flame graph: each box is a function, as wide as its cost, and stands on\n"
                 "its caller. In a browser, the SVG can be zoomed and searched.",
        .formats = FORMATS,
        .specs = specs,
        .options = &request.picture,
        .check = check,
        .draw = draw,
    };
    return run_picture_command(&command, argc, argv);
}
