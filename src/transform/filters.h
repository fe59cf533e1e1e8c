/* Filters that choose stacks and frames by function, as pprof's do. */
#ifndef TRANSFORM_FILTERS_H
#define TRANSFORM_FILTERS_H

#include "base/pattern.h"
#include "model/profile.h"

enum filter {
    FILTER_FOCUS,  /* keeps only the stacks that hold a match */
    FILTER_IGNORE, /* drops the stacks that hold a match */
    FILTER_HIDE,   /* removes the frames that match */
    FILTER_SHOW,   /* removes all other frames */
    FILTER_COUNT,
};

struct filters {
    struct pattern patterns[FILTER_COUNT];
};

bool filters_are_given(const struct filters *filters);

/* Sets the entry of `has_matched` for each pattern that matches a function on some stack. This and
 * filters_apply() return false, with profile->failure set, if they fail. */
bool filters_find_matches(const struct filters *filters, struct profile *profile,
                          bool has_matched[FILTER_COUNT]);
bool filters_apply(const struct filters *filters, struct profile *profile);

/* Adds a note for each pattern that has matched nothing. */
void filters_note_unmatched(const struct filters *filters, const bool has_matched[FILTER_COUNT],
                            struct profile *profile);

/* Adds the note for an unmatched pattern, for any option that takes a pattern of functions. */
void note_unmatched_pattern(struct profile *profile, const char *option,
                            const struct pattern *pattern);

/* For views whose filters choose rows: whether a function's own name passes all four filters. */
bool filters_accept(const struct filters *filters, const char *name);

/* By node: whether its stack holds a function that `is_chosen`, or that matches. The caller frees
 * the array. NULL when memory runs out. */
bool *choose_stacks(const struct profile *profile, const bool *is_chosen);
bool *match_stacks(const struct profile *profile, const struct pattern *pattern);

void filters_free(struct filters *filters);

#endif
