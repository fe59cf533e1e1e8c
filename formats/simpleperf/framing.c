/* Finds the records of a report-sample file. Each is its length, then a message with one field that
 * states its length again. So the next record can be found after damage, and can be trusted. */
#include "base/protobuf.h"
#include "formats/simpleperf/report.h"

enum { HEAD_BYTES = LENGTH_BYTES + 1 + VARINT_MAX_BYTES };

/* The size of the record that starts here, its length included, or 0 if none does. */
static size_t framed_size(struct span ahead)
{
    struct cursor in = cursor_over(span_first(ahead, HEAD_BYTES));
    uint32_t size = cursor_le32(&in);
    size_t left = cursor_left(&in);
    uint8_t tag = cursor_u8(&in);
    uint64_t inner_size = cursor_varint(&in);
    bool fits = !in.overrun && (tag & 0x87) == WIRE_BYTES && tag >> 3 != 0 &&
                size <= LIMIT_RECORD_BYTES && inner_size < size &&
                size - inner_size == left - cursor_left(&in);
    return fits ? LENGTH_BYTES + size : 0;
}

bool report_next_record(struct input *input, struct span *record, struct report_gap *gap)
{
    *gap = (struct report_gap){.offset = input_offset(input)};
    for (struct span ahead; (ahead = input_peek(input, HEAD_BYTES)).size > 0; gap->size++) {
        size_t size = framed_size(ahead);
        if (size > 0 && (ahead = input_peek(input, size)).size >= size) {
            *record = span_after(input_take(input, size), LENGTH_BYTES);
            return true;
        }
        if (gap->size == 0)
            gap->starts_with_end_mark =
                ahead.size >= LENGTH_BYTES && load_le32((const uint8_t *)ahead.data) == 0;
        input_consume(input, 1);
    }
    return false;
}
