#include "cli/testrun_options.h"

#include "analysis/testrun/testrun.h"

#define FIELD(name) offsetof(struct testrun_options, name)

const struct option_spec testrun_specs[] = {
    {"test", 0, OPTION_PATTERN, FIELD(test), "PATTERN", "keep the time of matching tests"},
    {"logcat", 0, OPTION_LIST, FIELD(logcats), "FILE", "a device log with TestRunner lines"},
    {"results", 0, OPTION_LIST, FIELD(results), "FILE", "CTS test_result.xml or JUnit XML"},
    {"host-log", 0, OPTION_LIST, FIELD(host_logs), "FILE", "Tradefed's host log"},
    {0},
};
