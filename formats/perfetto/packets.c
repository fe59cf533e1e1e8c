/* Splits a trace into packets, and parses the fields that all packets share. After damage, it skips
 * to the next place where several plausible packets follow each other. */
#include "formats/perfetto/packets.h"

enum {
    PACKET_SEQUENCE = 10,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_STATE_CLEARED = 41,
    PACKET_FOLLOWS_LOSS = 42,
    PACKET_CLOCK = 58,
    PACKET_DEFAULTS = 59,
    PACKET_MACHINE = 98,
};
enum { FLAG_STATE_CLEARED = 1, FLAG_NEEDS_STATE = 2 };
enum { HEADER_MAX_BYTES = 2 * VARINT_MAX_BYTES };
/* These limits keep the work at each byte of damaged data small. */
enum { MAX_FIELDS = 64, LOOKAHEAD_PACKETS = 3, LOOKAHEAD_BYTES = 2 << 20 };

static inline void take_number(struct packet *packet, const struct proto_field *field)
{
    if (field->number == PACKET_TIMESTAMP) {
        packet->timestamp = field->value;
        packet->has_timestamp = true;
    } else if (field->number == PACKET_SEQUENCE) {
        packet->sequence = (uint32_t)field->value;
    } else if (field->number == PACKET_FLAGS) {
        packet->clears_state |= (field->value & FLAG_STATE_CLEARED) != 0;
        packet->needs_state = field->value & FLAG_NEEDS_STATE;
    } else if (field->number == PACKET_STATE_CLEARED) {
        packet->clears_state |= field->value != 0;
    } else if (field->number == PACKET_FOLLOWS_LOSS) {
        packet->follows_loss = field->value != 0;
        packet->loss_causes = (uint32_t)field->value;
    } else if (field->number == PACKET_CLOCK) {
        packet->clock = (uint32_t)field->value;
    } else if (field->number == PACKET_MACHINE) {
        packet->machine = (uint32_t)field->value;
    }
}

bool packet_parse(struct packet *packet, struct span bytes)
{
    struct cursor in = cursor_over(bytes);
    struct proto_field field;
    memset(packet, 0, offsetof(struct packet, payloads));
    packet->whole = bytes;
    packet->payloads[0].kind = 0;
    for (unsigned count = 0; proto_next(&in, &field); count++) {
        if (UNLIKELY(count == MAX_FIELDS || field.number == 0))
            return false;
        if (field.type != WIRE_BYTES)
            take_number(packet, &field);
        else if (field.number == PACKET_INTERNED)
            packet->interned = field.bytes;
        else if (field.number == PACKET_DEFAULTS)
            packet->defaults = field.bytes;
        else if (UNLIKELY(field.number == PAYLOAD_FTRACE && packet->payload_count > 0))
            return false; /* This is the next packet, which a wrong length has swallowed. */
        else if (packet->payload_count < PACKET_MAX_PAYLOADS)
            packet->payloads[packet->payload_count++] = (struct payload){field.number, field.bytes};
    }
    return !in.overrun;
}

static bool is_compressed(const struct packet *packet)
{
    return packet->payloads[0].kind == PAYLOAD_DEFLATED || packet->payloads[0].kind == PAYLOAD_ZSTD;
}

/* Messages inside a packet are often framed just as packets are, but lack these fields. */
static bool is_plausible(const struct packet *packet)
{
    return packet->sequence != 0 || is_compressed(packet) ||
           (packet->has_timestamp && packet->payloads[0].kind >= PAYLOAD_TRACK_EVENT);
}

/* Takes a packet that has its tag and length before it. */
static bool take_framed(struct cursor *in, struct packet *packet)
{
    if (cursor_u8(in) != PACKET_TAG)
        return false;
    struct span bytes = cursor_take(in, cursor_varint(in));
    return !in->overrun && packet_parse(packet, bytes);
}

