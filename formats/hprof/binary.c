/* The binary form: big-endian records, in which things are defined before they are used. */
#include "base/cursor.h"
#include "formats/hprof/dump.h"

enum {
    MAGIC_BYTES = sizeof "JAVA PROFILE 1.0.2",
    HEADER_BYTES = MAGIC_BYTES + 4 + 8,
    RECORD_HEADER_BYTES = 1 + 4 + 4,
    ROW_BYTES = 4 + 4,
};

enum tag {
    TAG_STRING = 0x01,
    TAG_CLASS = 0x02,
    TAG_FRAME = 0x04,
    TAG_TRACE = 0x05,
    TAG_SITES = 0x06,
    TAG_THREAD_START = 0x0A,
    TAG_HEAP_DUMP = 0x0C,
    TAG_SAMPLES = 0x0D,
    TAG_SETTINGS = 0x0E,
    TAG_HEAP_SEGMENT = 0x1C,
    TAG_HEAP_END = 0x2C,
};

struct binary_reader {
    struct dump *dump;
    size_t id_bytes;
    struct interner texts;
    struct map strings, classes; /* give a number in `texts` */
    struct map frames;
    bool awaits_table;
};

static uint64_t take_id(const struct binary_reader *reader, struct cursor *body)
{
    return cursor_be(body, reader->id_bytes);
}

static struct span take_string(const struct binary_reader *reader, struct cursor *body)
{
    return interner_get(&reader->texts, map_get(&reader->strings, take_id(reader, body)));
}

static void define(struct binary_reader *reader, struct map *map, uint64_t key, uint32_t value)
{
    profile_check(reader->dump->profile, value != 0 && map_put(map, key, value));
}

static void read_string(struct binary_reader *reader, struct cursor *body)
{
    uint64_t id = take_id(reader, body);
    struct span text = cursor_take(body, cursor_left(body));
    /* Modified UTF-8 has no zero bytes. */
    body->overrun |= text.size > 0 && memchr(text.data, 0, text.size);
    if (id != 0 && !body->overrun)
        define(reader, &reader->strings, id, interner_add(&reader->texts, text));
}

static void read_class(struct binary_reader *reader, struct cursor *body)
{
    uint32_t serial = cursor_be32(body);
    cursor_take(body, reader->id_bytes + 4); /* its object, and where it was loaded */
    uint32_t name = map_get(&reader->strings, take_id(reader, body));
    if (name != 0)
        define(reader, &reader->classes, serial, name);
}

static void read_frame(struct binary_reader *reader, struct cursor *body)
{
    uint64_t id = take_id(reader, body);
    struct span name[2] = {{0}, take_string(reader, body)};
    struct span signature = take_string(reader, body);
    struct hprof_place place = {take_string(reader, body), 0};
    name[0] = interner_get(&reader->texts, map_get(&reader->classes, cursor_be32(body)));
    place.line = cursor_be32(body);
    if (span_starts_with(place.file, "<Unknown"))
        place.file.size = 0;
    body->overrun |= name[1].size == 0;
    if (!body->overrun)
        define(reader, &reader->frames, id, dump_frame(reader->dump, name, signature, place));
}

static frame_id unknown_frame(struct dump *dump)
{
    const struct span name[] = {{0}, span_of("(unknown)")};
    return dump_frame(dump, name, (struct span){0}, (struct hprof_place){0});
}

static void read_trace(struct binary_reader *reader, struct cursor *body)
{
    uint32_t serial = cursor_be32(body);
    uint32_t thread = cursor_be32(body);
    uint32_t depth = cursor_be32(body);
    body->overrun |= depth > cursor_left(body) / reader->id_bytes;
    if (body->overrun)
        return;
    dump_begin_trace(reader->dump, serial, thread);
    reader->awaits_table |= depth > 0;
    for (uint32_t i = 0; i < depth && !profile_failed(reader->dump->profile); i++) {
        frame_id frame = map_get(&reader->frames, take_id(reader, body));
        body->overrun |= frame == 0;
        frame = frame ? frame : unknown_frame(reader->dump);
        dump_add_frames(reader->dump, &frame, 1);
    }
}

static void read_thread(struct binary_reader *reader, struct cursor *body)
{
    uint32_t serial = cursor_be32(body);
    cursor_take(body, reader->id_bytes + 4); /* its object, and where it was started */
    struct span name = take_string(reader, body);
    if (!body->overrun)
        dump_start_thread(reader->dump, serial, name);
}

