/* What each test cost. */
#ifndef VIEWS_TEST_COSTS_H
#define VIEWS_TEST_COSTS_H

#include "model/profile.h"

/* All runs of one test in one module. With no name, it is the time between tests. */
struct test_cost {
    const char *module, *name, *outcome;
    uint64_t runs, duration, weight, kept, lost;
    bool is_cut_off;
    function_id hottest; /* by self weight; 0 if there is none */
    uint64_t hottest_weight;
};

typedef ARRAY(struct test_cost) test_cost_list;

/* Where tests overlap, the later one gets the cost, so the weights add up to the profile's total.
 * The timeline must have been kept. Free the list even on failure. */
bool test_costs_find(const struct profile *profile, size_t metric, test_cost_list *costs,
                     struct error *error);

#endif
