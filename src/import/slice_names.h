/* The names of slices. Android puts frame numbers and the like into some, which would make a new
 * function of every frame. So those parts are folded away, unless the user has asked for --raw:
 *
 *     Choreographer#doFrame 7665                         -->  Choreographer#doFrame
 *     Lock contention on InternTable lock (owner tid: 7) -->  ... (owner tid: N)
 *     Open /data/app/~~e4Tn...==/com.app-ajZK...==/base.apk  -->  Open /data/app/com.app/base.apk
 *     monitor contention with owner T (9) at void a.B.f()(B.java:4) waiters=0 blocking from ...
 *                                         -->  monitor contention at void a.B.f() blocking from ...
 */
#ifndef IMPORT_SLICE_NAMES_H
#define IMPORT_SLICE_NAMES_H

#include "base/text.h"
#include "model/profile.h"

#define MONITOR_CONTENTION "monitor contention with owner "

/* Set the first two members, and leave the rest zero. */
struct slice_names {
    struct profile *profile;
    bool is_raw;

    struct map translations; /* from a table in the trace */
    struct map short_names;  /* of monitor contention, whose whole name is needed too, and of names
                                with a place */
    struct map places;
    struct text scratch;
};

/* The name for an event: translated, and with its numbers folded. */
string_id slice_name(struct slice_names *names, struct span name);
/* A name for an event that is shown as `name`, but keeps slices at different places apart. */
string_id slice_name_at_place(struct slice_names *names, string_id name, struct span place);
/* The frame number or tid that a name ends with, or 0. */
int64_t slice_name_number(struct span name);

/* The name that users see for the name of an event. */
static inline string_id slice_name_shown(const struct slice_names *names, string_id name)
{
    string_id short_name = map_get(&names->short_names, name);
    return short_name ? short_name : name;
}

/* The place in the name of an event, or 0. */
static inline string_id slice_name_place(const struct slice_names *names, string_id name)
{
    return map_get(&names->places, name);
}

void slice_names_translate(struct slice_names *names, struct span from, struct span to);
void slice_names_free(struct slice_names *names);

#endif
