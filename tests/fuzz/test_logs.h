/* What the targets for a device's log and a host's log share. */
#ifndef TESTS_FUZZ_TEST_LOGS_H
#define TESTS_FUZZ_TEST_LOGS_H

#include "testrun/align.h"
#include "testrun/spans.h"

/* Reads the log, aligns it with the recording of testdata/testrun, and finds what ran. */
static inline void exercise_log(log_reader *read, struct span bytes)
{
    const struct recording recording = {.end = 5 * NS_PER_SECOND,
                                        .has_unix_time = true,
                                        .unix_start_ns = 1735689598 * NS_PER_SECOND};
    struct test_results results = {0};
    struct test_log log = {0};
    struct alignment alignment = {0};
    span_list spans = {0};
    struct error error = {0};
    struct input input;
    input_open_memory(&input, "fuzz", bytes);
    if (read(&input, &results.names, &log, &error) && test_results_add_host_log(&results, &log) &&
        log.events.count > 0)
        align_log(&log, &(struct log_clock){.option = "--log"}, &recording, &(test_event_list){0},
                  &alignment);
    if (alignment.is_found && spans_add_tests(&spans, &log, recording_length_ns(&recording)) &&
        spans_add_modules(&spans, &log, recording_length_ns(&recording)))
        spans_settle(&spans);
    input_close(&input);
    ARRAY_FREE(&spans);
    ARRAY_FREE(&log.events);
    test_results_free(&results);
}

#endif