/* Whether several whole packets come next, or fewer and then the end of the bytes. */
static bool packets_begin(struct span bytes)
{
    struct cursor in = cursor_over(bytes);
    struct packet packet;
    for (int count = 0; count < LOOKAHEAD_PACKETS && in.at < in.end; count++)
        if (!take_framed(&in, &packet) || !is_plausible(&packet))
            return in.overrun && count == LOOKAHEAD_PACKETS - 1;
    return true;
}

/* Whether a packet that parses has in fact swallowed the start of what was put after it. */
static bool hides_packets(struct input *input, size_t size)
{
    struct span ahead = input_peek(input, size + LOOKAHEAD_BYTES);
    for (size_t at = 1; at < size; at++)
        if (ahead.data[at] == PACKET_TAG && packets_begin(span_after(ahead, at)))
            return true;
    return false;
}

static enum packet_status recover(struct input *input, struct damaged_range *damaged_range,
                                  bool is_over_limit)
{
    *damaged_range =
        (struct damaged_range){.offset = input_offset(input), .is_over_limit = is_over_limit};
    for (size_t skipped = 1;;) {
        input_consume(input, skipped);
        struct span ahead = input_peek(input, LOOKAHEAD_BYTES);
        damaged_range->is_at_end = ahead.size == 0;
        if (damaged_range->is_at_end || packets_begin(ahead))
            break;
        const char *tag = memchr(ahead.data + 1, PACKET_TAG, ahead.size - 1);
        skipped = tag ? (size_t)(tag - ahead.data) : ahead.size;
    }
    damaged_range->bytes = input_offset(input) - damaged_range->offset;
    return PACKET_DAMAGED;
}

/* Zeros at the end are padding. Any others may have taken the place of packets. */
static enum packet_status skip_zeros(struct input *input, struct damaged_range *damaged_range)
{
    uint64_t offset = input_offset(input);
    struct span ahead;
    while ((ahead = input_peek(input, PROBE_BYTES)).size > 0 && ahead.data[0] == 0) {
        size_t count = 0;
        while (count < ahead.size && ahead.data[count] == 0)
            count++;
        input_consume(input, count);
    }
    if (ahead.size == 0)
        return PACKET_END;
    struct cursor in = cursor_over(input_peek(input, LOOKAHEAD_BYTES));
    struct packet packet;
    if (take_framed(&in, &packet) && (in.at == in.end || *in.at == PACKET_TAG || *in.at == 0))
        *damaged_range = (struct damaged_range){.is_zeros = true};
    else
        recover(input, damaged_range, false);
    damaged_range->offset = offset;
    damaged_range->bytes = input_offset(input) - offset;
    return PACKET_DAMAGED;
}

/* Passes over a field that is followed by a packet or by the end, unless the field is itself a
 * packet whose tag is damaged. */
static bool skip_other_field(struct input *input)
{
    struct span ahead = input_peek(input, PROBE_BYTES);
    struct cursor in = cursor_over(ahead);
    struct proto_field field;
    struct packet packet;
    if (!proto_next(&in, &field) || (in.at < in.end && *in.at != PACKET_TAG) ||
        (field.type == WIRE_BYTES && packet_parse(&packet, field.bytes) && is_plausible(&packet)))
        return false;
    input_consume(input, ahead.size - cursor_left(&in));
    return true;
}

