/* Parses the classes of a dex file into a list of methods, and runs a method's debug program to
 * find a line. Reads are checked against the file's bounds, and the work is limited in proportion
 * to its size, since the file may be damaged. */
#include "symbols/java/dex_file.h"

#include <inttypes.h>

#include "base/cursor.h"
#include "base/modified_utf8.h"
#include "symbols/java/spelling.h"

/* Offsets in the header. A table has its count there, then its own offset. */
enum {
    HEADER_VERSION = 4,
    HEADER_FILE_SIZE = 0x20,
    HEADER_ENDIAN_TAG = 0x28,
    HEADER_STRINGS = 0x38,
    HEADER_TYPES = 0x40,
    HEADER_PROTOTYPES = 0x48,
    HEADER_METHODS = 0x58,
    HEADER_CLASSES = 0x60,
};

enum { ID_BYTES = 4, PROTOTYPE_BYTES = 12, METHOD_BYTES = 8, CLASS_BYTES = 32 };
enum { CLASS_SOURCE_FILE = 16, CODE_DEBUG_INFO = 8, CODE_HEADER_BYTES = 16, CODE_UNIT_BYTES = 2 };
enum { LITTLE_ENDIAN_TAG = 0x12345678 };
#define NO_INDEX UINT32_MAX
/* From this version on, several dex files can follow each other and share their data. */
#define CONTAINER_VERSION "041"

enum debug_opcode {
    DEBUG_END,
    DEBUG_ADVANCE_PC,
    DEBUG_ADVANCE_LINE,
    DEBUG_FIRST_SPECIAL = 10,
};
enum { SPECIAL_LINE_BASE = -4, SPECIAL_LINE_RANGE = 15 };

/* Items can be shared, so a small file could spell out names without end. */
enum { WORK_PER_BYTE = 64, LEAST_WORK = 1 << 20 };

struct line_program {
    struct cursor in;
    uint64_t code_unit;
    uint32_t line;
};

static struct line_program begin_lines(struct span bytes, uint32_t debug_info)
{
    struct line_program program = {.in = cursor_over(span_after(bytes, debug_info))};
    program.line = (uint32_t)cursor_varint(&program.in);
    for (uint64_t names = cursor_varint(&program.in); names > 0 && !program.in.overrun; names--)
        cursor_varint(&program.in);
    return program;
}

static bool next_position(struct line_program *program)
{
    /* The operand counts of the opcodes that describe variables and files. */
    static const uint8_t operand_counts[DEBUG_FIRST_SPECIAL] = {[3] = 3, 4, 1, 1, 0, 0, 1};
    for (uint8_t opcode; (opcode = cursor_u8(&program->in)) != DEBUG_END;) {
        if (opcode >= DEBUG_FIRST_SPECIAL) {
            int special = opcode - DEBUG_FIRST_SPECIAL;
            program->line += (uint32_t)(SPECIAL_LINE_BASE + special % SPECIAL_LINE_RANGE);
            program->code_unit += (uint64_t)(special / SPECIAL_LINE_RANGE);
            return true;
        }
        if (opcode == DEBUG_ADVANCE_PC)
            program->code_unit += cursor_varint(&program->in);
        if (opcode == DEBUG_ADVANCE_LINE)
            program->line += (uint32_t)cursor_signed_varint(&program->in);
        for (uint8_t i = 0; i < operand_counts[opcode]; i++)
            cursor_varint(&program->in);
    }
    return false;
}

uint32_t dex_line_at(const struct dex_file *dex, const struct dex_method *method, uint32_t offset)
{
    uint32_t line = 0;
    if (method->debug_info == 0)
        return line;
    struct line_program program = begin_lines(dex->bytes, method->debug_info);
    while (next_position(&program) &&
           program.code_unit <= (offset - method->offset) / CODE_UNIT_BYTES)
        line = program.line;
    return line;
}

struct parser {
    struct dex_file *dex;
    const uint8_t *header;
    struct text text, decoded;
    uint64_t work_left;
    uint32_t class_index;
    struct error *error;
};

static bool is_sound(const struct parser *parser)
{
    return parser->error->kind == ERROR_NONE;
}

static void require(struct parser *parser, bool is_true, const char *otherwise)
{
    if (!is_true)
        error_record(parser->error, ERROR_INPUT, "the dex file is damaged: class %" PRIu32 " %s",
                     parser->class_index, otherwise);
}

