/* The TestRunner lines of a device's log, in any of logcat's formats that has times, or as Android
 * Studio shows them. */
#include <ctype.h>

#include "base/lines.h"
#include "base/text.h"
#include "testrun/test_log.h"

bool runner_parse(struct span message, struct interner *names, struct test_event *test_event)
{
    static const struct {
        const char *prefix;
        enum test_event_kind kind;
    } forms[] = {
        {"started: ", EVENT_STARTED},
        {"finished: ", EVENT_FINISHED},
        {"failed: ", EVENT_FAILED},
        {"assumption failed: ", EVENT_SKIPPED},
        {"run started: ", EVENT_BETWEEN_TESTS},
        {"run finished: ", EVENT_BETWEEN_TESTS},
    };
    message = span_trim(span_take_field(&message, '\n'));
    test_event->kind = EVENT_NONE;
    test_event->name = 0;
    for (size_t i = 0; i < COUNT_OF(forms) && test_event->kind == EVENT_NONE; i++)
        if (span_take_prefix(&message, forms[i].prefix))
            test_event->kind = forms[i].kind;
    if (test_event->kind == EVENT_NONE || test_event->kind == EVENT_BETWEEN_TESTS)
        return true;
    /* JUnit writes method(package.Class), and the method's parameters can hold brackets too. */
    size_t bracket = span_ends_with(message, ")") ? span_find_last(message, '(') : SPAN_ABSENT;
    struct text name = {0};
    if (bracket != SPAN_ABSENT) {
        text_append(&name, span_after(span_first(message, message.size - 1), bracket + 1));
        text_add_char(&name, '#');
    }
    text_append(&name, span_first(message, bracket));
    test_event->name = name.failed ? 0 : interner_add(names, text_span(&name));
    text_free(&name);
    return test_event->name != 0;
}

static bool is_priority(struct span word)
{
    return word.size == 1 && isupper((unsigned char)*word.data);
}

/* The process is the last number but one before the tag, since a user's id can come first. */
static int64_t find_pid(struct span head)
{
    int64_t numbers[2] = {-1, -1};
    for (size_t at = 0; at < head.size; at++) {
        size_t size = 0;
        while (at + size < head.size && isdigit((unsigned char)head.data[at + size]))
            size++;
        uint64_t number;
        if (span_to_decimal((struct span){head.data + at, size}, &number) && number <= INT32_MAX) {
            numbers[0] = numbers[1];
            numbers[1] = (int64_t)number;
        }
        at += size;
    }
    return numbers[0];
}

static bool starts_with_digit(struct span word)
{
    return word.size > 0 && isdigit((unsigned char)*word.data);
}

/* Whether what stands before "TestRunner" leaves it as the tag: "1 2 I ", "I/" or "1-2  ". */
static bool precedes_tag(struct span head)
{
    bool is_apart = span_ends_with(head, " ") || span_ends_with(head, "\t");
    struct span previous = {"", 0};
    struct span last = previous;
    for (struct span word; (word = span_take_word(&head)).size > 0; last = word)
        previous = last;
    if (previous.size > 0 && !starts_with_digit(previous))
        return false;
    if (!is_apart)
        return last.size == 2 && span_ends_with(last, "/");
    return is_priority(last) || (starts_with_digit(last) && span_find(last, "-") != SPAN_ABSENT);
}

/* Leaves the message in `rest`, which is "]" in the format `long`. */
static bool take_runner_head(struct span *rest, int64_t *pid)
{
    size_t tag = span_find(*rest, RUNNER_TAG);
    if (tag == SPAN_ABSENT || !precedes_tag(span_first(*rest, tag)))
        return false;
    *pid = find_pid(span_take_field(&(struct span){rest->data, tag}, '/'));
    *rest = span_trim(span_after(*rest, tag + strlen(RUNNER_TAG)));
    if (span_take_prefix(rest, "(")) {
        uint64_t number;
        if (span_to_decimal(span_trim(span_take_field(rest, ')')), &number) && number <= INT32_MAX)
            *pid = (int64_t)number;
    }
    if (span_take_prefix(rest, ":") || span_is(*rest, "]"))
        return true;
    /* Android Studio puts the package and the priority after the tag. */
    struct span word = span_take_word(rest);
    return is_priority(word) || is_priority(span_take_word(rest));
}

struct reading {
    struct interner *names;
    struct test_log *log;
    struct test_event test_event;
    bool awaits_message, has_bare_runner_line;
};

static bool read_line(struct reading *reading, struct span line)
{
    struct test_event *test_event = &reading->test_event;
    if (!reading->awaits_message) {
        span_take_prefix(&line, "[ ");
        if (!timestamp_take(&line, &test_event->timestamp)) {
            reading->has_bare_runner_line |= span_find(line, RUNNER_TAG) != SPAN_ABSENT;
            return true;
        }
        test_log_extend(reading->log, test_event->timestamp);
        if (!take_runner_head(&line, &test_event->pid))
            return true;
    }
    reading->awaits_message = span_is(line, "]");
    return runner_parse(line, reading->names, test_event) &&
           (test_event->kind == EVENT_NONE || ARRAY_PUSH(&reading->log->events, *test_event));
}

bool logcat_read(struct input *input, struct interner *names, struct test_log *log,
                 struct error *error)
{
    struct reading reading = {.names = names, .log = log};
    struct lines lines = {.input = input};
    for (struct span line; lines_next(&lines, &line);)
        if (span_trim(line).size > 0 && !read_line(&reading, line))
            return error_no_memory(error);
    if (!error_forward(error, &input->failure))
        return false;
    return log->has_stamps || lines.number == 0 ||
           error_set(error, ERROR_INPUT,
                     "%s; save the log with 'adb logcat -v threadtime -v epoch'",
                     reading.has_bare_runner_line ? "its lines have no times"
                                                  : "no line starts with a time, as logcat's do");
}
