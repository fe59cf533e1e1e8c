/* How much cost a run may lack because its recording lost data.
 *
 * Lost data only ever makes a run look cheaper, and nothing says which function it belonged to.
 * So a loss is a range: each cost lies between what was measured and that plus all that is
 * missing. An outcome stands if it is the same at both ends, and is inconclusive otherwise. */
#ifndef COMPARE_LOSSES_H
#define COMPARE_LOSSES_H

#include "base/text.h"
#include "compare/run_group.h"

/* The most that the run lacks on the group's threads, in its metric. That is 0 for a loss that the
 * group tolerates, and INFINITY for one of unknown size. */
double missing_from_run(const struct run_group *run_group, const struct run *run);

/* The sum, which stops at a value larger than any cost. */
static inline uint64_t add_missing(uint64_t measured, double missing)
{
    return (double)measured + missing < (double)INT64_MAX ? measured + (uint64_t)missing
                                                          : MAX_OF(measured, (uint64_t)INT64_MAX);
}

/* Whether an input of that side could not be read, and the group does not tolerate that. */
bool side_lacks_input(const struct run_group *run_group, enum side side);

/* Whether that side lacks an input, or any of its runs lacks some cost. */
bool side_has_loss(const struct run_group *run_group, enum side side);

/* Appends the worst loss of a side that has one, as "a.pftrace lost 20 samples (4.0%; code)". */
void append_loss(const struct run_group *run_group, enum side side, struct text *out);

/* The start of a clause that the run's path ends. The run is not NOT_EMPTY. */
const char *emptiness_phrase(enum emptiness emptiness);

#endif
