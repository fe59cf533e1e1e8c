/* Reads the logcat files, host logs and test results that the user named, once for all inputs. A
 * file that is cut short is used as far as it goes, and its damage is kept to be reported. */
#include "testrun/log_files.h"

/* Logcat's times are the device's own. Tradefed's have whole seconds, and come over adb. */
#define LOGCAT_TOLERANCE_NS (NS_PER_SECOND / 100)
#define HOST_TOLERANCE_NS (2 * NS_PER_SECOND)

static bool keep_damage(struct testrun *testrun, const struct error *damage, struct error *error)
{
    return ARRAY_PUSH(&testrun->damage, *damage) || error_no_memory(error);
}

static bool read_log(struct testrun *testrun, struct test_log *log, log_reader *read,
                     struct error *error)
{
    struct input input;
    if (!input_open(&input, log->path, error))
        return false;
    bool ok = read(&input, &testrun->test_results.names, log, error);
    if (!ok) {
        error_add_context(error, log->path);
    } else if (*input.damage) {
        struct error damage = {0};
        error_record(&damage, ERROR_INPUT, "%s: %s", log->path, input.damage);
        ok = keep_damage(testrun, &damage, error);
    }
    input_close(&input);
    return ok;
}

static bool read_logs(struct testrun *testrun, struct log_set *set, const string_list *paths,
                      log_reader *read, struct error *error)
{
    bool ok = ARRAY_EXTEND(&set->logs, paths->count) || error_no_memory(error);
    for (size_t i = 0; ok && i < paths->count; i++) {
        set->logs.items[i].path = paths->items[i];
        ok = read_log(testrun, &set->logs.items[i], read, error);
    }
    return ok;
}

/* A run that was killed leaves half a file, whose results are still true. */
static bool read_results(struct testrun *testrun, const char *path, struct error *error)
{
    struct input input;
    struct error cause = {0};
    size_t count = testrun->test_results.result_count;
    if (!input_open(&input, path, error))
        return false;
    bool ok = test_results_read_results(&testrun->test_results, &input, &cause);
    input_close(&input);
    if (!ok && cause.kind == ERROR_INPUT && testrun->test_results.result_count > count)
        return keep_damage(testrun, &cause, error);
    return error_forward(error, &cause);
}

static bool read_sources(struct testrun *testrun, const struct testrun_options *options,
                         struct error *error)
{
    struct log_set *hosts = &testrun->host_logs;
    bool ok = log_clock_parse(&testrun->logcats.clock, &options->logcat_clock, error) &&
              log_clock_parse(&hosts->clock, &options->host_clock, error) &&
              read_logs(testrun, &testrun->logcats, &options->logcats, logcat_read, error) &&
              read_logs(testrun, hosts, &options->host_logs, host_log_read, error);
    for (size_t i = 0; ok && i < hosts->logs.count; i++)
        ok = test_results_add_host_log(&testrun->test_results, &hosts->logs.items[i]) ||
             error_no_memory(error);
    for (size_t i = 0; ok && i < options->results.count; i++)
        ok = read_results(testrun, options->results.items[i], error);
    return ok;
}

struct testrun *testrun_open(const struct testrun_options *options, struct error *error)
{
    struct testrun *testrun = malloc(sizeof *testrun);
    if (!testrun) {
        error_no_memory(error);
        return NULL;
    }
    *testrun = (struct testrun){
        .logcats.clock = {.option = "--logcat", .tolerance_ns = LOGCAT_TOLERANCE_NS},
        .host_logs.clock = {.option = "--host-log", .tolerance_ns = HOST_TOLERANCE_NS},
    };
    if (read_sources(testrun, options, error))
        return testrun;
    testrun_free(testrun);
    return NULL;
}

static void free_logs(struct log_set *set)
{
    for (size_t i = 0; i < set->logs.count; i++)
        ARRAY_FREE(&set->logs.items[i].events);
    ARRAY_FREE(&set->logs);
}

void testrun_free(struct testrun *testrun)
{
    if (!testrun)
        return;
    test_results_free(&testrun->test_results);
    free_logs(&testrun->logcats);
    free_logs(&testrun->host_logs);
    ARRAY_FREE(&testrun->damage);
    free(testrun);
}
