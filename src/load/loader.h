/* From the user's inputs to the profile that a command works on: read, name, narrow and merge. */
#ifndef LOAD_LOADER_H
#define LOAD_LOADER_H

#include "load/inputs.h"
#include "load/load_options.h"

/* Whether the options choose a span of time or some tasks. */
bool load_options_narrow(const struct load_options *options);

/* Whether idle samples are dropped from this profile without --idle. If so, they must also be
 * dropped from any profile that it is compared with. */
bool load_options_leave_idle_out(const struct load_options *options, const struct profile *profile);

/* Why an input measured nothing, which is not the same as a cost of 0. */
enum emptiness {
    NOT_EMPTY,
    EMPTY_RECORDING, /* it has no stack */
    EMPTY_BOUNDS,    /* --since and --until leave none of its time */
    EMPTY_WINDOW,    /* nor do --during, --startup, --frame or --test */
    EMPTY_TASKS,     /* it has no thread that --process and --thread choose */
};

struct loader {
    const struct load_options *options;
    struct read_options read;
    unsigned narrowing_needs; /* those of `read`, less what only src/android needs */
    struct time_window window;
    struct symbols symbols;
    struct testrun *testrun;
    /* What has matched in any input so far. */
    bool filter_matches[FILTER_COUNT];
    struct window_matches window_matches;
    bool task_matches;
    struct near_names near_tasks;
    enum emptiness emptiness; /* of the input that was loaded last */
    struct idle_count idle;   /* of all inputs, for one note */
    /* The recordings that could not be read and were passed over, and why. */
    ARRAY(struct error) failures;
};

/* Close the loader even after a failure. */
bool loader_open(struct loader *loader, const struct load_options *options, struct error *error);
void loader_close(struct loader *loader);

/* Loads one recording, as input_list_read() does. With --keep-going, one that cannot be read gives
 * true and NULL. */
bool loader_load(struct loader *loader, struct input_list *inputs, size_t index,
                 struct profile **profile, struct error *error);

/* After the last recording: notes on `profile` what was passed over, and what matched nothing. If
 * `profile` is NULL because no input could be read, this fails with the first input's error. */
bool loader_conclude(struct loader *loader, const struct input_list *inputs,
                     struct profile *profile, struct error *error);

/* Opens a loader, loads every recording and merges them. `run_count`, unless NULL, gets their
 * number. */
struct profile *load_profile(const struct load_options *options, const string_list *inputs,
                             uint64_t *run_count, struct error *error);

#endif
