/* Feeds Chrome's JSON to yajl in chunks, and collects the members of one event at a time in its
 * callbacks. The depth of brackets tells where an event begins and ends, so no tree is built. */
#include "formats/chrome/stream.h"

#include <yajl/yajl_parse.h>

#include "base/limits.h"
#include "base/lines.h"

#define SCRIPT_END "</script>"

/* What yajl's callbacks return. */
enum { STOP, GO_ON };
/* The depth of the array of events, counting its own bracket. */
enum { BARE_ARRAY = 1, ARRAY_IN_OBJECT = 2 };

struct stream {
    struct input *input;
    const struct json_listener *listener;
    struct json_faults faults;
    yajl_handle parser;
    uint64_t line;        /* of the first byte that is not consumed, until there is a fault */
    size_t event_end;     /* in the chunk, of the latest event or bracket around the events */
    uint64_t quiet_bytes; /* since the last chunk in which a key ended */

    uint64_t depth;        /* how many brackets are open */
    uint64_t events_depth; /* that of the array of events while it is open, else 0 */
    uint64_t last_events_depth;
    bool is_at_events; /* the latest key was "traceEvents" */
    bool is_in_event;
    bool is_in_fault;                         /* no event has been read since the latest fault */
    enum { IN_OTHER, IN_ARGS, IN_ID2 } inner; /* which member of the event is open */
    enum member member;                       /* whose value comes next */
    struct json_event event;
};

static uint64_t count_line_ends(struct span bytes)
{
    uint64_t count = 0;
    while (bytes.size > 0) {
        size_t size = bytes.size;
        count += span_take_field(&bytes, '\n').size < size;
    }
    return count;
}

static void consume(struct stream *stream, size_t size)
{
    struct span bytes = input_take(stream->input, size);
    if (stream->faults.count == 0)
        stream->line += count_line_ends(bytes);
}

/* The fault is `ahead` bytes past what has been consumed. Faults in a row count as one. */
static void add_fault(struct stream *stream, size_t ahead)
{
    if (stream->faults.count == 0) {
        struct span before = span_first(input_peek(stream->input, 0), ahead);
        stream->faults.first_line = stream->line + count_line_ends(before);
        stream->faults.first_offset = input_offset(stream->input) + ahead;
    }
    stream->faults.count += !stream->is_in_fault;
}

static enum member event_member(struct span key)
{
    static const struct span keys[] = {
        [MEMBER_PHASE] = {"ph", 2},        [MEMBER_NAME] = {"name", 4},
        [MEMBER_CATEGORY] = {"cat", 3},    [MEMBER_PID] = {"pid", 3},
        [MEMBER_TID] = {"tid", 3},         [MEMBER_TIME] = {"ts", 2},
        [MEMBER_LENGTH] = {"dur", 3},      [MEMBER_CPU_TIME] = {"tts", 3},
        [MEMBER_CPU_LENGTH] = {"tdur", 4}, [MEMBER_SCOPE] = {"s", 1},
        [MEMBER_ID] = {"id", 2},
    };
    for (enum member member = MEMBER_PHASE; member < COUNT_OF(keys); member++)
        if (key.size == keys[member].size && *key.data == *keys[member].data &&
            span_same(key, keys[member]))
            return member;
    return MEMBER_OTHER;
}

static enum member inner_member(const struct stream *stream, struct span key)
{
    if (stream->inner == IN_ARGS && span_is(key, "name"))
        return MEMBER_ARGS_NAME;
    if (stream->inner == IN_ARGS && span_is(key, "detail"))
        return MEMBER_ARGS_DETAIL;
    if (stream->inner == IN_ARGS && span_is(key, "avg ms"))
        return MEMBER_ARGS_AVERAGE;
    if (stream->inner == IN_ID2)
        return span_is(key, "local") ? MEMBER_LOCAL_ID : MEMBER_ID;
    return MEMBER_OTHER;
}

static int take_key(void *context, const unsigned char *bytes, size_t size)
{
    struct stream *stream = context;
    struct span key = {(const char *)bytes, size};
    stream->member = MEMBER_OTHER;
    stream->quiet_bytes = 0;
    if (stream->depth == 1) {
        stream->is_at_events = span_is(key, "traceEvents");
        if (span_is(key, "systemTraceEvents") || span_is(key, "androidProcessDump"))
            return STOP;
    } else if (stream->is_in_event && stream->depth == stream->events_depth + 1) {
        stream->member = event_member(key);
        stream->inner = span_is(key, "args") ? IN_ARGS : span_is(key, "id2") ? IN_ID2 : IN_OTHER;
    } else if (stream->is_in_event && stream->depth == stream->events_depth + 2) {
        stream->member = inner_member(stream, key);
    }
    return GO_ON;
}