/* The body may be cut short. */
static void read_samples(struct binary_reader *reader, struct cursor *body)
{
    uint32_t total = cursor_be32(body);
    uint32_t rows = cursor_be32(body);
    if (body->overrun)
        return;
    dump_begin_table(reader->dump, TABLE_SAMPLES, total);
    bool has_bad_row = false;
    uint64_t sum = 0;
    for (; rows > 0 && cursor_left(body) >= ROW_BYTES; rows--) {
        uint32_t count = cursor_be32(body), trace = cursor_be32(body);
        bool is_good = count <= total && dump_add_row(reader->dump, trace, count, 0);
        sum += is_good ? count : 0;
        has_bad_row |= !is_good;
    }
    body->overrun |= has_bad_row || sum > total;
    dump_end_table(reader->dump, rows == 0);
    reader->awaits_table = false;
}

static void read_settings(struct binary_reader *reader, struct cursor *body)
{
    cursor_be32(body); /* flags */
    reader->dump->depth_limit = (uint32_t)cursor_be(body, 2);
}

static void (*const body_readers[])(struct binary_reader *reader, struct cursor *body) = {
    [TAG_STRING] = read_string,     [TAG_CLASS] = read_class,         [TAG_FRAME] = read_frame,
    [TAG_TRACE] = read_trace,       [TAG_THREAD_START] = read_thread, [TAG_SAMPLES] = read_samples,
    [TAG_SETTINGS] = read_settings,
};

/* False if the file ends within the record. */
static bool read_record(struct binary_reader *reader, struct input *input)
{
    struct dump *dump = reader->dump;
    uint64_t offset = input_offset(input);
    struct cursor header = cursor_over(input_take(input, RECORD_HEADER_BYTES));
    uint8_t tag = cursor_u8(&header);
    uint64_t time_ns = cursor_be32(&header) * UINT64_C(1000);
    uint32_t size = cursor_be32(&header);
    if (header.overrun)
        return false;
    dump->has_heap_records |= tag == TAG_SITES || tag == TAG_HEAP_DUMP || tag == TAG_HEAP_SEGMENT;
    /* A stretch of zeros reads as many empty records of tag 0. */
    if (tag == 0 || (tag > TAG_SETTINGS && tag != TAG_HEAP_SEGMENT && tag != TAG_HEAP_END))
        dump_skip_entry(dump, "byte", offset);
    if (tag >= COUNT_OF(body_readers) || !body_readers[tag])
        return input_skip(input, size);
    if (size > LIMIT_RECORD_BYTES)
        return false;
    struct cursor body = cursor_over(input_take(input, size));
    bool is_whole = cursor_left(&body) == size;
    if (is_whole || tag == TAG_SAMPLES)
        body_readers[tag](reader, &body);
    /* A size that is too large swallows the records that follow. */
    if (is_whole &&
        (body.overrun || cursor_left(&body) >= RECORD_HEADER_BYTES + 2 * reader->id_bytes))
        dump_skip_entry(dump, "byte", offset);
    if (tag == TAG_SAMPLES)
        latest_recording(dump->profile)->end = time_ns;
    return is_whole;
}

bool hprof_read_binary(struct dump *dump, struct input *input, struct error *error)
{
    struct cursor header = cursor_over(input_take(input, HEADER_BYTES));
    cursor_take(&header, MAGIC_BYTES);
    struct binary_reader reader = {.dump = dump, .id_bytes = cursor_be32(&header)};
    uint64_t start_ms = cursor_be(&header, 8);
    if (header.overrun)
        return error_set(error, ERROR_INPUT, "the file is cut off within its HPROF header");
    if (reader.id_bytes != 4 && reader.id_bytes != 8)
        return error_set(error, ERROR_INPUT, "the HPROF header gives IDs %zu bytes, not 4 or 8",
                         reader.id_bytes);
    latest_recording(dump->profile)->has_unix_time = start_ms > 0;
    latest_recording(dump->profile)->unix_start_ns = start_ms * 1000000;
    bool is_whole = true;
    uint64_t offset = 0;
    while (is_whole && !profile_failed(dump->profile) && input_peek(input, 1).size > 0) {
        offset = input_offset(input);
        is_whole = read_record(&reader, input);
    }
    if (!is_whole || reader.awaits_table)
        dump_mark_cut(dump, "byte", is_whole ? input_offset(input) : offset);
    interner_free(&reader.texts);
    map_free(&reader.strings);
    map_free(&reader.classes);
    map_free(&reader.frames);
    return true;
}
