/* Finds the launches of apps among the slices of system_server. Android has marked them in three
 * ways:
 *
 *     API 33 and later  the async slice "launchingActivity#N", if an instant says it completed
 *     API 29 to 32      from the slice of an intent to the end of the one "launching: PACKAGE"
 *                       that follows it
 *     earlier           the async slice "launching: PACKAGE"
 */
#ifndef ANDROID_LAUNCHES_H
#define ANDROID_LAUNCHES_H

#include "android/interval_list.h"

enum { FIRST_API_WITH_INTENTS = 29, FIRST_API_WITH_LAUNCH_IDS = 33 };

/* The slices that tell of launches. In these sorted lists, `thread` is the number of the recording
 * and `link` is the thread. */
enum marker_kind {
    MARKER_LAUNCHING,  /* `name` is the package */
    MARKER_ACTIVITY,   /* `number` is the launch's id */
    MARKER_COMPLETION, /* has the package, the id, and any type in `detail` */
    MARKER_INTENT,
    MARKER_FINISH,
    /* On a main thread. */
    MARKER_BIND,
    MARKER_START,
    MARKER_RESUME,
    MARKER_FULLY_DRAWN,
    MARKER_KIND_COUNT,
};

/* Starts as {0}. */
struct launch_markers {
    interval_list kinds[MARKER_KIND_COUNT];
};

void launch_markers_read(struct launch_markers *markers, struct profile *profile);
void launch_markers_free(struct launch_markers *markers);

/* The recording's API level, or if it gives none, the lowest that its markers fit. */
uint32_t launch_api_level(const struct launch_markers *markers, const struct profile *profile,
                          uint32_t recording);

/* Appends the recording's launches as INTERVAL_STARTUP, with no thread yet. */
void find_launches(const struct launch_markers *markers, struct profile *profile,
                   uint32_t recording, interval_list *launches);

#endif