static int take_number(void *context, const char *bytes, size_t size)
{
    struct stream *stream = context;
    if (stream->member != MEMBER_OTHER) {
        stream->event.members[stream->member].start = stream->event.values.size;
        stream->event.members[stream->member].size = size;
        text_append(&stream->event.values, (struct span){bytes, size});
    }
    stream->member = MEMBER_OTHER;
    return GO_ON;
}

static int take_string(void *context, const unsigned char *bytes, size_t size)
{
    return take_number(context, (const char *)bytes, size);
}

static int open_object(void *context)
{
    struct stream *stream = context;
    if (stream->events_depth != 0 && stream->depth == stream->events_depth) {
        stream->is_in_event = true;
        text_clear(&stream->event.values);
        memset(stream->event.members, 0, sizeof stream->event.members);
    }
    stream->member = MEMBER_OTHER;
    stream->depth++;
    return GO_ON;
}

static int close_object(void *context)
{
    struct stream *stream = context;
    stream->member = MEMBER_OTHER;
    if (--stream->depth == stream->events_depth)
        stream->event_end = yajl_get_bytes_consumed(stream->parser);
    if (stream->depth != stream->events_depth || !stream->is_in_event)
        return GO_ON;
    stream->is_in_event = false;
    /* Some writers end the array with an empty object, so that every event can have a comma. */
    if (stream->event.values.size == 0)
        return GO_ON;
    if (stream->listener->take_event(stream->listener->context, &stream->event))
        stream->is_in_fault = false;
    else
        add_fault(stream, stream->event_end - 1);
    return GO_ON;
}

static int open_array(void *context)
{
    struct stream *stream = context;
    stream->member = MEMBER_OTHER;
    stream->depth++;
    if (stream->depth == BARE_ARRAY || (stream->depth == ARRAY_IN_OBJECT && stream->is_at_events)) {
        stream->last_events_depth = stream->events_depth = stream->depth;
        stream->event_end = yajl_get_bytes_consumed(stream->parser);
    }
    return GO_ON;
}

static int close_array(void *context)
{
    struct stream *stream = context;
    if (stream->depth-- == stream->events_depth)
        stream->events_depth = 0;
    if (stream->depth == 0)
        stream->event_end = yajl_get_bytes_consumed(stream->parser);
    return GO_ON;
}

/* NULL if memory runs out. Names are kept as bytes, so they need not be UTF-8. */
static yajl_handle new_parser(const yajl_callbacks *callbacks, void *context)
{
    yajl_handle parser = yajl_alloc(callbacks, NULL, context);
    if (parser) {
        yajl_config(parser, yajl_dont_validate_strings, 1);
        yajl_config(parser, yajl_allow_multiple_values, 1);
    }
    return parser;
}

static yajl_status feed(yajl_handle parser, struct span bytes)
{
    return yajl_parse(parser, (const unsigned char *)bytes.data, bytes.size);
}

/* Goes on with a new parser, as if the file had so far been `opening`. */
static void restart(struct stream *stream, const char *opening)
{
    static const yajl_callbacks callbacks = {
        .yajl_number = take_number,
        .yajl_string = take_string,
        .yajl_start_map = open_object,
        .yajl_map_key = take_key,
        .yajl_end_map = close_object,
        .yajl_start_array = open_array,
        .yajl_end_array = close_array,
    };
    if (stream->parser)
        yajl_free(stream->parser);
    stream->depth = stream->events_depth = stream->quiet_bytes = 0;
    stream->is_in_event = stream->is_at_events = false;
    stream->member = MEMBER_OTHER;
    stream->parser = new_parser(&callbacks, stream);
    if (stream->parser)
        feed(stream->parser, span_of(opening));
    else
        error_no_memory(&stream->input->failure);
}

/* Consumes up to the first byte that is, or is not, in `set`. Gives that byte, or 0 at the end. */
static char skip_until(struct stream *stream, bool is_in_set, const char *set)
{
    for (struct span ahead; (ahead = input_peek(stream->input, 1)).size > 0;) {
        size_t at = 0;
        while (at < ahead.size && (ahead.data[at] && strchr(set, ahead.data[at])) != is_in_set)
            at++;
        consume(stream, at);
        if (at < ahead.size)
            return (char)(ahead.data[at] ? ahead.data[at] : '?');
    }
    return 0;
}

/* `reached` is how far into the chunk the parser has come. Between events, a comma too many or too
 * few loses nothing. */
