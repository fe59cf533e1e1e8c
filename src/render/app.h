/* The app that the page opens on, and that the first screen tells of. */
#ifndef RENDER_APP_H
#define RENDER_APP_H

#include "android/summary.h"

/* Like android_find_app(), but where a startup names only the package, it also looks for a main
 * thread of that name. */
struct android_app find_app_to_show(const struct android_summary *summary,
                                    const struct profile *profile);

#endif
