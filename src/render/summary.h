/* What `info` prints: the table of summarize(), and the profile's notes. */
#ifndef RENDER_SUMMARY_H
#define RENDER_SUMMARY_H

#include "render/render.h"

bool render_summary_text(const struct rendering *rendering, struct error *error);
/* The same summary as JSON, with keys for the recordings, metrics, samples, processes and modules
 * that lack names. */
bool render_summary_json(const struct rendering *rendering, struct error *error);

#endif
