/* A flame graph as the data that web/flame_viewer.js draws. */
#ifndef RENDER_PICTURE_SCENE_DATA_H
#define RENDER_PICTURE_SCENE_DATA_H

#include "render/picture/scene.h"
#include "render/web/script_data.h"

/* False when memory runs out. Free the data either way. */
bool scene_data_build(struct script_data *data, const struct scene *scene);

#endif
