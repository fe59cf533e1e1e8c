/* The protobuf wire format, field by field. */
#ifndef BASE_PROTOBUF_H
#define BASE_PROTOBUF_H

#include "base/cursor.h"
#include "base/text.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

struct proto_field {
    uint32_t number;
    enum wire_type type;
    uint64_t value;    /* 0 for WIRE_BYTES */
    struct span bytes; /* empty for the other types */
};

/* False at the end of the message. If the message is malformed, `overrun` is set too. */
static ALWAYS_INLINE bool proto_next(struct cursor *message, struct proto_field *field)
{
    uint64_t tag, size;
    if (message->at == message->end || !cursor_take_varint(message, &tag))
        return false;
    *field =
        (struct proto_field){.number = (uint32_t)(tag >> 3), .type = (enum wire_type)(tag & 7)};
    if (field->type == WIRE_VARINT)
        return cursor_take_varint(message, &field->value);
    if (field->type == WIRE_BYTES) {
        if (UNLIKELY(!cursor_take_varint(message, &size) || size > cursor_left(message)))
            return cursor_fail(message);
        field->bytes = cursor_take(message, size);
        return true;
    }
    if (field->type != WIRE_FIXED64 && field->type != WIRE_FIXED32)
        return cursor_fail(message);
    field->value = cursor_le(message, field->type == WIRE_FIXED64 ? 8 : 4);
    return !message->overrun;
}

/* A nested message is built in a text of its own, then put as bytes. */
void proto_put_varint(struct text *message, uint64_t value);
void proto_put_number(struct text *message, uint32_t field_number, uint64_t value);
void proto_put_bytes(struct text *message, uint32_t field_number, struct span bytes);

#endif
