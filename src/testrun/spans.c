/* Makes spans in one sweep over a log's events, with at most one test or module open at a time.
 * Each span is clipped to the recording. */
#include "testrun/spans.h"

struct sweep {
    span_list *spans;
    int64_t length_ns;
    struct test_span open; /* with no name while nothing runs */
    bool ok;
};

static void end_span(struct sweep *sweep, int64_t time_ns, enum outcome outcome)
{
    struct test_span span = sweep->open;
    sweep->open = (struct test_span){.start_ns = time_ns};
    if (span.name == 0 || time_ns <= 0 || span.start_ns >= sweep->length_ns)
        return;
    span.start_ns = MAX_OF(span.start_ns, 0);
    span.end_ns = MAX_OF(MIN_OF(time_ns, sweep->length_ns), span.start_ns);
    span.is_cut_off = time_ns > sweep->length_ns;
    span.outcome = span.outcome ? span.outcome : outcome;
    sweep->ok &= ARRAY_PUSH(sweep->spans, span);
}

/* A span that has no end runs on, unless the log stopped before the recording began. */
static bool end_sweep(struct sweep *sweep, const struct test_log *log)
{
    end_span(sweep, log->last_line.time_ns < 0 ? 0 : sweep->length_ns + 1, OUTCOME_INCOMPLETE);
    return sweep->ok;
}

/* A runner runs one test at a time, so a test that has not finished by the next one has crashed. */
bool spans_add_tests(span_list *spans, const struct test_log *log, int64_t length_ns)
{
    struct sweep sweep = {.spans = spans, .length_ns = length_ns, .ok = true};
    for (size_t i = 0; i < log->events.count; i++) {
        const struct test_event *test_event = &log->events.items[i];
        /* A log can begin in the middle of a test. */
        if (i == 0 && test_event->kind != EVENT_STARTED)
            sweep.open =
                (struct test_span){.name = test_event->name, .start_ns = log->first_line.time_ns};
        if (test_event->kind == EVENT_STARTED || test_event->kind == EVENT_BETWEEN_TESTS) {
            end_span(&sweep, test_event->time_ns, OUTCOME_INCOMPLETE);
            sweep.open.name = test_event->kind == EVENT_STARTED ? test_event->name : 0;
        } else if (test_event->name == sweep.open.name && test_event->kind == EVENT_FINISHED) {
            end_span(&sweep, test_event->time_ns, OUTCOME_PASSED);
        } else if (test_event->name == sweep.open.name) {
            sweep.open.outcome =
                test_event->kind == EVENT_FAILED ? OUTCOME_FAILED : OUTCOME_SKIPPED;
        }
    }
    return end_sweep(&sweep, log);
}

bool spans_add_modules(span_list *spans, const struct test_log *log, int64_t length_ns)
{
    struct sweep sweep = {.spans = spans, .length_ns = length_ns, .ok = true};
    for (size_t i = 0; !log->is_sharded && i < log->events.count; i++) {
        const struct test_event *test_event = &log->events.items[i];
        if (test_event->kind == EVENT_MODULE || test_event->kind == EVENT_BETWEEN_TESTS) {
            end_span(&sweep, test_event->time_ns, OUTCOME_UNKNOWN);
            sweep.open.name = test_event->name;
        }
    }
    return end_sweep(&sweep, log);
}

static int compare_spans(const void *left, const void *right)
{
    const struct test_span *a = left;
    const struct test_span *b = right;
    if (a->start_ns != b->start_ns)
        return COMPARE(a->start_ns, b->start_ns);
    return a->end_ns != b->end_ns ? COMPARE(a->end_ns, b->end_ns) : COMPARE(a->name, b->name);
}

void spans_settle(span_list *spans)
{
    ARRAY_SORT(spans, compare_spans);
    size_t count = 0;
    for (size_t i = 0; i < spans->count; i++) {
        const struct test_span *span = &spans->items[i];
        if (count == 0 || spans->items[count - 1].name != span->name ||
            spans->items[count - 1].end_ns <= span->start_ns)
            spans->items[count++] = *span;
    }
    spans->count = count;
}
