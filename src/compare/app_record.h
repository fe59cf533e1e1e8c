/* What a run keeps of its startups and frames, for the measures that are about an app. */
#ifndef COMPARE_APP_RECORD_H
#define COMPARE_APP_RECORD_H

#include "android/summary.h"
#include "load/loader.h"

/* Which app a startup or some frames belong to, and in which of the run's recordings. */
struct app_place {
    const char *name; /* of the package, or else of the process */
    thread_id thread; /* the main one, among the run's own */
    uint32_t recording;
    uint64_t pooled_count; /* of the recordings that it stands for; mostly 1 */
};

/* Each `loss_code` is that of a note on a loss that may have changed the value, or NULL. */
struct recorded_startup {
    struct app_place place;
    struct recorded_display {
        bool is_known;
        uint64_t ns;
        const char *loss_code;
    } initial, full;
};

struct recorded_frames {
    struct app_place place;
    struct process_frames frames;
    const char *loss_code;
};

/* Starts as {0}. */
struct app_record {
    struct android_app app;
    ARRAY(struct recorded_startup) startups; /* in time order */
    ARRAY(struct recorded_frames) processes;
};

/* Strings and failures go to `shared`. */
void app_record_take(struct app_record *record, struct profile *shared, struct profile *part,
                     const struct load_options *options);
void app_record_free(struct app_record *record);

#endif
