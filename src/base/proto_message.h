/* The fields of a protobuf message, by number. */
#ifndef BASE_PROTO_MESSAGE_H
#define BASE_PROTO_MESSAGE_H

#include "base/protobuf.h"

enum { MESSAGE_FIELDS = 64 };

/* Holds the last value of each field below MESSAGE_FIELDS. */
struct proto_message {
    uint64_t has_number, has_bytes; /* a bit for each field */
    uint64_t numbers[MESSAGE_FIELDS];
    struct span bytes[MESSAGE_FIELDS];
};

/* Returns false if the message is malformed. The fields before the fault are kept. */
static inline bool message_read(struct proto_message *message, struct span bytes)
{
    struct cursor in = cursor_over(bytes);
    struct proto_field field;
    uint64_t has_number = 0;
    uint64_t has_bytes = 0;
    while (proto_next(&in, &field)) {
        if (field.number >= MESSAGE_FIELDS)
            continue;
        if (field.type == WIRE_BYTES) {
            has_bytes |= UINT64_C(1) << field.number;
            message->bytes[field.number] = field.bytes;
        } else {
            has_number |= UINT64_C(1) << field.number;
            message->numbers[field.number] = field.value;
        }
    }
    message->has_number = has_number;
    message->has_bytes = has_bytes;
    return !in.overrun;
}

static inline bool message_has(const struct proto_message *message, unsigned field)
{
    return (message->has_number | message->has_bytes) >> field & 1;
}

/* An absent field reads as 0, or as empty. */
static inline uint64_t message_number(const struct proto_message *message, unsigned field)
{
    return message->has_number >> field & 1 ? message->numbers[field] : 0;
}

static inline int32_t message_id(const struct proto_message *message, unsigned field)
{
    return (int32_t)message_number(message, field);
}

static inline struct span message_bytes(const struct proto_message *message, unsigned field)
{
    return message->has_bytes >> field & 1 ? message->bytes[field] : (struct span){"", 0};
}

/* Takes the next value of a repeated string or message. */
static inline bool next_bytes(struct cursor *in, uint32_t number, struct span *bytes)
{
    struct proto_field field;
    while (proto_next(in, &field)) {
        if (field.number == number && field.type == WIRE_BYTES) {
            *bytes = field.bytes;
            return true;
        }
    }
    return false;
}

/* The first string or message in field `number`, or empty. MESSAGE_FIELDS is no limit here. */
static inline struct span first_bytes(struct span message, uint32_t number)
{
    struct cursor in = cursor_over(message);
    struct span bytes = {"", 0};
    next_bytes(&in, number, &bytes);
    return bytes;
}

/* The first number in field `number`, or 0. */
static inline uint64_t first_number(struct span message, uint32_t number)
{
    struct cursor in = cursor_over(message);
    for (struct proto_field field; proto_next(&in, &field);)
        if (field.number == number)
            return field.value;
    return 0;
}

/* Goes through a repeated number, packed or not. */
struct numbers {
    struct cursor rest, packed;
    uint32_t number;
    const uint64_t
        *unpacked; /* the value of a single field that is not packed, until it is taken */
};

/* Iterates over the values of one field, which must outlive the iterator. */
static inline struct numbers numbers_of(const struct proto_field *field)
{
    return (struct numbers){.packed = cursor_over(field->bytes),
                            .unpacked = field->type == WIRE_BYTES ? NULL : &field->value};
}

/* Iterates over the values of all the fields with that number. */
static inline struct numbers numbers_in(struct span message, uint32_t number)
{
    return (struct numbers){.rest = cursor_over(message), .number = number};
}

static ALWAYS_INLINE bool next_number(struct numbers *numbers, uint64_t *value)
{
    while (numbers->packed.at == numbers->packed.end) {
        struct proto_field field;
        if (numbers->unpacked) {
            *value = *numbers->unpacked;
            numbers->unpacked = NULL;
            return true;
        }
        if (!proto_next(&numbers->rest, &field))
            return false;
        if (field.number != numbers->number)
            continue;
        *value = field.value;
        if (field.type != WIRE_BYTES)
            return true;
        numbers->packed = cursor_over(field.bytes);
    }
    return cursor_take_varint(&numbers->packed, value);
}

/* Moves `inner` into `outer`, as a field. */
static inline void message_nest(struct text *outer, uint32_t number, struct text *inner)
{
    proto_put_bytes(outer, number, text_span(inner));
    outer->failed |= inner->failed;
    text_clear(inner);
}

#endif