static void recover(struct stream *stream, size_t reached)
{
    bool is_between = stream->depth == stream->events_depth;
    consume(stream, is_between ? stream->event_end : reached);
    char next = (char)(is_between ? skip_until(stream, false, ", \t\r\n") : '?');
    /* In a page, the end of the script follows the JSON. */
    if (span_starts_with(input_peek(stream->input, sizeof SCRIPT_END), SCRIPT_END)) {
        input_skip(stream->input, UINT64_MAX);
        return;
    }
    if (next != '{' && next != ']' && next != 0) {
        add_fault(stream, 0);
        stream->is_in_fault = true;
        skip_until(stream, true, "{");
    }
    restart(stream, stream->last_events_depth == BARE_ARRAY ? "[" : "{\"traceEvents\":[");
}

struct text_reader {
    const struct json_listener *listener;
    uint64_t number;
};

static int take_text_line(void *context, const unsigned char *bytes, size_t size)
{
    struct text_reader *reader = context;
    size -= size > 0 && bytes[size - 1] == '\r';
    reader->listener->take_line(reader->listener->context, (struct span){(const char *)bytes, size},
                                ++reader->number);
    return GO_ON;
}

/* Buffers a string up to its next "\n" or its closing quote, and gives the size without that. */
static size_t buffer_text_line(struct input *input)
{
    size_t at = 0;
    for (struct span ahead; (ahead = input_peek(input, at + 2)).size >= at + 2;) {
        for (; at + 1 < ahead.size; at += ahead.data[at] == '\\' ? 2 : 1)
            if (ahead.data[at] == '"' || (ahead.data[at] == '\\' && ahead.data[at + 1] == 'n'))
                return at;
        if (at > LIMIT_LINE_BYTES)
            break;
    }
    return SPAN_ABSENT;
}

/* Reads a string from after its opening quote. Each line goes to yajl as a string of its own. */
static bool read_text(struct stream *stream)
{
    static const yajl_callbacks callbacks = {.yajl_string = take_text_line};
    struct text_reader reader = {stream->listener, 0};
    yajl_handle parser = new_parser(&callbacks, &reader);
    bool ok = parser || error_no_memory(&stream->input->failure);
    for (bool is_last = false; ok && !is_last;) {
        size_t size = buffer_text_line(stream->input);
        struct span ahead = input_peek(stream->input, 0);
        ok = size != SPAN_ABSENT && feed(parser, span_of("\"")) == yajl_status_ok &&
             feed(parser, span_first(ahead, size)) == yajl_status_ok &&
             feed(parser, span_of("\"")) == yajl_status_ok;
        is_last = ok && ahead.data[size] == '"';
        if (ok)
            consume(stream, size + (is_last ? 1 : 2));
    }
    if (parser)
        yajl_free(parser);
    return ok;
}

/* The parser has stopped after a key whose value may be the kernel's text. */
static void read_text_member(struct stream *stream, size_t reached)
{
    consume(stream, reached);
    if (skip_until(stream, false, ": \t\r\n") != '"') {
        restart(stream, "{\"\":");
        return;
    }
    consume(stream, 1);
    stream->event_end = 0;
    if (read_text(stream))
        restart(stream, "{\"\":\"\"");
    else
        recover(stream, 0);
}

static void read_chunk(struct stream *stream, struct span chunk)
{
    stream->event_end = 0;
    yajl_status status = feed(stream->parser, chunk);
    size_t reached = MIN_OF(yajl_get_bytes_consumed(stream->parser), chunk.size);
    stream->quiet_bytes += reached;
    if (status == yajl_status_client_canceled)
        read_text_member(stream, reached);
    else if (status == yajl_status_error)
        recover(stream, MAX_OF(reached, 1));
    else if (stream->quiet_bytes > LIMIT_LINE_BYTES)
        recover(stream, chunk.size);
    else
        consume(stream, chunk.size);
}

struct json_faults json_stream_read(struct input *input, const struct json_listener *listener)
{
    struct stream stream = {.input = input, .listener = listener, .line = 1};
    struct span chunk = input_peek(input, sizeof "\xEF\xBB\xBF");
    consume(&stream, chunk.size - lines_skip_preface(chunk).size);
    restart(&stream, "");
    while (input->failure.kind == ERROR_NONE && listener->failure->kind == ERROR_NONE &&
           (chunk = input_peek(input, 1)).size > 0)
        read_chunk(&stream, chunk);
    /* The format lets a bare array stay open, for programs that may die as they write it. */
    stream.faults.is_cut = stream.depth > (stream.events_depth == BARE_ARRAY ? BARE_ARRAY : 0);
    if (stream.event.values.failed)
        error_no_memory(&input->failure);
    if (stream.parser)
        yajl_free(stream.parser);
    text_free(&stream.event.values);
    return stream.faults;
}
