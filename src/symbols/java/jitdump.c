/* Linux perf's jitdump: a header, then timed records that load, move and describe code. */
#include <inttypes.h>

#include "base/cursor.h"
#include "base/limits.h"
#include "base/map.h"
#include "symbols/java/jit_map.h"

#define MAGIC "DTiJ"
#define BIG_ENDIAN_MAGIC "JiTD"
#define SAME_FILE "\xFF"

enum { HEADER_BYTES = 40, RECORD_HEADER_BYTES = 16, IDS_BYTES = 8, ADDRESS_BYTES = 8 };
enum { FLAG_PROCESSOR_CLOCK = 1 };
enum record_type { CODE_LOAD, CODE_MOVE, CODE_DEBUG_INFO };

/* V8 signs the header's padding. It shifts its lines to suit the ELF files of `perf inject`. */
#define V8_SIGNATURE 0xDEADBEEFU
enum { V8_LINE_SHIFT = 0x40 };

struct jitdump {
    struct jit_map *map;
    uint64_t line_shift;
    struct map by_index;  /* the number of the latest code with each code index */
    struct map described; /* by address: the number of the lines that await their code */
    ARRAY(struct jit_code) descriptions;
};

bool is_jitdump(struct span head)
{
    return span_starts_with(head, MAGIC) || span_starts_with(head, BIG_ENDIAN_MAGIC);
}

static int compare_lines(const void *left, const void *right)
{
    const struct jit_line *a = left, *b = right;
    return a->offset != b->offset ? COMPARE(a->offset, b->offset) : COMPARE(a->line, b->line);
}

/* Each of these is false when memory runs out, and adds no code if the record is too short. */

static bool read_lines(struct jitdump *dump, struct cursor *in)
{
    struct jit_map *map = dump->map;
    struct jit_code code = {.start = cursor_le(in, 8), .first_line = map->lines.count};
    struct jit_line line = {.file = ""};
    for (uint64_t left = cursor_le(in, 8); left > 0 && !in->overrun; left--) {
        line.offset = cursor_le(in, 8) - code.start - dump->line_shift;
        line.line = cursor_le32(in);
        cursor_le32(in); /* its column */
        struct span file = cursor_string(in);
        line.file = span_is(file, SAME_FILE) ? line.file : jit_map_keep(map, file);
        if (!line.file || !ARRAY_PUSH(&map->lines, line))
            return false;
    }
    code.line_count = map->lines.count - code.first_line;
    if (in->overrun || code.line_count == 0)
        return true;
    array_sort(&map->lines.items[code.first_line], code.line_count, sizeof line, compare_lines);
    return ARRAY_PUSH(&dump->descriptions, code) &&
           map_put(&dump->described, code.start, (uint32_t)dump->descriptions.count);
}

static bool read_load(struct jitdump *dump, struct cursor *in, uint64_t time)
{
    cursor_take(in, IDS_BYTES + ADDRESS_BYTES);
    struct jit_code code = {.start = cursor_le(in, 8)};
    uint64_t size = cursor_le(in, 8), index = cursor_le(in, 8);
    struct span name = cursor_string(in);
    uint32_t described = map_get(&dump->described, code.start);
    if (in->overrun)
        return true;
    if (described && dump->descriptions.items) {
        code = dump->descriptions.items[described - 1];
        dump->descriptions.items[described - 1].line_count = 0;
    }
    code.name = jit_map_keep(dump->map, name);
    return jit_map_add(dump->map, code, size, time) &&
           map_put(&dump->by_index, index, (uint32_t)dump->map->codes.count);
}

static bool read_move(struct jitdump *dump, struct cursor *in, uint64_t time)
{
    cursor_take(in, IDS_BYTES + 2 * ADDRESS_BYTES);
    uint64_t start = cursor_le(in, 8), size = cursor_le(in, 8);
    uint32_t number = map_get(&dump->by_index, cursor_le(in, 8));
    if (in->overrun || number == 0)
        return true;
    struct jit_code code = dump->map->codes.items[number - 1];
    code.start = start;
    return jit_map_add(dump->map, code, size, time);
}

static bool read_records(struct jitdump *dump, struct input *input)
{
    bool ok = true;
    while (ok && input_peek(input, 1).size > 0) {
        uint64_t offset = input_offset(input);
        struct cursor header = cursor_over(input_take(input, RECORD_HEADER_BYTES));
        uint32_t type = cursor_le32(&header), size = cursor_le32(&header) - RECORD_HEADER_BYTES;
        uint64_t time = cursor_le(&header, 8);
        struct cursor in = cursor_over(input_take(input, size <= LIMIT_RECORD_BYTES ? size : 0));
        bool is_whole = !header.overrun && cursor_left(&in) == size;
        if (is_whole && type == CODE_LOAD)
            ok = read_load(dump, &in, time);
        else if (is_whole && type == CODE_MOVE)
            ok = read_move(dump, &in, time);
        else if (is_whole && type == CODE_DEBUG_INFO)
            ok = read_lines(dump, &in);
        if (!is_whole || in.overrun)
            error_record(&dump->map->damage, ERROR_INPUT,
                         "the record at byte %" PRIu64 " is damaged or cut short", offset);
        if (!is_whole)
            break;
    }
    return ok;
}

bool jitdump_read(struct jit_map *map, struct input *input, struct error *error)
{
    struct cursor header = cursor_over(input_take(input, HEADER_BYTES));
    if (span_is(cursor_take(&header, strlen(MAGIC)), BIG_ENDIAN_MAGIC))
        return error_set(error, ERROR_INPUT, "this jitdump file is big-endian, which is not read");
    cursor_le32(&header); /* the version */
    uint32_t header_bytes = cursor_le32(&header);
    cursor_le32(&header); /* the processor */
    struct jitdump dump = {map,
                           .line_shift = cursor_le32(&header) == V8_SIGNATURE ? V8_LINE_SHIFT : 0};
    map->pid = cursor_le32(&header);
    cursor_le(&header, 8); /* when it was begun */
    map->is_timed = !(cursor_le(&header, 8) & FLAG_PROCESSOR_CLOCK);
    if (header.overrun || header_bytes < HEADER_BYTES ||
        !input_skip(input, header_bytes - HEADER_BYTES))
        return error_set(error, ERROR_INPUT, "the jitdump header is damaged or cut short");
    bool ok = read_records(&dump, input);
    map_free(&dump.by_index);
    map_free(&dump.described);
    ARRAY_FREE(&dump.descriptions);
    return ok || error_no_memory(error);
}
