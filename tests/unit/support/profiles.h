/* Profiles for tests. Each function fails the test if it cannot do its job. */
#ifndef TESTS_UNIT_SUPPORT_PROFILES_H
#define TESTS_UNIT_SUPPORT_PROFILES_H

#include "aggregate/costs.h"
#include "base/text.h"
#include "formats/format.h"

/* A few threads that call a few functions, with recursion. The timeline is kept.
 * An exact one has the metrics cpu, wall and calls; the others have samples and cpu. */
struct profile *random_profile(uint64_t seed, enum timeline_kind kind);
/* One with no timeline, and long stretches of frames that have no weight of their own. */
struct profile *sparse_profile(uint64_t seed);

/* Reads a file's content with no transforms. NULL, with `error` set, if it is refused. */
struct profile *read_bytes(struct span bytes, const struct read_options *options,
                           struct error *error);

/* Appends the content of a file in testdata/. */
void load_testdata(const char *name, struct text *content);

/* The sum over all functions with that name. */
struct cost tally_of(const struct profile *profile, const char *metric, const char *function);

/* Appends a line "a;b;c 12" for each distinct stack with weight, in byte order. */
void list_stacks(const struct profile *profile, const char *metric, struct text *out);

#endif
