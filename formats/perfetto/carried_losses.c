/* Encodes notes on losses as trace attributes, and restores them when the trace is read. An
 * attribute that does not parse still counts as a loss, with the code "trace-damaged". */
#include "formats/perfetto/carried_losses.h"

#include <inttypes.h>

#include "base/escape.h"
#include "formats/perfetto/losses.h"
#include "model/sample_count.h"

#define KEY_PREFIX "tracemill.loss."

enum { ATTRIBUTE = 1, ATTRIBUTE_KEY = 1, ATTRIBUTE_STRING = 3 };
enum { COUNTS_SAMPLES = 1, IS_AT_LEAST = 2, IS_ELSEWHERE = 4, HAS_TIME = 8 };
enum { COUNT, FLAGS, START, END, KEPT, NUMBER_COUNT };

static void append_loss(const struct profile *profile, const struct note *note, uint64_t origin_ns,
                        struct text *out)
{
    bool has_time = note->has_time && origin_ns > 0;
    uint64_t shift = origin_ns - profile_start(profile);
    struct sample_count samples = count_samples(profile);
    unsigned flags = (note->counts_samples ? COUNTS_SAMPLES : 0) |
                     (note->is_at_least ? IS_AT_LEAST : 0) |
                     (note->is_elsewhere ? IS_ELSEWHERE : 0) | (has_time ? HAS_TIME : 0);
    text_printf(out, "%s\n%" PRIu64 " %u %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", note->code,
                note->count, flags, has_time ? note->start + shift : 0,
                has_time ? note->end + shift : 0,
                note->counts_samples ? samples.kept + samples.narrowed : 0);
    struct span advice = span_of(note->advice);
    escape_utf8(out, span_find(advice, "\n") == SPAN_ABSENT ? note->advice : "");
    text_add_char(out, '\n');
    escape_utf8(out, note->message);
}

void carry_losses(const struct profile *profile, uint64_t origin_ns, struct text *attributes)
{
    struct text attribute = {0};
    struct text part = {0};
    for (size_t i = 0; i < profile->notes.count; i++) {
        if (profile->notes.items[i].kind != NOTE_LOSS)
            continue;
        text_printf(&part, KEY_PREFIX "%zu", i);
        message_nest(&attribute, ATTRIBUTE_KEY, &part);
        append_loss(profile, &profile->notes.items[i], origin_ns, &part);
        message_nest(&attribute, ATTRIBUTE_STRING, &part);
        message_nest(attributes, ATTRIBUTE, &attribute);
    }
    text_free(&attribute);
    text_free(&part);
}

static void restore_loss(struct perfetto_trace *trace, struct span value)
{
    struct profile *profile = trace->profile;
    const char *code = profile_string(profile, span_take_field(&value, '\n'));
    struct span line = span_take_field(&value, '\n');
    uint64_t numbers[NUMBER_COUNT] = {0};
    bool is_whole = *code && strspn(code, "abcdefghijklmnopqrstuvwxyz0123456789-") == strlen(code);
    for (size_t i = 0; is_whole && i < NUMBER_COUNT; i++)
        is_whole = span_to_decimal(span_take_word(&line), &numbers[i]);
    uint64_t flags = is_whole ? numbers[FLAGS] : 0;
    struct note note = {.kind = NOTE_LOSS,
                        .code = is_whole ? code : "trace-damaged",
                        .count = is_whole ? numbers[COUNT] : 0,
                        .counts_samples = flags & COUNTS_SAMPLES,
                        .kept_samples = is_whole ? MIN_OF(numbers[KEPT], (uint64_t)INT64_MAX) : 0,
                        .is_at_least = flags & IS_AT_LEAST,
                        .is_elsewhere = flags & IS_ELSEWHERE,
                        .has_time = flags & HAS_TIME,
                        .start = timeline_time(trace, numbers[START]),
                        .end = timeline_time(trace, numbers[END]),
                        .advice = profile_string(profile, span_take_field(&value, '\n'))};
    profile_note(profile, note, "%.*s", SPAN_ARGS(value));
}

void restore_losses(struct perfetto_trace *trace)
{
    struct cursor in = cursor_over(text_span(&trace->session.attributes));
    for (struct span attribute; next_bytes(&in, ATTRIBUTE, &attribute);)
        if (span_starts_with(first_bytes(attribute, ATTRIBUTE_KEY), KEY_PREFIX))
            restore_loss(trace, first_bytes(attribute, ATTRIBUTE_STRING));
    set_reach_of_losses(trace, CONTENT_ALL);
}
