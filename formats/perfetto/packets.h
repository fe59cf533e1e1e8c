/* The packets of a trace, one by one: unframed, decompressed, and found again after damage. */
#ifndef FORMATS_PERFETTO_PACKETS_H
#define FORMATS_PERFETTO_PACKETS_H

#include "base/proto_message.h"
#include "formats/format.h"
#include "formats/perfetto/decompress.h"

enum payload_kind {
    PAYLOAD_FTRACE = 1,
    PAYLOAD_PROCESS_TREE = 2,
    PAYLOAD_CLOCK_SNAPSHOT = 6,
    PAYLOAD_TRACK_EVENT = 11,
    PAYLOAD_CONFIG = 33,
    PAYLOAD_FTRACE_STATS = 34,
    PAYLOAD_TRACE_STATS = 35,
    PAYLOAD_SYNC_MARKER = 36,
    PAYLOAD_HEAP_PROFILE = 37,
    PAYLOAD_LOG = 39,
    PAYLOAD_PROCESS_DESCRIPTOR = 43,
    PAYLOAD_THREAD_DESCRIPTOR = 44,
    PAYLOAD_SYSTEM_INFO = 45,
    PAYLOAD_PACKAGE_LIST = 47,
    PAYLOAD_DEFLATED = 50,
    PAYLOAD_STREAMING_PROFILE = 54,
    PAYLOAD_HEAP_GRAPH = 56,
    PAYLOAD_TRACK_DESCRIPTOR = 60,
    PAYLOAD_MODULE_SYMBOLS = 61,
    PAYLOAD_DEOBFUSCATION = 64,
    PAYLOAD_PERF_SAMPLE = 66,
    PAYLOAD_SERVICE_EVENT = 69,
    PAYLOAD_FRAME_TIMELINE = 76,
    PAYLOAD_TRANSLATIONS = 82,
    PAYLOAD_UUID = 89,
    PAYLOAD_ATTRIBUTES = 126,
    PAYLOAD_ZSTD = 133,
    PAYLOAD_STACK_SAMPLE = 135,
};

enum { PACKET_TAG = 1 << 3 | WIRE_BYTES, PACKET_TIMESTAMP = 8, PACKET_MAX_PAYLOADS = 4 };

/* Flags that say why packets before this one were lost. */
enum {
    LOSS_CHUNK_CORRUPTED = 4,
    LOSS_BROKEN_CHAIN = 32,
    LOSS_OVERWRITTEN = 64,
    LOSS_WRITER_ABORTED = 128,
    LOSS_SHARED_MEMORY_FULL = 256,
};

struct payload {
    uint32_t kind;
    struct span bytes;
};

/* Its spans last until the next packet is taken. */
struct packet {
    struct span whole, interned;
    struct span defaults; /* its data is NULL if there are none */
    uint64_t timestamp;
    uint32_t clock, sequence, machine; /* 0 when absent */
    uint32_t loss_causes;
    bool has_timestamp, clears_state, needs_state, follows_loss;
    uint32_t payload_count;
    struct payload payloads[PACKET_MAX_PAYLOADS];
};

/* False if the bytes are not a packet. */
bool packet_parse(struct packet *packet, struct span bytes);

/* Like message_read(), but false for zeros too, which would pass for field 0. */
static inline bool message_read_whole(struct proto_message *message, struct span bytes)
{
    return message_read(message, bytes) && !message_has(message, 0);
}

static inline bool packet_changes_state(const struct packet *packet)
{
    return packet->interned.size > 0 || packet->clears_state || packet->follows_loss ||
           packet->defaults.data;
}

/* Bytes that had to be passed over. */
struct damaged_range {
    uint64_t offset, bytes;
    bool is_at_end, is_over_limit;
    bool is_zeros; /* the bytes are zeros, with whole packets on both sides */
};

/* Set `file`, and leave the rest zero. A limit that is passed becomes the file's failure. */
struct packet_stream {
    struct input *file;
    struct damaged_range damaged_range; /* the latest */
    struct decompressor decompressor;
    struct input expanded; /* the compressed packet that is being read */
    bool is_decompressing;
    struct damaged_range blob; /* where that packet lies */
};

enum packet_status { PACKET_READ, PACKET_DAMAGED, PACKET_END };

enum packet_status packet_next(struct packet_stream *stream, struct packet *packet);
void packet_stream_close(struct packet_stream *stream);

enum probe packets_probe(struct span head);

#endif
