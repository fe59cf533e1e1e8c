/* What the logs of a device and of a host say about tests. */
#ifndef TESTRUN_TEST_LOG_H
#define TESTRUN_TEST_LOG_H

#include "base/input.h"
#include "base/interner.h"
#include "testrun/timestamp.h"

#define RUNNER_TAG "TestRunner"

enum test_event_kind {
    EVENT_NONE,
    /* The next four name a test, as "package.Class#method". */
    EVENT_STARTED,
    EVENT_FINISHED,
    EVENT_FAILED,
    EVENT_SKIPPED,
    EVENT_BETWEEN_TESTS, /* a run of tests begins or ends */
    EVENT_MODULE,        /* it names the module that starts */
    EVENT_DISCONNECT,
};

struct test_event {
    enum test_event_kind kind;
    uint32_t name; /* in the interner that the log was read with */
    int64_t pid;   /* -1 if unknown */
    struct timestamp timestamp;
    int64_t time_ns; /* from the start of a recording, once the log is aligned with it */
};

typedef ARRAY(struct test_event) test_event_list;

/* Starts as {0}. Free its events. */
struct test_log {
    const char *path;
    test_event_list events;
    bool has_stamps;
    struct test_event first_line, last_line; /* only their times are used */
    bool is_sharded;                         /* the lines of several devices are mixed */
};

/* Extends the log's span of time to one more line. A message or a title that starts with a number
 * can look like a time stamp of another kind, so only stamps of the events' kind count. */
static inline void test_log_extend(struct test_log *log, struct timestamp timestamp)
{
    bool is_alike = log->has_stamps && timestamp.kind == log->last_line.timestamp.kind;
    if (!is_alike && log->events.count > 0)
        return;
    log->first_line.timestamp = is_alike ? log->first_line.timestamp : timestamp;
    log->last_line.timestamp = timestamp;
    log->has_stamps = true;
}

/* Sets the kind and name from the message of a TestRunner line. False when memory runs out. */
bool runner_parse(struct span message, struct interner *names, struct test_event *test_event);

/* A reader fails if the file is no such log. What comes before input->damage is kept. */
typedef bool log_reader(struct input *input, struct interner *names, struct test_log *log,
                        struct error *error);

log_reader logcat_read, host_log_read;

#endif
