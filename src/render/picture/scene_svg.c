/* Writes a flame graph's scene as an SVG file that can be zoomed and searched. */
#include "base/escape.h"
#include "render/picture/captions.h"
#include "render/picture/scene_data.h"
#include "render/picture/scene_files.h"
#include "render/web/assets.h"

static void add_tooltip(struct text *out, const struct scene *scene, size_t box)
{
    const struct picture_data *picture_data = scene->picture_data;
    const uint64_t *weights = flame_weights(&scene->flame, box);
    struct text tooltip = {0};
    if (box == 0)
        text_add(&tooltip, "all");
    else
        append_function_in_full(&tooltip, picture_data->profile,
                                scene->flame.boxes.items[box].function);
    text_add(&tooltip, ": ");
    if (picture_data->is_comparison)
        append_change(&tooltip, picture_data, weights[OVERLAY_BASE], weights[OVERLAY_NEW]);
    else
        append_cost(&tooltip, picture_data, weights[picture_data->metric],
                    flame_weights(&scene->flame, 0)[picture_data->metric]);
    text_add(out, "<title>");
    escape_xml(out, text_string(&tooltip));
    text_add(out, "</title>");
    out->failed |= tooltip.failed;
    text_free(&tooltip);
}

static void add_shape(struct text *out, const struct scene_shape *shape)
{
    if (shape->width > 0)
        text_printf(out, "<rect x=\"%.1f\" y=\"%u\" width=\"%.1f\" height=\"%d\" fill=\"#%06x\"/>",
                    shape->x, shape->y, shape->width, SCENE_ROW_HEIGHT - 1, shape->fill);
    if (!*shape->text)
        return;
    text_printf(out, "<text x=\"%.1f\" y=\"%u\" fill=\"#%06x\"", shape->x + SCENE_TEXT_INSET,
                shape->y + SCENE_BASELINE, shape->ink);
    /* Text on the paper follows dark mode. */
    if (shape->width == 0)
        text_add(out, shape->ink == COLOUR_INK ? " class=\"ink\"" : " class=\"faint-ink\"");
    text_add_char(out, '>');
    escape_xml(out, shape->text);
    text_add(out, "</text>");
}

static void add_still_picture(struct text *out, const struct scene *scene)
{
    text_printf(out, "<rect id=\"paper\" width=\"100%%\" height=\"100%%\" fill=\"#%06x\"/>\n",
                COLOUR_PAPER);
    text_add(out, "<g id=\"still\">\n");
    for (size_t i = 0; i < scene->first_box; i++) {
        add_shape(out, &scene->shapes.items[i]);
        text_add_char(out, '\n');
    }
    text_add(out, "<g id=\"flame\" class=\"flame\">\n");
    for (size_t i = scene->first_box; i < scene->shapes.count; i++) {
        text_add(out, "<g>");
        add_tooltip(out, scene, scene->shapes.items[i].box);
        add_shape(out, &scene->shapes.items[i]);
        text_add(out, "</g>\n");
    }
    text_add(out, "</g>\n</g>\n");
}

bool render_scene_svg(const struct scene *scene, FILE *stream, struct error *error)
{
    struct text picture = {0};
    text_printf(&picture,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\" "
                "viewBox=\"0 0 %u %u\" font-family=\"monospace\" font-size=\"%d\">\n<title>",
                scene->options->width, scene->height, scene->options->width, scene->height,
                SCENE_FONT_SIZE);
    escape_xml(&picture, scene->options->title);
    text_add(&picture, "</title>\n<style><![CDATA[\n");
    add_styles(&picture, BUNDLE_FLAME_PICTURE);
    text_add(&picture, "]]></style>\n");
    add_still_picture(&picture, scene);
    struct script_data data;
    bool ok = scene_data_build(&data, scene);
    text_printf(&picture,
                "<script id=\"data\" type=\"application/json\">%s</script>\n<script><![CDATA[\n",
                text_string(&data.text));
    add_scripts(&picture, BUNDLE_FLAME_PICTURE);
    text_add(&picture, "]]></script>\n</svg>\n");
    ok = ok && !picture.failed;
    if (ok)
        fputs(text_string(&picture), stream);
    script_data_free(&data);
    text_free(&picture);
    return ok || error_no_memory(error);
}
