/* The call path on which a function grew most, or without a base, on which it costs most. */
#ifndef ANALYSIS_COMPARE_BLAME_H
#define ANALYSIS_COMPARE_BLAME_H

#include "analysis/compare/comparison.h"
#include "base/text.h"

/* The caller sets all but `ends`. */
struct blame {
    const struct cohort *cohort;
    enum weight_choice of;
    const struct comparison *scaling; /* the comparison if it was normalized, and else NULL */
    bool has_base; /* whether to look at the base runs; cleared if there are none */
    node_id *ends; /* by group: where its path ends, or 0 */
};

/* `groups` is as for tally_groups(). False when memory runs out. Free the blame either way. */
bool blame_find(struct blame *blame, const uint32_t *groups, size_t group_count);
void blame_free(struct blame *blame);

/* Appends "main > draw > blur". A long path loses its outermost frames. */
void blame_spell(const struct blame *blame, uint32_t group, struct text *out);

#endif
