/* Assembles the page of `diff` and `check` from the table of verdicts, the notes and the data of a
 * flame graph. The flame graph is rebuilt with fewer boxes until it fits in the page. */
#include "render/html/comparison_page.h"

#include "render/html/document.h"
#include "render/html/table.h"
#include "render/picture/scene_data.h"

enum {
    MAX_TABLE_BYTES = DOCUMENT_MAX_DATA_BYTES / 4,
    MAX_FLAME_BYTES = DOCUMENT_MAX_DATA_BYTES - MAX_TABLE_BYTES,
};

/* The number of boxes is halved until the flame fits. */
static bool add_flame(struct script_data *data, const struct picture_data *picture_data)
{
    struct scene_options options = {.title = "",
                                    .width = SCENE_LEAST_WIDTH,
                                    .max_depth = FLAME_USUAL_DEPTH,
                                    .max_boxes = FLAME_USUAL_BOXES,
                                    .is_zoomable = true};
    for (;; options.max_boxes /= 2) {
        struct scene scene;
        bool ok = scene_build(&scene, picture_data, &options) && scene_data_build(data, &scene);
        scene_free(&scene);
        if (!ok || data->text.size <= MAX_FLAME_BYTES || options.max_boxes <= options.max_depth)
            return ok;
        script_data_free(data);
        *data = (struct script_data){0};
    }
}

bool render_comparison_page(const struct rendering *verdicts,
                            const struct picture_data *picture_data, const char *title,
                            struct error *error)
{
    struct document document = {.bundle = BUNDLE_COMPARISON_PAGE};
    html_add_text(&document.title, "", title, "");
    text_add(&document.body, "<main>\n");
    const struct html_table table = {verdicts->table, verdicts->options.row_limit,
                                     .max_bytes = MAX_TABLE_BYTES};
    bool ok = html_add_table(&document.body, &table, error);
    html_add_notes(&document.body, verdicts->profile);
    text_add(&document.body, "<section id=\"stacks\"><h2>Flame graph</h2></section>\n</main>\n");
    ok = ok && (add_flame(&document.data, picture_data) || error_no_memory(error)) &&
         document_write(&document, verdicts->stream, error);
    document_free(&document);
    return ok;
}
