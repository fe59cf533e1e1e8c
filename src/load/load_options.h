/* The options that say how inputs are read, named and narrowed. The commands and the library share
 * them, under the same names. */
#ifndef LOAD_LOAD_OPTIONS_H
#define LOAD_LOAD_OPTIONS_H

#include "base/option.h"
#include "import/read_options.h"
#include "symbols/symbols.h"
#include "testrun/testrun.h"
#include "transform/filters.h"
#include "transform/idle.h"
#include "transform/task_filter.h"
#include "transform/time_window.h"

/* Starts as {0}, which gives every default. Its strings are borrowed. */
struct load_options {
    struct read_options read;
    struct symbol_options symbols;
    struct testrun_options testrun;
    struct filters filters;
    struct task_filter tasks;
    struct quantity since, until;
    struct pattern during;
    struct quantity startup, frame;
    int idle; /* an enum idle_choice */
    bool keep_going;
    /* The view chooses its rows with `filters` and `tasks` itself, and needs all the stacks. */
    bool leaves_choosing_to_view;
};

void load_options_free(struct load_options *options);

/* The window borrows from the options. */
struct time_window load_options_window(const struct load_options *options);

enum { LOAD_OPTION_GROUPS = 4 };

/* Describes the options that set the fields of `options`. */
void load_option_groups(struct load_options *options,
                        struct option_group groups[LOAD_OPTION_GROUPS]);

/* Sets the option of that name, as option_set() does. `value` is NULL for a flag. */
bool load_options_set(struct load_options *options, const char *name, const char *value,
                      struct error *error);

#endif
