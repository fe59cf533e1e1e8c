/* What a fuzz target does with a profile that has been read: everything that depends on its shape.
 */
#ifndef TESTS_FUZZ_EXERCISE_H
#define TESTS_FUZZ_EXERCISE_H

#include "aggregate/costs.h"
#include "formats/registry.h"
#include "transform/normalize.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* An input's size chooses among the options, so that real files stay valid seeds. */
static inline struct read_options options_for(size_t size)
{
    static const enum source sources[5] = {SOURCE_SLICES, SOURCE_METHODS, SOURCE_ASYNC};
    return (struct read_options){
        .needs =
            NEED_TIMELINE | (size % 2 ? NEED_LINES | NEED_PEERS | NEED_INTERVALS(INTERVAL_TEST) |
                                            NEED_CONFIG | NEED_BLOCKS | NEED_INSTRUCTIONS
                                      : 0),
        .source = (int)sources[size % COUNT_OF(sources)]};
}

static inline void exercise(struct profile *profile, const struct read_options *options,
                            struct symbols *symbols)
{
    struct error error = {0};
    if (profile->metric_count == 0)
        abort();
    if (!normalize_profile(profile, options, symbols, &error))
        return;
    struct cost *costs = sum_functions(profile, 0);
    uint64_t self = 0;
    for (function_id id = 1; costs && id < profile->names.functions.count; id++)
        self += costs[id].self;
    if (costs && self != profile_total(profile, 0))
        abort();
    free(costs);
    FILE *sink = fopen("/dev/null", "wb");
    if (!sink)
        abort();
    dmtrace_writer.write(profile, &(struct write_options){0}, sink, &error);
    fclose(sink);
}

#endif
