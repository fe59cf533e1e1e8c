/* Lists the style sheets and scripts of each kind of page or picture, and joins them from the files
 * that are embedded in the program. */
#include "render/web/assets.h"

#define COMMON_SCRIPTS "elements.js numbers.js search.js "
#define FLAME_SCRIPTS COMMON_SCRIPTS "data.js labels.js stacks.js flame.js "

static const struct {
    const char *styles, *scripts;
} bundles[] = {
    [BUNDLE_FLAME_PICTURE] = {"theme.css flame.css picture.css",
                              FLAME_SCRIPTS "flame_viewer.js picture.js flame_picture.js"},
    [BUNDLE_GRAPH_PICTURE] = {"theme.css picture.css",
                              COMMON_SCRIPTS "picture.js graph_picture.js"},
    [BUNDLE_PROFILE_PAGE] = {"theme.css flame.css page.css timeline.css", FLAME_SCRIPTS
                             "address.js costs.js threads.js columns.js "
                             "function_table.js details.js packed.js steps.js tracks.js "
                             "range_costs.js lanes.js time_axis.js timeline.js "
                             "timeline_input.js page.js"},
    [BUNDLE_COMPARISON_PAGE] = {"theme.css flame.css page.css",
                                FLAME_SCRIPTS "flame_viewer.js comparison_page.js"},
};

void add_assets(struct text *out, const char *names)
{
    for (struct span rest = span_of(names); rest.size > 0;) {
        struct span name = span_take_word(&rest);
        for (const struct asset *asset = embedded_assets; asset->name; asset++)
            if (span_is(name, asset->name))
                text_add(out, asset->content);
    }
}

void add_styles(struct text *out, enum bundle_id bundle)
{
    add_assets(out, bundles[bundle].styles);
}

void add_scripts(struct text *out, enum bundle_id bundle)
{
    add_assets(out, bundles[bundle].scripts);
}
