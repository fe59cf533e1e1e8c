/* Chooses whose waits the view `waits` explains, and in which span. The first of these that finds a
 * thread decides:
 *
 *     --thread    those threads
 *     --frame     the frame's main thread, and from the end of its slice the render thread
 *     --during    the threads that have such a slice
 *     a startup   the app's main thread; with no time window, during its longest startup
 *     otherwise   the main thread of the app, or else the launcher or the like, that drew most
 *                 frames; without frames, the busiest
 *
 * --process narrows each of them. The loader has already cut the profile to the time window. */
#ifndef VIEWS_WAIT_TARGETS_H
#define VIEWS_WAIT_TARGETS_H

#include "android/summary.h"
#include "android/wait_chains.h"
#include "views/view.h"

/* Beside WAIT_TREE_NEEDS. */
#define WAIT_TARGET_NEEDS (NEED_STATE_TOTALS | NEED_ANDROID_SUMMARY)

/* Fills `targets`, and adds a footnote to the table that says what was chosen. */
void choose_wait_targets(const struct view_request *request, struct table *table,
                         wait_target_list *targets);

#endif