static void spend(struct parser *parser, uint64_t work)
{
    require(parser, work < parser->work_left, "spells out far more than the file can hold");
    parser->work_left -= MIN_OF(work, parser->work_left);
}

static struct cursor cursor_at(const struct parser *parser, uint64_t offset)
{
    struct span bytes = parser->dex->bytes;
    return cursor_over(span_after(bytes, (size_t)MIN_OF(offset, bytes.size)));
}

static struct cursor table_entry(struct parser *parser, size_t table, uint64_t index,
                                 size_t entry_bytes)
{
    struct cursor entry =
        cursor_at(parser, load_le32(parser->header + table + ID_BYTES) + index * entry_bytes);
    require(parser, index < load_le32(parser->header + table) && cursor_left(&entry) >= entry_bytes,
            "refers to an entry that its table does not have");
    return entry;
}

static struct span string_numbered(struct parser *parser, uint32_t index)
{
    struct cursor id = table_entry(parser, HEADER_STRINGS, index, ID_BYTES);
    struct cursor data = cursor_at(parser, cursor_le32(&id));
    cursor_varint(&data); /* its length in UTF-16 */
    struct span string = cursor_string(&data);
    require(parser, !data.overrun, "has a name that runs past the end");
    spend(parser, string.size + 1);
    return string;
}

static struct span type_numbered(struct parser *parser, uint32_t index)
{
    struct cursor id = table_entry(parser, HEADER_TYPES, index, ID_BYTES);
    return string_numbered(parser, cursor_le32(&id));
}

/* Stores the parser's text, and clears it. */
static const char *keep_text(struct parser *parser)
{
    text_clear(&parser->decoded);
    modified_utf8_append(&parser->decoded, text_span(&parser->text));
    uint32_t number = interner_add(&parser->dex->strings, text_span(&parser->decoded));
    if (!number || parser->text.failed || parser->decoded.failed)
        error_no_memory(parser->error);
    text_clear(&parser->text);
    return interner_get(&parser->dex->strings, number).data;
}

static const char *keep_signature(struct parser *parser, uint32_t prototype_index)
{
    struct cursor prototype =
        table_entry(parser, HEADER_PROTOTYPES, prototype_index, PROTOTYPE_BYTES);
    cursor_le32(&prototype); /* its short form */
    uint32_t result = cursor_le32(&prototype), parameters_offset = cursor_le32(&prototype);
    struct cursor parameters = cursor_at(parser, parameters_offset);
    text_add_char(&parser->text, '(');
    for (uint32_t left = parameters_offset ? cursor_le32(&parameters) : 0;
         left > 0 && is_sound(parser); left--) {
        text_append(&parser->text, type_numbered(parser, cursor_le16(&parameters)));
        require(parser, !parameters.overrun, "has parameters that run past the end");
    }
    text_add_char(&parser->text, ')');
    text_append(&parser->text, type_numbered(parser, result));
    return keep_text(parser);
}

static void name_method(struct parser *parser, uint64_t index, struct dex_method *method)
{
    struct cursor id = table_entry(parser, HEADER_METHODS, index, METHOD_BYTES);
    struct span type = type_numbered(parser, cursor_le16(&id));
    method->signature = keep_signature(parser, cursor_le16(&id));
    span_take_prefix(&type, "L");
    append_class(&parser->text, span_take_field(&type, ';'), '.');
    text_add_char(&parser->text, '.');
    text_append(&parser->text, string_numbered(parser, cursor_le32(&id)));
    method->name = keep_text(parser);
}

static uint32_t first_line(struct parser *parser, uint32_t debug_info)
{
    struct line_program program = begin_lines(parser->dex->bytes, debug_info);
    bool has_position = next_position(&program);
    spend(parser, span_after(parser->dex->bytes, debug_info).size - cursor_left(&program.in));
    return has_position ? program.line : 0;
}

