/* Lays out a flame graph in pixels: the title, the caption and the legend, and then a row of boxes
 * for each depth. The deepest rows are cut off if they hold only narrow boxes. */
#include "render/picture/scene.h"

#include "base/text_width.h"
#include "render/picture/captions.h"
#include "render/short_name.h"

#define COLUMN_WIDTH 7.25
#define LEAST_BOX_WIDTH 1.0
#define NARROW_BOX_WIDTH 40.0 /* too narrow for a label that says much */
#define LEAST_ZOOMABLE_SHARE 1e-5

enum { LEAST_LABEL_COLUMNS = 4, NARROW_ROWS = 4, LEAST_CUT_ROWS = 24 };

static double inner_width(const struct scene *scene)
{
    return scene->options->width - 2.0 * SCENE_MARGIN;
}

static size_t columns_in(double width)
{
    return (size_t)(MAX_OF(width - SCENE_TEXT_INSET - 2, 0) / COLUMN_WIDTH);
}

/* Running out of memory is recorded in scene->text. */
static void add_shape(struct scene *scene, struct scene_shape shape, struct span text)
{
    uint32_t number = interner_add(&scene->strings, text);
    shape.text = interner_get(&scene->strings, number).data;
    scene->text.failed |= number == 0 || !ARRAY_PUSH(&scene->shapes, shape);
}

/* Adds the lines of scene->text, wrapped at spaces. */
static void add_lines(struct scene *scene, colour ink)
{
    size_t room = columns_in(inner_width(scene));
    for (struct span rest = text_span(&scene->text); rest.size > 0;) {
        struct span line = span_take_field(&rest, '\n');
        while (line.size > 0) {
            struct span fitting = text_start_within(line, room);
            size_t size = fitting.size < line.size ? span_find_last(fitting, ' ') : SPAN_ABSENT;
            size = MIN_OF(size, line.size);
            struct scene_shape shape = {.x = SCENE_MARGIN, .y = scene->height, .ink = ink};
            add_shape(scene, shape, span_first(line, size));
            scene->height += SCENE_ROW_HEIGHT;
            line = span_after(line, size + 1);
        }
    }
    text_clear(&scene->text);
}

static void choose_legend(struct scene *scene)
{
    static const struct {
        const char *name;
        double change;
    } changes[] = {{"gone", -1}, {"halved", -0.5}, {"same", 0}, {"doubled", 0.5}, {"new", 1}};
    _Static_assert(COUNT_OF(changes) <= COUNT_OF(scene->legend), "the legend has room");
    const struct profile *profile = scene->picture_data->profile;
    if (scene->picture_data->is_comparison) {
        for (size_t i = 0; i < COUNT_OF(changes); i++)
            scene->legend[scene->swatch_count++] =
                (struct swatch){changes[i].name, change_colour(changes[i].change)};
        return;
    }
    bool is_present[FUNCTION_KIND_COUNT] = {false};
    for (size_t i = 1; i < scene->flame.boxes.count; i++)
        is_present[function_at(profile, scene->flame.boxes.items[i].function)->kind] = true;
    for (enum function_kind kind = 0; kind <= FUNCTION_MARKER; kind++)
        if (is_present[kind])
            scene->legend[scene->swatch_count++] =
                (struct swatch){kind_name(kind), kind_colour(kind)};
}

static void add_legend(struct scene *scene)
{
    struct scene_shape shape = {
        .x = SCENE_MARGIN + SCENE_TEXT_INSET, .y = scene->height, .ink = COLOUR_INK};
    for (size_t i = 0; i < scene->swatch_count; i++) {
        struct span name = span_of(scene->legend[i].name);
        shape.width = (double)name.size * COLUMN_WIDTH + 2 * SCENE_TEXT_INSET;
        shape.fill = scene->legend[i].fill;
        add_shape(scene, shape, name);
        shape.x += shape.width + SCENE_TEXT_INSET;
    }
}

void scene_append_caption(const struct scene *scene, struct text *text)
{
    append_caption(text, scene->picture_data);
    if (scene->picture_data->is_comparison)
        text_add(text, "Each stack is as wide as on the side where it costs more.\n");
    if (scene->options->is_inverted)
        text_add(text, "Inverted: the first row is self cost, and callers hang below.\n");
    if (scene->flame.omits_narrow)
        text_printf(
            text, "Left out: boxes under %.2g%%; their cost is in the next box toward the root.\n",
            100 * scene->flame.min_share);
    if (scene->flame.omits_deep)
        text_printf(text, "Left out: frames beyond a depth of %u (--max-depth).\n",
                    scene->options->max_depth);
}

