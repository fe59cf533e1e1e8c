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
enum { LINE_ENTRY_BYTES = 16, MOST_PADDING_BYTES = 8 };
enum { FLAG_PROCESSOR_CLOCK = 1 };
enum record_type { CODE_LOAD, CODE_MOVE, CODE_DEBUG_INFO };

/* V8 signs the header's padding. It shifts its lines to suit the ELF files of `perf inject`. */
#define V8_SIGNATURE 0xDEADBEEFU
enum { V8_LINE_SHIFT = 0x40 };

struct jitdump {
    struct jit_map *map;
    bool is_v8;
    struct map by_index;    /* the number of the latest code with each code index */
    struct map awaited;     /* by address: the number of the table that awaits its code */
    struct interner tables; /* of lines, as they are stored */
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

/* V8 11 can write freed memory, zeros and all, in place of a script's name. Its length is right,
 * and the code's own name, "JS:*fib main.js:1:13", has the script too. This returns that script
 * name if its length fits. */
static struct span v8_script(struct span name, uint64_t entry_count, size_t table_bytes)
{
    for (int i = 0; i < 2; i++)
        name = span_first(name, span_find_last(name, ':'));
    size_t entry_bytes = entry_count ? (size_t)(table_bytes / entry_count) : 0;
    for (size_t padding = 0; padding <= MOST_PADDING_BYTES; padding++) {
        size_t size = entry_bytes - padding - LINE_ENTRY_BYTES - 1;
        if (size < name.size && name.data[name.size - size - 1] == ' ' &&
            table_bytes - entry_count * (entry_bytes - padding) <= MOST_PADDING_BYTES)
            return span_after(name, name.size - size);
    }
    return (struct span){0};
}

/* Each function that adds a record returns false when memory runs out, and adds no code if the
 * record is too short. */

static bool add_lines(struct jitdump *dump, struct jit_code *code, struct span table)
{
    struct jit_map *map = dump->map;
    struct cursor in = cursor_over(table);
    uint64_t count = cursor_le(&in, 8);
    struct span script =
        dump->is_v8 ? v8_script(span_of(code->name), count, cursor_left(&in)) : (struct span){0};
    struct jit_line line = {.file = jit_map_keep(map, script)};
    code->first_line = map->lines.count;
    for (; count > 0 && !in.overrun; count--) {
        line.offset = cursor_le(&in, 8) - code->start - (dump->is_v8 ? V8_LINE_SHIFT : 0);
        line.line = cursor_le32(&in);
        cursor_le32(&in); /* its column */
        struct span file = script.size > 0 ? cursor_take(&in, script.size + 1) : cursor_string(&in);
        if (script.size == 0 && !span_is(file, SAME_FILE))
            line.file = jit_map_keep(map, file);
        if (!line.file || !ARRAY_PUSH(&map->lines, line))
            return false;
    }
    if (in.overrun || cursor_left(&in) > MOST_PADDING_BYTES) {
        error_record(&map->damage, ERROR_INPUT, "the line table of %s is damaged", code->name);
        map->lines.count = code->first_line;
    }
    code->line_count = map->lines.count - code->first_line;
    if (code->line_count > 0)
        array_sort(&map->lines.items[code->first_line], code->line_count, sizeof line,
                   compare_lines);
    return true;
}

static bool await_code(struct jitdump *dump, uint64_t start, struct span table)
{
    uint32_t number = interner_add(&dump->tables, table);
    return number && map_put(&dump->awaited, start, number);
}

static bool read_lines(struct jitdump *dump, struct cursor *in)
{
    uint64_t start = cursor_le(in, 8);
    return await_code(dump, start, cursor_take(in, cursor_left(in)));
}

static bool read_load(struct jitdump *dump, struct cursor *in, uint64_t time)
{
    cursor_take(in, IDS_BYTES + ADDRESS_BYTES);
    struct jit_code code = {.start = cursor_le(in, 8)};
    uint64_t size = cursor_le(in, 8), index = cursor_le(in, 8);
    code.name = jit_map_keep(dump->map, cursor_string(in));
    if (in->overrun || !code.name)
        return code.name != NULL;
    struct span table = interner_get(&dump->tables, map_get(&dump->awaited, code.start));
    if (table.size > 0 &&
        !(add_lines(dump, &code, table) && await_code(dump, code.start, span_of(""))))
        return false;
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
    struct jitdump dump = {map, .is_v8 = cursor_le32(&header) == V8_SIGNATURE};
    map->pid = cursor_le32(&header);
    cursor_le(&header, 8); /* when it was begun */
    map->is_timed = !(cursor_le(&header, 8) & FLAG_PROCESSOR_CLOCK);
    if (header.overrun || header_bytes < HEADER_BYTES ||
        !input_skip(input, header_bytes - HEADER_BYTES))
        return error_set(error, ERROR_INPUT, "the jitdump header is damaged or cut short");
    bool ok = read_records(&dump, input);
    map_free(&dump.by_index);
    map_free(&dump.awaited);
    interner_free(&dump.tables);
    return ok || error_no_memory(error);
}