static void add_method(struct parser *parser, uint64_t index, uint64_t code_offset,
                       const char *file)
{
    struct cursor code = cursor_at(parser, code_offset);
    cursor_take(&code, CODE_DEBUG_INFO);
    struct dex_method method = {.offset = (uint32_t)code_offset + CODE_HEADER_BYTES,
                                .file = file,
                                .debug_info = cursor_le32(&code)};
    method.size = (uint32_t)cursor_take(&code, (uint64_t)cursor_le32(&code) * CODE_UNIT_BYTES).size;
    require(parser, !code.overrun, "has code that runs past the end");
    method.line = method.debug_info ? first_line(parser, method.debug_info) : 0;
    name_method(parser, index, &method);
    if (!ARRAY_PUSH(&parser->dex->methods, method))
        error_no_memory(parser->error);
}

static void add_methods(struct parser *parser, struct cursor *data, uint32_t count,
                        const char *file)
{
    for (uint64_t index = 0; count > 0 && !data->overrun && is_sound(parser); count--) {
        index += (uint32_t)cursor_varint(data);
        cursor_varint(data); /* its access flags */
        uint64_t code_offset = cursor_varint(data);
        if (code_offset != 0)
            add_method(parser, index, code_offset, file);
    }
}

static void add_class(struct parser *parser)
{
    struct cursor entry = table_entry(parser, HEADER_CLASSES, parser->class_index, CLASS_BYTES);
    cursor_take(&entry, CLASS_SOURCE_FILE);
    uint32_t file_index = cursor_le32(&entry);
    cursor_le32(&entry); /* its annotations */
    uint32_t data_offset = cursor_le32(&entry);
    if (data_offset == 0)
        return;
    if (file_index != NO_INDEX)
        text_append(&parser->text, string_numbered(parser, file_index));
    const char *file = keep_text(parser);
    struct cursor data = cursor_at(parser, data_offset);
    size_t data_bytes = cursor_left(&data);
    uint32_t counts[4]; /* static fields, other fields, direct methods, virtual methods */
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        counts[i] = (uint32_t)cursor_varint(&data);
    for (uint64_t left = 2 * ((uint64_t)counts[0] + counts[1]); left > 0 && !data.overrun; left--)
        cursor_varint(&data);
    add_methods(parser, &data, counts[2], file);
    add_methods(parser, &data, counts[3], file);
    require(parser, !data.overrun, "runs past the end");
    spend(parser, data_bytes - cursor_left(&data) + 1);
}

uint32_t dex_size(struct span bytes)
{
    const uint8_t *header = (const uint8_t *)bytes.data;
    if (bytes.size < DEX_HEADER_BYTES || !span_starts_with(bytes, "dex\n") ||
        load_le32(header + HEADER_ENDIAN_TAG) != LITTLE_ENDIAN_TAG)
        return 0;
    uint32_t size = load_le32(header + HEADER_FILE_SIZE);
    return size >= DEX_HEADER_BYTES ? size : 0;
}

/* Reads the dex file at the start of `rest`, and returns whatever shares its container. */
static struct span add_classes(struct parser *parser, struct span rest)
{
    uint32_t size = dex_size(rest);
    if (size == 0)
        error_record(parser->error, ERROR_INPUT, "the dex file has a damaged header");
    if (size > rest.size)
        error_record(parser->error, ERROR_INPUT,
                     "the dex file is cut short: it has %zu of its %" PRIu32 " bytes", rest.size,
                     size);
    parser->header = (const uint8_t *)rest.data;
    parser->class_index = 0;
    for (; is_sound(parser) && parser->class_index < load_le32(parser->header + HEADER_CLASSES);
         parser->class_index++)
        add_class(parser);
    bool is_container = is_sound(parser) && memcmp(rest.data + HEADER_VERSION, CONTAINER_VERSION,
                                                   strlen(CONTAINER_VERSION)) >= 0;
    return span_after(rest, is_container ? size : rest.size);
}

bool dex_read(struct dex_file *dex, struct span bytes, struct error *error)
{
    *dex = (struct dex_file){.bytes = bytes};
    struct error cause = {0};
    struct parser parser = {.dex = dex,
                            .work_left = (uint64_t)bytes.size * WORK_PER_BYTE + LEAST_WORK,
                            .error = &cause};
    do
        bytes = add_classes(&parser, bytes);
    while (bytes.size > 0);
    text_free(&parser.text);
    text_free(&parser.decoded);
    if (is_sound(&parser))
        dex_methods_sort(&dex->methods);
    return error_forward(error, &cause);
}

void dex_free(struct dex_file *dex)
{
    ARRAY_FREE(&dex->methods);
    interner_free(&dex->strings);
}
