/* The call path on which a function grew most, or without a base, on which it costs most. */
#ifndef COMPARE_WORST_PATH_H
#define COMPARE_WORST_PATH_H

#include "base/text.h"
#include "compare/comparison.h"

/* The caller sets all but `ends`. */
struct worst_path {
    const struct run_group *run_group;
    enum weight_choice of;
    const struct comparison *scaling; /* the comparison if it was normalized, and else NULL */
    bool has_base; /* whether to look at the base runs; cleared if there are none */
    node_id *ends; /* by group: where its path ends, or 0 */
};

/* `groups` is as for sum_groups(). False when memory runs out. Free `worst_path` either way. */
bool worst_path_find(struct worst_path *worst_path, const uint32_t *groups, size_t group_count);
void worst_path_free(struct worst_path *worst_path);

/* Appends "main > draw > blur". A long path loses its outermost frames. */
void worst_path_format(const struct worst_path *worst_path, uint32_t group, struct text *out);

#endif