static void add_heading(struct scene *scene)
{
    scene->height = SCENE_MARGIN;
    shorten_text(&scene->text, scene->options->title, columns_in(inner_width(scene)));
    add_lines(scene, COLOUR_INK);
    scene_append_caption(scene, &scene->text);
    if (scene->cut_rows > 0)
        text_printf(&scene->text, "%s: %u more rows, with no box over %.2g%%.\n",
                    scene->options->is_zoomable ? "Shown in a browser" : "Left out",
                    scene->cut_rows, 100 * NARROW_BOX_WIDTH / inner_width(scene));
    add_lines(scene, COLOUR_FAINT_INK);
    scene->height += SCENE_MARGIN / 2;
    add_legend(scene);
    scene->height += SCENE_ROW_HEIGHT + SCENE_MARGIN;
}

colour scene_box_colour(const struct scene *scene, size_t box)
{
    const uint64_t *weights = flame_weights(&scene->flame, box);
    if (scene->picture_data->is_comparison)
        return change_colour(relative_change(weights[OVERLAY_BASE], weights[OVERLAY_NEW]));
    function_id function = scene->flame.boxes.items[box].function;
    return box ? function_colour(function_at(scene->picture_data->profile, function))
               : COLOUR_NEUTRAL;
}

static void add_box(struct scene *scene, size_t index, double x, double width)
{
    const struct flame_box *box = &scene->flame.boxes.items[index];
    if (index == 0)
        text_add(&scene->text, "all");
    else if (columns_in(width) >= LEAST_LABEL_COLUMNS)
        append_label(&scene->text, function_at(scene->picture_data->profile, box->function),
                     columns_in(width));
    uint32_t row = scene->options->is_inverted ? box->depth : scene->rows - 1 - box->depth;
    struct scene_shape shape = {.x = x,
                                .width = width,
                                .y = scene->flame_top + row * SCENE_ROW_HEIGHT,
                                .fill = scene_box_colour(scene, index),
                                .ink = COLOUR_INK,
                                .box = index};
    add_shape(scene, shape, text_span(&scene->text));
    text_clear(&scene->text);
}

static void add_boxes(struct scene *scene)
{
    double next_x[SCENE_MOST_DEPTH + 2] = {SCENE_MARGIN}; /* by depth */
    scene->first_box = scene->shapes.count;
    scene->flame_top = scene->height;
    scene->height += scene->rows * SCENE_ROW_HEIGHT + SCENE_MARGIN;
    for (size_t i = 0; i < scene->flame.boxes.count; i++) {
        const struct flame_box *box = &scene->flame.boxes.items[i];
        double x = next_x[box->depth + 1] = next_x[box->depth];
        double width = (i == 0 ? 1 : box->share) * inner_width(scene);
        next_x[box->depth] += width;
        if (width >= LEAST_BOX_WIDTH && box->depth < scene->rows)
            add_box(scene, i, x, width);
    }
}

/* One deep, narrow stack would otherwise make most of the picture blank. */
static void count_rows(struct scene *scene)
{
    uint32_t visible = 1;
    uint32_t substantial = 1;
    for (size_t i = 0; i < scene->flame.boxes.count; i++) {
        const struct flame_box *box = &scene->flame.boxes.items[i];
        double width = box->share * inner_width(scene);
        visible = width >= LEAST_BOX_WIDTH ? MAX_OF(visible, box->depth + 1) : visible;
        substantial = width >= NARROW_BOX_WIDTH ? MAX_OF(substantial, box->depth + 1) : substantial;
    }
    uint32_t cut = MAX_OF(substantial + NARROW_ROWS, (uint32_t)LEAST_CUT_ROWS);
    scene->rows = visible > cut + NARROW_ROWS ? cut : visible;
    scene->cut_rows = visible - scene->rows;
}

bool scene_build(struct scene *scene, const struct picture_data *picture_data,
                 const struct scene_options *options)
{
    *scene = (struct scene){.picture_data = picture_data, .options = options};
    const struct flame_options pruning = {
        .metric = picture_data->metric,
        .min_share =
            options->is_zoomable ? LEAST_ZOOMABLE_SHARE : LEAST_BOX_WIDTH / inner_width(scene),
        .max_boxes = options->max_boxes ? options->max_boxes : FLAME_USUAL_BOXES,
        .max_depth = options->max_depth,
    };
    struct merged_paths paths;
    enum direction direction = options->is_inverted ? TOWARD_CALLERS : TOWARD_CALLEES;
    bool ok = merged_paths_open(&paths, picture_data->profile, NO_METRIC, direction) &&
              flame_build(&paths, &pruning, &scene->flame);
    merged_paths_close(&paths);
    if (!ok)
        return false;
    count_rows(scene);
    choose_legend(scene);
    add_heading(scene);
    add_boxes(scene);
    return !scene->text.failed;
}

void scene_free(struct scene *scene)
{
    flame_free(&scene->flame);
    ARRAY_FREE(&scene->shapes);
    interner_free(&scene->strings);
    text_free(&scene->text);
}
