/* The frames of Java methods. */
#ifndef FORMATS_QTRACE_METHOD_FRAMES_H
#define FORMATS_QTRACE_METHOD_FRAMES_H

#include "formats/qtrace/java_methods.h"
#include "model/profile.h"

/* Start it with `profile` and `java`. */
struct method_frames {
    struct profile *profile;
    struct java_methods java;
    struct map known;          /* by mapping and address */
    uint64_t mismatch_count;   /* addresses at which their archive's list has no method starting */
    const char *mismatch_path; /* the archive of the first */
};

frame_id method_frame(struct method_frames *frames, const struct guest_address_space *space,
                      uint32_t address);

/* Adds to profile->code.functions the methods of every archive in which one ran. */
void method_frames_list(struct method_frames *frames);
void method_frames_free(struct method_frames *frames);

#endif
