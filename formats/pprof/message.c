/* Recognizes a pprof message, and reads its top-level fields one at a time. Nested messages are
 * stored undecoded, and a file that is cut keeps the fields before the cut. */
#include "formats/pprof/message.h"

enum { MAX_FIELD_HEAD_BYTES = 2 * VARINT_MAX_BYTES };

static bool holds_bytes(uint32_t number)
{
    return number <= PPROF_STRING || number == PPROF_PERIOD_TYPE;
}

static bool is_known_field(const struct proto_field *field)
{
    if (field->number == 0 || field->number >= PPROF_FIELDS_END)
        return false;
    if (field->number == PPROF_COMMENT && field->type == WIRE_BYTES)
        return true;
    return field->type == (holds_bytes(field->number) ? WIRE_BYTES : WIRE_VARINT);
}

/* This tells a pprof file from a Perfetto trace, whose packets are field 1 too. */
static bool is_sample_type(struct span bytes)
{
    struct cursor message = cursor_over(bytes);
    for (struct proto_field field; proto_next(&message, &field);)
        if (field.type != WIRE_VARINT || (field.number != TYPE_NAME && field.number != TYPE_UNIT))
            return false;
    return !message.overrun;
}

enum probe pprof_message_probe(struct span head)
{
    enum { CONVINCING_FIELDS = 8 };
    struct cursor message = cursor_over(head);
    size_t types = 0, others = 0;
    for (struct proto_field field; proto_next(&message, &field);) {
        bool is_type = field.number == PPROF_SAMPLE_TYPE;
        if (!is_known_field(&field) || (is_type && !is_sample_type(field.bytes)))
            return types > 0 && others >= CONVINCING_FIELDS ? PROBE_LIKELY : PROBE_NO;
        types += is_type && field.bytes.size > 0;
        others += !is_type;
    }
    if (types > 0)
        return PROBE_SURE;
    return others >= CONVINCING_FIELDS && head.size == PROBE_BYTES ? PROBE_MAYBE : PROBE_NO;
}

bool pprof_take_field(struct input *input, struct proto_field *field, struct span *encoded,
                      bool *is_cut)
{
    struct span ahead = input_peek(input, MAX_FIELD_HEAD_BYTES);
    struct cursor cursor = cursor_over(ahead);
    if ((cursor_varint(&cursor) & 7) == WIRE_BYTES) {
        uint64_t size = cursor_varint(&cursor);
        if (size <= LIMIT_RECORD_BYTES)
            ahead = input_peek(input, ahead.size - cursor_left(&cursor) + size);
    }
    cursor = cursor_over(ahead);
    bool has_field = proto_next(&cursor, field) && field->number != 0;
    *is_cut = !has_field && ahead.size > 0;
    *encoded = span_first(ahead, ahead.size - cursor_left(&cursor));
    input_consume(input, encoded->size);
    return has_field;
}

static void keep_field(struct pprof_message *message, struct proto_field *field)
{
    struct profile *profile = message->profile;
    if (field->number == PPROF_COMMENT) {
        struct numbers comments = numbers_of(field);
        for (uint64_t number; next_number(&comments, &number);)
            profile_check(profile, ARRAY_PUSH(&message->comments, number));
    } else if (holds_bytes(field->number)) {
        uint32_t number = interner_add(&message->store, field->bytes);
        profile_check(profile, number && ARRAY_PUSH(&message->tables[field->number],
                                                    interner_get(&message->store, number)));
    } else {
        message->numbers[field->number] = field->value;
    }
}

void pprof_message_read(struct pprof_message *message, struct input *input)
{
    struct proto_field field;
    struct span encoded;
    while (!profile_failed(message->profile) &&
           pprof_take_field(input, &field, &encoded, &message->is_cut)) {
        message->end_offset = input_offset(input);
        if (!is_known_field(&field))
            continue;
        message->sample_count += field.number == PPROF_SAMPLE;
        if (field.number == PPROF_SAMPLE)
            spool_append(&message->samples, encoded.data, encoded.size, &message->profile->failure);
        else
            keep_field(message, &field);
    }
}

void pprof_message_free(struct pprof_message *message)
{
    for (size_t i = 0; i < PPROF_FIELDS_END; i++)
        ARRAY_FREE(&message->tables[i]);
    interner_free(&message->store);
    ARRAY_FREE(&message->comments);
    spool_free(&message->samples);
}

struct span pprof_string(const struct pprof_message *message, uint64_t number)
{
    const span_list *strings = &message->tables[PPROF_STRING];
    return number < strings->count ? strings->items[number] : span_of("");
}
