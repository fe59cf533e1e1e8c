/* The files that a flame graph can be written as. */
#ifndef RENDER_PICTURE_SCENE_FILES_H
#define RENDER_PICTURE_SCENE_FILES_H

#include <stdio.h>

#include "render/picture/scene.h"

/* The SVG is complete as a still picture. Where scripts run, it can also be zoomed and searched. */
bool render_scene_svg(const struct scene *scene, FILE *stream, struct error *error);

/* With no font, the picture has no text, and a note on the profile says why. */
bool render_scene_png(const struct scene *scene, FILE *stream, struct error *error);

#endif