static inline enum packet_status take_packet(struct input *input, struct packet *packet,
                                             struct damaged_range *damaged_range)
{
    struct span ahead = input_peek(input, HEADER_MAX_BYTES);
    while (UNLIKELY(ahead.size == 0 || ahead.data[0] != PACKET_TAG)) {
        if (ahead.size == 0)
            return PACKET_END;
        if (ahead.data[0] == 0)
            return skip_zeros(input, damaged_range);
        if (!skip_other_field(input))
            return recover(input, damaged_range, false);
        ahead = input_peek(input, HEADER_MAX_BYTES);
    }
    struct cursor header = cursor_over(span_after(ahead, 1));
    uint64_t length = cursor_varint(&header);
    if (UNLIKELY(header.overrun || length > LIMIT_RECORD_BYTES))
        return recover(input, damaged_range, !header.overrun);
    size_t size = ahead.size - cursor_left(&header) + (size_t)length;
    ahead = input_peek(input, size + 1);
    if (UNLIKELY(ahead.size > size && ahead.data[size] != PACKET_TAG)) {
        if (hides_packets(input, size))
            return recover(input, damaged_range, false);
        ahead = input_peek(input, size);
    }
    if (UNLIKELY(ahead.size < size ||
                 !packet_parse(packet, (struct span){ahead.data + size - length, (size_t)length})))
        return recover(input, damaged_range, false);
    input_consume(input, size);
    return PACKET_READ;
}

static void begin_expanding(struct packet_stream *stream, const struct packet *packet)
{
    stream->blob = (struct damaged_range){.offset = input_offset(stream->file) - packet->whole.size,
                                          .bytes = packet->whole.size};
    decompressor_open(&stream->decompressor, packet->payloads[0].kind == PAYLOAD_ZSTD,
                      packet->payloads[0].bytes, &stream->expanded);
    stream->is_decompressing = true;
}

/* Takes the next packet out of a compressed one. If the compression is damaged, the last result is
 * PACKET_DAMAGED. */
static enum packet_status take_expanded(struct packet_stream *stream, struct packet *packet)
{
    enum packet_status status = take_packet(&stream->expanded, packet, &stream->damaged_range);
    if (status == PACKET_READ)
        return status;
    if (status == PACKET_END || stream->damaged_range.is_at_end) {
        status = *stream->expanded.damage ? PACKET_DAMAGED : status;
        error_forward(&stream->file->failure, &stream->expanded.failure);
        input_close(&stream->expanded);
        stream->is_decompressing = false;
    }
    stream->damaged_range = stream->blob;
    return status;
}

enum packet_status packet_next(struct packet_stream *stream, struct packet *packet)
{
    for (;;) {
        enum packet_status status;
        if (stream->is_decompressing && (status = take_expanded(stream, packet)) != PACKET_END)
            return status;
        if (UNLIKELY(stream->file->failure.kind != ERROR_NONE))
            return PACKET_END;
        status = take_packet(stream->file, packet, &stream->damaged_range);
        if (status != PACKET_READ || !is_compressed(packet))
            return status;
        begin_expanding(stream, packet);
    }
}

void packet_stream_close(struct packet_stream *stream)
{
    input_close(&stream->expanded);
    decompressor_free(&stream->decompressor);
}

static bool has_sync_marker(struct span head)
{
    return span_find(head, "\x82\x47\x7a\x76\xb2\x8d\x42\xba\x81\xdc\x33\x32\x6d\x57\xa0\x79") !=
           SPAN_ABSENT;
}

static bool is_text(struct span head)
{
    for (size_t i = 0; i < head.size; i++)
        if ((uint8_t)head.data[i] < '\t' || (uint8_t)head.data[i] >= 0xF8)
            return false;
    return true;
}

enum probe packets_probe(struct span head)
{
    bool starts_well = span_starts_with(head, "\n") && !is_text(head);
    struct cursor in = cursor_over(head);
    struct packet packet;
    size_t plausible = 0;
    size_t with_payload = 0;
    while (starts_well && in.at < in.end && plausible < LOOKAHEAD_PACKETS) {
        if (!take_framed(&in, &packet)) {
            starts_well = in.overrun;
            break;
        }
        plausible += is_plausible(&packet);
        with_payload += packet.payload_count > 0;
    }
    if (starts_well && (plausible > 0 || (with_payload > 0 && !in.overrun)))
        return PROBE_LIKELY;
    return starts_well || plausible > 0 || has_sync_marker(head) ? PROBE_MAYBE : PROBE_NO;
}
