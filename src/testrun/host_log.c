/* Tradefed's host log: "01-29 09:33:32 D/ModuleDefinition: Running module x86_64 CtsFooTestCases".
 */
#include "base/lines.h"
#include "testrun/test_log.h"

struct reading {
    struct interner *names;
    struct test_log *log;
    uint32_t serial; /* of the first device that ran modules */
};

static bool holds(struct span text, const char *part)
{
    return span_find(text, part) != SPAN_ABSENT;
}

static bool tells_of_disconnect(struct span line)
{
    static const char *const signs[] = {
        "DeviceNotAvailableException", "DeviceDisconnectedException", "DeviceUnresponsiveException",
        "state is now NOT_AVAILABLE",  "Attempting recovery on ",     "Detected device disconnect",
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (holds(line, signs[i]))
            return true;
    return false;
}

/* "x86_64 CtsFooTestCases", where the ABI may be missing. */
static struct span module_of(struct span words)
{
    words = span_trim(span_first(words, span_find(words, " with ")));
    size_t space = span_find_last(words, ' ');
    return space == SPAN_ABSENT ? words : span_after(words, space + 1);
}

/* "[1/3] serial module Class#method PASSED", where the serial and the module may be missing. */
static struct span test_of(struct span words)
{
    struct span word;
    do
        word = span_take_word(&words);
    while (word.size > 0 && !holds(word, "#"));
    return word;
}

static enum test_event_kind classify(struct span tag, struct span message, struct span *name)
{
    if (span_is(tag, "ConsoleReporter") && span_starts_with(message, "[") &&
        (holds(message, "] Starting ") || holds(message, "] Continuing "))) {
        *name = module_of(message);
        return EVENT_MODULE;
    }
    /* At the console's level of logging, this is all that announces a shard's next module. */
    if (span_is(tag, "ITestSuite") && holds(message, " running 1 modules: [") &&
        span_ends_with(message, "]")) {
        span_take_field(&message, '[');
        *name = module_of(span_first(message, message.size - 1));
        return EVENT_MODULE;
    }
    if (span_is(tag, "SuiteResultReporter") || span_starts_with(message, "Invocation finished in "))
        return EVENT_BETWEEN_TESTS;
    if (span_take_prefix(&message, "Running module ")) {
        *name = module_of(message);
        return EVENT_MODULE;
    }
    if (span_take_prefix(&message, "ModuleListener.testStarted(")) {
        *name = span_first(message, span_find_last(message, ')'));
        return EVENT_STARTED;
    }
    if ((span_is(tag, "ModuleListener") || span_is(tag, "ConsoleReporter")) &&
        span_starts_with(message, "[")) {
        *name = test_of(message);
        return EVENT_FINISHED;
    }
    return EVENT_NONE;
}

/* "serial running 2 modules", or up to CTS 8, "[serial] Starting x86 CtsFoo with 2 tests". */
static bool note_device(struct reading *reading, struct span tag, struct span message)
{
    struct span word = span_take_word(&message);
    struct span verb = span_take_word(&message);
    if (span_is(tag, "ConsoleReporter") && span_is(verb, "Starting") &&
        span_take_prefix(&word, "["))
        word = span_first(word, span_find_last(word, ']'));
    else if (!span_is(tag, "ITestSuite") || !span_is(verb, "running"))
        return true;
    uint32_t serial = interner_add(reading->names, word);
    reading->serial = reading->serial ? reading->serial : serial;
    reading->log->is_sharded |= serial != reading->serial;
    return serial != 0;
}

/* One disconnect fills many lines, and those of its stack trace have no time of their own. */
static bool add_disconnect(struct test_log *log)
{
    struct test_event test_event = {
        .kind = EVENT_DISCONNECT, .pid = -1, .timestamp = log->last_line.timestamp};
    return !log->has_stamps ||
           (log->events.count > 0 && ARRAY_LAST(&log->events).kind == EVENT_DISCONNECT) ||
           ARRAY_PUSH(&log->events, test_event);
}

static bool read_line(struct reading *reading, struct span line)
{
    struct test_log *log = reading->log;
    struct test_event test_event = {.pid = -1};
    struct span name = {"", 0};
    if (timestamp_take(&line, &test_event.timestamp) &&
        span_starts_with(span_after(line, 1), "/")) {
        test_log_extend(log, test_event.timestamp);
        struct span tag = span_after(span_take_field(&line, ':'), strlen("I/"));
        if (!note_device(reading, tag, line))
            return false;
        test_event.kind = classify(tag, span_trim(line), &name);
    }
    if (test_event.kind == EVENT_BETWEEN_TESTS)
        return ARRAY_PUSH(&log->events, test_event);
    if (name.size == 0)
        return !tells_of_disconnect(line) || add_disconnect(log);
    test_event.name = interner_add(reading->names, name);
    return test_event.name != 0 && ARRAY_PUSH(&log->events, test_event);
}

bool host_log_read(struct input *input, struct interner *names, struct test_log *log,
                   struct error *error)
{
    struct reading reading = {.names = names, .log = log};
    struct lines lines = {.input = input};
    for (struct span line; lines_next(&lines, &line);)
        if (!read_line(&reading, line))
            return error_no_memory(error);
    return error_forward(error, &input->failure) &&
           (log->has_stamps ||
            error_set(
                error, ERROR_INPUT,
                "no line looks like Tradefed's, such as '01-29 09:33:32 I/TestInvocation: '"));
}
