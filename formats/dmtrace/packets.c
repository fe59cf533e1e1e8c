/* Versions 4 and 5: packets of differences. Two encodings share these version numbers. In the older
 * one, each entry names its method and counts in ns. In the newer, only a call names its method,
 * and time is in ticks of a counter whose rate the header may give. */
#include "base/cursor.h"
#include "base/time_units.h"
#include "formats/dmtrace/method_log.h"

enum packet_kind { PACKET_THREAD, PACKET_METHOD, PACKET_ENTRIES, PACKET_SUMMARY };
enum encoding { ENCODING_UNKNOWN, ENCODING_BY_METHOD, ENCODING_BY_TICKS };

/* The sizes of the numbers that lead to a packet's body. */
static const struct packet_shape {
    size_t id_bytes, count_bytes, length_bytes;
} shapes[] = {
    [PACKET_THREAD] = {4, 0, 2},
    [PACKET_METHOD] = {8, 0, 2},
    [PACKET_ENTRIES] = {4, 3, 4},
    [PACKET_SUMMARY] = {0, 0, 2},
};

struct packet {
    enum packet_kind kind;
    uint64_t id, count;
    struct span body;
};

struct packet_reader {
    struct method_log *log;
    enum encoding encoding;
    uint64_t first_tick, ticks_per_second;
    bool has_summary, knows_clock;
};

/* The running values of one packet. */
struct entry {
    uint64_t word; /* the method or the ticks, with the action in its low bits */
    uint64_t method, wall, cpu;
    bool has_method;
};

static enum log_action action_of(const struct entry *entry)
{
    return (enum log_action)(entry->word & ACTION_MASK);
}

static bool next_entry(struct cursor *body, enum encoding encoding, bool is_dual,
                       struct entry *entry)
{
    entry->word += (uint64_t)cursor_signed_varint(body);
    entry->has_method = encoding == ENCODING_BY_METHOD || action_of(entry) == ACTION_ENTRY;
    if (encoding == ENCODING_BY_METHOD) {
        entry->method = entry->word & ~(uint64_t)ACTION_MASK;
        entry->wall += cursor_varint(body);
        entry->cpu += is_dual ? cursor_varint(body) : 0;
    } else {
        entry->wall = entry->word >> 2;
        entry->cpu += is_dual ? cursor_varint(body) : 0;
        entry->method += entry->has_method ? (uint64_t)cursor_signed_varint(body) : 0;
    }
    return !body->overrun;
}

/* 0 if the packet cannot be in that encoding, and else a score that rises with each call to a
 * listed method. */
static uint64_t rate_fit(const struct method_log *log, const struct packet *packet,
                         enum encoding encoding)
{
    struct cursor body = cursor_over(packet->body);
    struct entry entry = {0};
    uint64_t fit = 1;
    for (uint64_t i = 0; i < packet->count; i++) {
        if (!next_entry(&body, encoding, log->clock_count > 1, &entry))
            return 0;
        fit += action_of(&entry) == ACTION_ENTRY && map_get(&log->methods.map, entry.method);
    }
    return cursor_left(&body) == 0 ? fit : 0;
}

static enum encoding choose_encoding(struct packet_reader *reader, const struct packet *packet)
{
    if (reader->encoding != ENCODING_UNKNOWN)
        return reader->encoding;
    uint64_t by_method = rate_fit(reader->log, packet, ENCODING_BY_METHOD);
    uint64_t by_ticks = rate_fit(reader->log, packet, ENCODING_BY_TICKS);
    enum encoding better = by_ticks > by_method ? ENCODING_BY_TICKS : ENCODING_BY_METHOD;
    if (by_ticks != by_method)
        reader->encoding = better;
    return better;
}

static uint64_t wall_ns(const struct packet_reader *reader, uint64_t ticks)
{
    uint64_t rate = reader->ticks_per_second;
    ticks -= ticks >= reader->first_tick ? reader->first_tick : 0;
    return rate ? ticks / rate * NS_PER_SECOND + ticks % rate * NS_PER_SECOND / rate : ticks;
}

/* A CPU clock alone counts in ns, and not in ticks. Until the summary has named the clock, such a
 * clock is recognized by starting near 0, long before the counter's first tick. */
static void learn_clock(struct packet_reader *reader, uint64_t first_time)
{
    enum method_clock clock = reader->log->options.clock;
    bool is_cpu =
        clock == LOG_CLOCK_UNSTATED ? first_time < reader->first_tick / 2 : clock == LOG_CLOCK_CPU;
    reader->knows_clock = true;
    if (is_cpu && reader->log->clock_count == 1) {
        reader->first_tick = reader->ticks_per_second = 0;
        reader->log->options.clock = LOG_CLOCK_CPU;
    }
}

