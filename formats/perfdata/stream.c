/* Cuts the data section into records, and undoes their compression and their splitting. */
#include <zstd.h>

#include "base/expansion.h"
#include "base/text.h"
#include "formats/perfdata/perfdata.h"

enum {
    RECORD_TRACING_DATA = 66,
    RECORD_PROCESSOR_TRACE_INFO = 70,
    RECORD_PROCESSOR_TRACE = 71,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED_ALIGNED = 83,
    /* From here on the types are simpleperf's, whose flags are the high half of their size. */
    RECORD_FIRST_SIMPLEPERF = 32768,
    RECORD_SPLIT = 32772,
    RECORD_SPLIT_END = 32773,
};

enum { HEADER_BYTES = 8, EXPANSION_BYTES = 64 << 10 };

struct record {
    uint32_t type, size;
    uint16_t flags;
    struct span body;
};

struct stream {
    struct perfdata *perf;
    uint64_t offset; /* of the current record in the file */
    ZSTD_DStream *decoder;
    uint64_t expanded_bytes;
    struct text expanded, joined;
};

/* False unless `bytes` hold the whole record. The record's size is less than a header's if the
 * header is cut or wrong. */
static bool parse_record(struct span bytes, struct record *record)
{
    struct cursor in = cursor_over(bytes);
    record->type = cursor_le32(&in);
    record->flags = cursor_le16(&in);
    record->size = cursor_le16(&in);
    if (record->type > RECORD_FIRST_SIMPLEPERF)
        record->size |= (uint32_t)record->flags << 16;
    if (in.overrun || record->size > LIMIT_RECORD_BYTES)
        record->size = 0;
    record->body = span_after(span_first(bytes, record->size), HEADER_BYTES);
    return record->size >= HEADER_BYTES && record->size <= bytes.size;
}

static void count_bad_record(struct stream *stream)
{
    if (stream->perf->losses.bad_records++ == 0)
        stream->perf->losses.first_bad_offset = stream->offset;
}

static void take_record(struct stream *stream, struct record record)
{
    bool is_good = true;
    if (record.type == RECORD_SPLIT) {
        if (stream->joined.size <= LIMIT_RECORD_BYTES)
            text_append(&stream->joined, record.body);
        profile_check(stream->perf->profile, !stream->joined.failed);
        return;
    }
    if (record.type == RECORD_SPLIT_END)
        is_good = parse_record(text_span(&stream->joined), &record);
    if (!is_good || !perf_take_record(stream->perf, record.type, record.flags, record.body))
        count_bad_record(stream);
    text_clear(&stream->joined);
}

/* Takes the whole records, and keeps the start of one that goes on. */
static bool take_expanded(struct stream *stream)
{
    struct span rest = text_span(&stream->expanded);
    struct record record;
    for (; parse_record(rest, &record); rest = span_after(rest, record.size))
        take_record(stream, record);
    if (rest.size < stream->expanded.size) {
        memmove(stream->expanded.data, rest.data, rest.size);
        text_cut(&stream->expanded, rest.size);
    }
    return rest.size < HEADER_BYTES || record.size >= HEADER_BYTES;
}

/* All compressed records together are one Zstandard stream. False if it cannot be followed. */
static bool expand(struct stream *stream, struct span packed)
{
    struct profile *profile = stream->perf->profile;
    stream->decoder = stream->decoder ? stream->decoder : ZSTD_createDStream();
    char buffer[EXPANSION_BYTES];
    ZSTD_inBuffer in = {packed.data, packed.size, 0};
    ZSTD_outBuffer out = {buffer, sizeof buffer, sizeof buffer};
    while ((in.pos < in.size || out.pos == out.size) && !profile_failed(profile) &&
           profile_check(profile, stream->decoder != NULL)) {
        out.pos = 0;
        if (ZSTD_isError(ZSTD_decompressStream(stream->decoder, &out, &in)))
            return false;
        stream->expanded_bytes += out.pos;
        limit_expansion("the recording", stream->offset, stream->expanded_bytes, &profile->failure);
        text_append(&stream->expanded, (struct span){buffer, out.pos});
        if (profile_check(profile, !stream->expanded.failed) && !take_expanded(stream))
            return false;
    }
    return true;
}

static bool read_record(struct stream *stream, struct input *input, uint64_t end)
{
    struct record record;
    if (!parse_record(input_peek(input, HEADER_BYTES), &record) &&
        !parse_record(input_peek(input, record.size), &record))
        return false;
    if (record.size > end - stream->offset)
        return false;
    input_consume(input, record.size);
    struct cursor body = cursor_over(record.body);
    switch (record.type) {
    case RECORD_COMPRESSED:
        return expand(stream, record.body);
    case RECORD_COMPRESSED_ALIGNED:
        return expand(stream, cursor_take(&body, cursor_le(&body, 8)));
    /* These two are followed by bytes that their size does not count, but old simpleperf puts the
     * tracing data inside. */
    case RECORD_TRACING_DATA:
        return record.body.size > sizeof(uint64_t) || input_skip(input, cursor_le32(&body));
    case RECORD_PROCESSOR_TRACE:
        return input_skip(input, cursor_le(&body, 8));
    case RECORD_PROCESSOR_TRACE_INFO:
        stream->perf->has_processor_trace = true;
        return true;
    default:
        if (stream->perf->descriptor >= 0 && record.type != RECORD_SPLIT_END)
            stream->perf->body_offset = stream->offset + HEADER_BYTES;
        take_record(stream, record);
        stream->perf->body_offset = 0;
        return true;
    }
}

void perf_read_records(struct perfdata *perf, struct input *input, uint64_t end)
{
    struct stream stream = {.perf = perf};
    bool is_whole = true;
    while (is_whole && (stream.offset = input_offset(input)) < end &&
           !profile_failed(perf->profile) && (end != UINT64_MAX || input_peek(input, 1).size > 0))
        is_whole = read_record(&stream, input, end);
    perf->losses.has_stopped = !is_whole || stream.expanded.size > 0;
    perf->losses.stop_offset = stream.offset;
    ZSTD_freeDStream(stream.decoder);
    text_free(&stream.expanded);
    text_free(&stream.joined);
}
