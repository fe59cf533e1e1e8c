/* Appends protobuf varints and fields to a buffer. The functions that read them are inline in the
 * header. */
#include "base/protobuf.h"

void proto_put_varint(struct text *message, uint64_t value)
{
    uint8_t bytes[VARINT_MAX_BYTES];
    size_t size = (size_t)(store_varint(bytes, value) - bytes);
    text_append(message, (struct span){(const char *)bytes, size});
}

void proto_put_number(struct text *message, uint32_t field_number, uint64_t value)
{
    proto_put_varint(message, (uint64_t)field_number << 3 | WIRE_VARINT);
    proto_put_varint(message, value);
}

void proto_put_bytes(struct text *message, uint32_t field_number, struct span bytes)
{
    proto_put_varint(message, (uint64_t)field_number << 3 | WIRE_BYTES);
    proto_put_varint(message, bytes.size);
    text_append(message, bytes);
}
