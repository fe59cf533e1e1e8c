#include "cli/testrun_options.h"

#include "testrun/testrun.h"

#define FIELD(name) offsetof(struct testrun_options, name)

const struct option_spec testrun_specs[] = {
    {"test", 0, OPTION_PATTERN, FIELD(test), "PATTERN", "keep the time of matching tests"},
    {"logcat", 0, OPTION_LIST, FIELD(logcats), "FILE", "a device log with TestRunner lines"},
    {"results", 0, OPTION_LIST, FIELD(results), "FILE", "CTS test_result.xml or JUnit XML"},
    {"host-log", 0, OPTION_LIST, FIELD(host_logs), "FILE", "Tradefed's host log"},
    {"logcat-zone", 0, OPTION_TEXT, FIELD(logcat_clock.zone), "+HH:MM",
     "the device's time zone, or UTC"},
    {"logcat-start", 0, OPTION_TEXT, FIELD(logcat_clock.start), "STAMP",
     "the log's time when the recording began"},
    {"host-log-zone", 0, OPTION_TEXT, FIELD(host_clock.zone), "+HH:MM",
     "the host's time zone, or UTC"},
    {"host-log-start", 0, OPTION_TEXT, FIELD(host_clock.start), "STAMP",
     "the host's time when the recording began"},
    {0},
};