static void read_entries(struct packet_reader *reader, const struct packet *packet, bool is_whole)
{
    struct method_log *log = reader->log;
    if (!is_whole && reader->encoding == ENCODING_UNKNOWN)
        return;
    enum encoding encoding = choose_encoding(reader, packet);
    struct log_thread *thread = log_thread(log, packet->id);
    struct cursor body = cursor_over(packet->body);
    struct entry entry = {0};
    uint64_t left = packet->count;
    for (; thread && left > 0 && !profile_failed(log->profile) &&
           next_entry(&body, encoding, log->clock_count > 1, &entry);
         left--) {
        if (UNLIKELY(!reader->knows_clock))
            learn_clock(reader, entry.wall);
        struct log_record record = {
            action_of(&entry), entry.has_method ? log_method(log, entry.method) : 0, {entry.cpu}};
        record.clocks[log->clock_count - 1] = wall_ns(reader, entry.wall);
        log_event(log, thread, &record);
    }
    log->bad_records += is_whole ? left + (left == 0 && cursor_left(&body) > 0) : 0;
}

static void read_summary(struct packet_reader *reader, struct span text)
{
    if (!reader->has_summary)
        log_read_closing_key(reader->log, text);
    reader->has_summary = true;
}

/* A damaged difference shifts all later times of its packet, so only the length of the recording
 * shows it up. The summary gives that, and is the last packet. */
static void read_summary_ahead(struct packet_reader *reader, struct input *input)
{
    enum { MOST_AHEAD_BYTES = 16 << 20, HEAD_BYTES = 3 };
    if (input->file_bytes >= MOST_AHEAD_BYTES)
        return;
    struct span rest = input_peek(input, MOST_AHEAD_BYTES);
    if (rest.size >= MOST_AHEAD_BYTES)
        return;
    for (size_t size = 1; size <= UINT16_MAX && size + HEAD_BYTES <= rest.size; size++) {
        struct span text = span_after(rest, rest.size - size);
        const uint8_t *head = (const uint8_t *)text.data - HEAD_BYTES;
        if (head[0] == PACKET_SUMMARY && load_le16(head + 1) == size &&
            span_starts_with(text, "*version\n")) {
            read_summary(reader, text);
            return;
        }
    }
}

/* False at the end of the input, or at anything that is no packet. */
static bool read_packet(struct packet_reader *reader, struct input *input)
{
    struct span first = input_take(input, 1);
    if (first.size == 0 || (uint8_t)first.data[0] >= COUNT_OF(shapes))
        return false;
    struct packet packet = {.kind = (enum packet_kind)first.data[0]};
    const struct packet_shape *shape = &shapes[packet.kind];
    struct cursor head =
        cursor_over(input_take(input, shape->id_bytes + shape->count_bytes + shape->length_bytes));
    packet.id = cursor_le(&head, shape->id_bytes);
    packet.count = cursor_le(&head, shape->count_bytes);
    uint64_t size = cursor_le(&head, shape->length_bytes);
    if (head.overrun || size > LIMIT_RECORD_BYTES)
        return false;
    packet.body = input_take(input, size);
    bool is_whole = packet.body.size == size;
    if (packet.kind == PACKET_ENTRIES)
        read_entries(reader, &packet, is_whole);
    else if (packet.kind == PACKET_SUMMARY)
        read_summary(reader, packet.body);
    else if (packet.id == 0 && size == 0) /* a stretch of zeros */
        reader->log->bad_records++;
    else if (is_whole && packet.kind == PACKET_THREAD)
        log_name_thread(reader->log, packet.id, packet.body);
    else if (is_whole)
        log_name_method(reader->log, packet.id, span_take_field(&packet.body, '\n'));
    reader->log->is_cut &= !is_whole || packet.kind != PACKET_SUMMARY;
    return is_whole;
}

void log_read_packets(struct method_log *log, struct input *input, struct span header)
{
    struct cursor fields = cursor_over(header);
    struct packet_reader reader = {.log = log};
    cursor_take(&fields, 8); /* the start, on the monotonic clock */
    reader.first_tick = cursor_le(&fields, 8);
    reader.ticks_per_second = cursor_le(&fields, 8);
    if (reader.first_tick != 0 || reader.ticks_per_second != 0)
        reader.encoding = ENCODING_BY_TICKS;
    log->is_cut = log->has_relative_times = true;
    read_summary_ahead(&reader, input);
    do
        log->end_offset = input_offset(input);
    while (!profile_failed(log->profile) && read_packet(&reader, input));
    log->is_cut |= input_offset(input) > log->end_offset;
}
