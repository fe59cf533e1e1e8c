/* Writes a scene's caption, legend and boxes as JSON, so that a script can redraw the flame graph
 * at any zoom. A comparison also gets the colour of each box. */
#include "render/picture/scene_data.h"

static void add_caption(struct script_data *data, const struct scene *scene)
{
    struct text caption = {0};
    struct text line = {0};
    scene_append_caption(scene, &caption);
    script_data_open(data, "\"caption\":[");
    for (struct span rest = text_span(&caption); rest.size > 0; text_clear(&line)) {
        text_append(&line, span_take_field(&rest, '\n'));
        script_data_add_text(data, text_string(&line));
    }
    text_add_char(&data->text, ']');
    data->text.failed |= caption.failed || line.failed;
    text_free(&caption);
    text_free(&line);
}

static void add_legend(struct script_data *data, const struct scene *scene)
{
    script_data_open(data, "\"legend\":[");
    for (size_t i = 0; i < scene->swatch_count; i++) {
        script_data_open(data, "{\"name\":");
        script_data_add_text(data, scene->legend[i].name);
        text_printf(&data->text, ",\"colour\":%u}", scene->legend[i].fill);
    }
    text_add_char(&data->text, ']');
}

static void add_comparison(struct script_data *data, const struct scene *scene)
{
    text_printf(&data->text,
                ",\"comparison\":{\"base\":%d,\"new\":%d,\"resolution\":%.17g,\"fills\":[",
                OVERLAY_BASE, OVERLAY_NEW, scene->picture_data->resolution);
    for (size_t box = 0; box < scene->flame.boxes.count; box++)
        script_data_add_number(data, scene_box_colour(scene, box));
    text_add(&data->text, "]}");
}

bool scene_data_build(struct script_data *data, const struct scene *scene)
{
    script_data_begin(data, scene->picture_data->profile);
    add_caption(data, scene);
    add_legend(data, scene);
    text_printf(&data->text, ",\"hangs\":%s,\"metric\":%zu,\"flame\":",
                scene->options->is_inverted ? "true" : "false", scene->picture_data->metric);
    script_data_add_flame(data, &scene->flame);
    if (scene->picture_data->is_comparison)
        add_comparison(data, scene);
    return script_data_finish(data);
}
