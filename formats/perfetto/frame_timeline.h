/* SurfaceFlinger's frame timeline: when each frame was expected, and how it actually went. One
 * packet starts a frame, and a later one with the same cookie ends it. */
#ifndef FORMATS_PERFETTO_FRAME_TIMELINE_H
#define FORMATS_PERFETTO_FRAME_TIMELINE_H

#include "formats/timed_count.h"
#include "import/importer.h"

/* Starts as {0}. */
struct frame_timeline {
    ARRAY(struct interval) open; /* `thread` is the pid */
    ARRAY(uint32_t) free_places;
    struct map by_cookie;       /* 1 + the place in `open` */
    struct map expected_tokens; /* by pid and token; only an app's first expected frame counts */
    struct timed_count times;
};

void frame_timeline_read(struct frame_timeline *timeline, struct importer *importer, uint64_t time,
                         struct span bytes);
void frame_timeline_free(struct frame_timeline *timeline);

#endif
