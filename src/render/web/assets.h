/* The scripts, styles and markup of this directory, which scripts/embed.sh builds into the program.
 *
 * A script is a plain file with one job, and no module: those of a bundle are joined in order and
 * share one scope. The last one starts the others. Their JSDoc types, which scripts/lint-web.sh
 * checks, also describe the data that the C code writes for them. */
#ifndef RENDER_WEB_ASSETS_H
#define RENDER_WEB_ASSETS_H

#include "base/text.h"

struct asset {
    const char *name, *content;
};

/* Every file, and then {0}. */
extern const struct asset embedded_assets[];

enum bundle_id {
    BUNDLE_FLAME_PICTURE,
    BUNDLE_GRAPH_PICTURE,
    BUNDLE_PROFILE_PAGE,
    BUNDLE_COMPARISON_PAGE
};

/* Appends the files with these names, which are separated by spaces. */
void add_assets(struct text *out, const char *names);
void add_styles(struct text *out, enum bundle_id bundle);
void add_scripts(struct text *out, enum bundle_id bundle);

#endif
