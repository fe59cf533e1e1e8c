/* Reads CTS and JUnit XML with one handler of elements, and merges what each source says about a
 * test. Where sources disagree, the test gets OUTCOME_MIXED or SEVERAL_MODULES. */
#include "testrun/test_results.h"

#include <strings.h>

#include "base/text.h"
#include "base/xml.h"

struct reading {
    struct test_results *test_results;
    struct text class_name, name;
    uint32_t module;
    /* JUnit gives the outcome inside the test's element, so a test waits here for the next. */
    uint32_t test;
    struct test_results_entry entry;
};

static bool add_entry(struct test_results *test_results, uint32_t test,
                      struct test_results_entry entry)
{
    if (!ARRAY_EXTEND(&test_results->entries, (size_t)test + 1))
        return false;
    struct test_results_entry *known = &test_results->entries.items[test];
    if (entry.module && known->module != entry.module)
        known->module = known->module ? SEVERAL_MODULES : entry.module;
    if (entry.outcome && known->outcome != entry.outcome)
        known->outcome = known->outcome ? OUTCOME_MIXED : entry.outcome;
    return true;
}

static bool end_test(struct reading *reading)
{
    uint32_t test = reading->test;
    reading->test = 0;
    reading->test_results->result_count += test != 0;
    return test == 0 || add_entry(reading->test_results, test, reading->entry);
}

static bool begin_test(struct reading *reading, const char *class_name, const char *method,
                       enum outcome outcome)
{
    if (!end_test(reading))
        return false;
    text_clear(&reading->name);
    text_printf(&reading->name, "%s%s%s", class_name, *class_name ? "#" : "", method);
    reading->test = interner_add(&reading->test_results->names, text_span(&reading->name));
    reading->entry = (struct test_results_entry){reading->module, outcome};
    return reading->test != 0 && !reading->name.failed && !reading->class_name.failed;
}

static bool set_module(struct reading *reading, const char *name)
{
    reading->module = *name ? interner_add(&reading->test_results->names, span_of(name)) : 0;
    return reading->module != 0 || !*name;
}

static enum outcome cts_outcome(const char *result)
{
    if (strcasecmp(result, "pass") == 0)
        return OUTCOME_PASSED;
    if (strcasecmp(result, "fail") == 0)
        return OUTCOME_FAILED;
    bool is_skipped = strcasecmp(result, "ignored") == 0 || strcasecmp(result, "skipped") == 0 ||
                      strcasecmp(result, "assumption_failure") == 0;
    return is_skipped ? OUTCOME_SKIPPED : OUTCOME_INCOMPLETE;
}

static bool read_element(struct reading *reading, const struct xml_element *element)
{
    struct span tag = span_of(element->name);
    const char *name = xml_attribute(element, "name");
    if (span_is(tag, "Module") || span_is(tag, "testsuite"))
        return end_test(reading) && set_module(reading, name);
    /* Gradle names the suite after one of its classes, and tells the module here. */
    if (span_is(tag, "property") && strcmp(name, "project") == 0)
        return set_module(reading, xml_attribute(element, "value"));
    if (span_is(tag, "Test"))
        return begin_test(reading, text_string(&reading->class_name), name,
                          cts_outcome(xml_attribute(element, "result")));
    if (span_is(tag, "testcase"))
        return begin_test(reading, xml_attribute(element, "classname"), name, OUTCOME_PASSED);
    if (span_is(tag, "TestCase")) {
        text_clear(&reading->class_name);
        text_add(&reading->class_name, name);
    } else if (span_is(tag, "failure") || span_is(tag, "error")) {
        reading->entry.outcome = OUTCOME_FAILED;
    } else if (span_is(tag, "skipped")) {
        reading->entry.outcome = OUTCOME_SKIPPED;
    }
    return true;
}

static bool on_element(void *reading, const struct xml_element *element, struct error *error)
{
    struct span tag = span_of(element->name);
    if (element->depth == 0 && !span_is(tag, "Result") && !span_is(tag, "testsuites") &&
        !span_is(tag, "testsuite"))
        return error_set(error, ERROR_INPUT,
                         "the root element is <%s>, but CTS results have <Result>, and JUnit's "
                         "<testsuites> or <testsuite>",
                         element->name);
    return read_element(reading, element) || error_no_memory(error);
}

bool test_results_read_results(struct test_results *test_results, struct input *input,
                               struct error *error)
{
    struct reading reading = {.test_results = test_results};
    const struct xml_handler handler = {on_element, &reading, false, ERROR_INPUT};
    bool ok = xml_read(input, &handler, error) && (end_test(&reading) || error_no_memory(error));
    text_free(&reading.class_name);
    text_free(&reading.name);
    return ok;
}

bool test_results_add_host_log(struct test_results *test_results, const struct test_log *log)
{
    struct test_results_entry entry = {0};
    bool ok = true;
    for (size_t i = 0; ok && !log->is_sharded && i < log->events.count; i++) {
        const struct test_event *test_event = &log->events.items[i];
        if (test_event->kind == EVENT_MODULE)
            entry.module = test_event->name;
        else if (test_event->name != 0)
            ok = add_entry(test_results, test_event->name, entry);
    }
    return ok;
}

struct test_results_entry test_results_find(const struct test_results *test_results, uint32_t test)
{
    return test < test_results->entries.count ? test_results->entries.items[test]
                                              : (struct test_results_entry){0};
}

void test_results_free(struct test_results *test_results)
{
    interner_free(&test_results->names);
    ARRAY_FREE(&test_results->entries);
}

const char *outcome_name(enum outcome outcome)
{
    static const char *const names[] = {
        [OUTCOME_UNKNOWN] = "",
        [OUTCOME_PASSED] = "passed",
        [OUTCOME_FAILED] = "failed",
        [OUTCOME_SKIPPED] = "skipped",
        [OUTCOME_INCOMPLETE] = "incomplete",
        [OUTCOME_MIXED] = "mixed",
    };
    return names[outcome];
}
