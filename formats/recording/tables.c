/* Decodes the records of the header, modules, symbols and blocks, and the recording's ending. Each
 * is checked against the tables so far, and unknown kinds of record are passed over. */
#include "formats/recording/tables.h"

#include "base/limits.h"
#include "formats/recording/layout.h"

static bool note_allocation(struct table_reader *reader, bool has_succeeded)
{
    reader->is_out_of_memory |= !has_succeeded;
    return !reader->is_out_of_memory;
}

static const char *keep(struct table_reader *reader, struct span bytes)
{
    uint32_t number = interner_add(&reader->strings, span_first(bytes, LIMIT_NAME_BYTES));
    note_allocation(reader, number != 0);
    return interner_get(&reader->strings, number).data;
}

static const char *keep_field(struct table_reader *reader, const struct proto_message *message,
                              unsigned field)
{
    return keep(reader, message_bytes(message, field));
}

static bool keep_list(struct table_reader *reader, struct span record, unsigned field,
                      string_list *list)
{
    struct cursor in = cursor_over(record);
    for (struct span item; next_bytes(&in, field, &item);)
        if (!note_allocation(reader, ARRAY_PUSH(list, keep(reader, item))))
            return false;
    return true;
}

static bool read_header(struct table_reader *reader, const struct proto_message *message,
                        struct span record)
{
    struct recording_tables *tables = &reader->tables;
    const struct recorded_module no_file = {.path = "", .image = {.host_path = "", .build_id = ""}};
    tables->header.architecture = keep_field(reader, message, HEADER_ARCHITECTURE);
    tables->header.emulator = keep_field(reader, message, HEADER_EMULATOR);
    tables->header.cpu = keep_field(reader, message, HEADER_CPU);
    return keep_list(reader, record, HEADER_COMMAND, &tables->header.command) &&
           keep_list(reader, record, HEADER_FUNCTION, &tables->header.functions) &&
           note_allocation(reader, ARRAY_EXTEND(&tables->blocks, 1) &&
                                       ARRAY_PUSH(&tables->modules, no_file));
}

static bool read_module(struct table_reader *reader, const struct proto_message *message)
{
    const struct recorded_module module = {
        .path = keep_field(reader, message, MODULE_PATH),
        .image = {.host_path = keep_field(reader, message, MODULE_HOST_PATH),
                  .build_id = keep_field(reader, message, MODULE_BUILD_ID),
                  .is_arm32 = message_number(message, MODULE_IS_ARM32) != 0,
                  .has_fixed_address = message_number(message, MODULE_IS_FIXED) != 0},
    };
    return note_allocation(reader, ARRAY_PUSH(&reader->tables.modules, module));
}

static uint64_t last_address(const struct recorded_module *module, enum table_record kind)
{
    if (kind == TABLE_SECTION)
        return module->image.sections.count ? ARRAY_LAST(&module->image.sections).address : 0;
    if (kind == TABLE_SYMBOL)
        return module->image.symbols.count ? ARRAY_LAST(&module->image.symbols).address : 0;
    return module->unwind_ranges.count ? ARRAY_LAST(&module->unwind_ranges).start : 0;
}

static bool read_extent(struct table_reader *reader, const struct proto_message *message,
                        enum table_record kind)
{
    struct recorded_module *module = &ARRAY_LAST(&reader->tables.modules);
    uint64_t previous = last_address(module, kind);
    uint64_t address = previous + message_number(message, EXTENT_STEP);
    uint64_t size = MIN_OF(message_number(message, EXTENT_SIZE), UINT64_MAX - address);
    if (reader->tables.modules.count == 1 || address < previous)
        return false;
    if (kind == TABLE_UNWIND_RANGE)
        return note_allocation(reader, ARRAY_PUSH(&module->unwind_ranges,
                                                  (struct elf_extent){address, address + size}));
    const char *name = keep_field(reader, message, EXTENT_NAME);
    const struct elf_section section = {.address = address, .size = size, .name = name};
    const struct elf_symbol symbol = {.address = address,
                                      .size = size,
                                      .name = name,
                                      .is_label = message_number(message, EXTENT_IS_LABEL) != 0,
                                      .is_local = message_number(message, EXTENT_IS_LOCAL) != 0};
    return note_allocation(reader, kind == TABLE_SECTION
                                       ? ARRAY_PUSH(&module->image.sections, section)
                                       : ARRAY_PUSH(&module->image.symbols, symbol));
}

static bool read_block(struct table_reader *reader, const struct proto_message *message)
{
    struct span sizes = message_bytes(message, BLOCK_SIZES);
    struct span bytes = message_bytes(message, BLOCK_BYTES);
    uint64_t module = message_number(message, BLOCK_MODULE);
    uint64_t set = message_number(message, BLOCK_SET);
    uint64_t file_address = message_number(message, BLOCK_FILE_ADDRESS);
    if (module >= reader->tables.modules.count || set >= ISA_COUNT ||
        !recorded_sizes_fit((enum instruction_set)set, sizes, bytes.size))
        return false;
    const struct recorded_block block = {
        .address = file_address + message_number(message, BLOCK_BIAS),
        .file_address = file_address,
        .module = (uint32_t)module,
        .set = (enum instruction_set)set,
        .instruction_count = (uint32_t)sizes.size,
        .byte_count = (uint32_t)bytes.size,
        .sizes = (const uint8_t *)keep(reader, sizes),
        .bytes = (const uint8_t *)keep(reader, bytes),
    };
    return !reader->is_out_of_memory &&
           note_allocation(reader, ARRAY_PUSH(&reader->tables.blocks, block));
}

static bool read_record(struct table_reader *reader, const struct proto_field *record)
{
    struct proto_message message;
    bool has_header = reader->tables.modules.count > 0;
    if (!message_read(&message, record->bytes) || has_header == (record->number == TABLE_HEADER))
        return false;
    switch (record->number) {
    case TABLE_HEADER:
        return read_header(reader, &message, record->bytes);
    case TABLE_MODULE:
        return read_module(reader, &message);
    case TABLE_SECTION:
    case TABLE_SYMBOL:
    case TABLE_UNWIND_RANGE:
        return read_extent(reader, &message, (enum table_record)record->number);
    case TABLE_BLOCK:
        return read_block(reader, &message);
    case TABLE_SIGNAL_HANDLER:
        return note_allocation(reader, ARRAY_PUSH(&reader->tables.signal_handlers, record->value));
    default:
        return true;
    }
}

bool table_reader_add(struct table_reader *reader, struct span records)
{
    struct cursor in = cursor_over(records);
    for (struct proto_field record; proto_next(&in, &record);)
        if (!read_record(reader, &record))
            return false;
    return !in.overrun;
}

bool table_reader_end(struct table_reader *reader, struct span payload)
{
    struct proto_message message;
    if (!message_read(&message, payload))
        return false;
    reader->tables.ending = (struct recording_ending){
        .has_status = message_number(&message, ENDING_HAS_STATUS) != 0,
        .exit_status = (uint32_t)message_number(&message, ENDING_EXIT_STATUS),
        .signal = (uint32_t)message_number(&message, ENDING_SIGNAL),
        .lost_programs = (uint32_t)message_number(&message, ENDING_LOST_PROGRAMS),
        .lost_threads = (uint32_t)message_number(&message, ENDING_LOST_THREADS),
        .unfinished_threads = (uint32_t)message_number(&message, ENDING_UNFINISHED_THREADS),
    };
    return true;
}

void table_reader_free(struct table_reader *reader)
{
    struct recording_tables *tables = &reader->tables;
    for (size_t i = 0; i < tables->modules.count; i++) {
        struct recorded_module *module = &tables->modules.items[i];
        ARRAY_FREE(&module->image.sections);
        ARRAY_FREE(&module->image.symbols);
        ARRAY_FREE(&module->unwind_ranges);
    }
    ARRAY_FREE(&tables->modules);
    ARRAY_FREE(&tables->blocks);
    ARRAY_FREE(&tables->signal_handlers);
    ARRAY_FREE(&tables->header.command);
    ARRAY_FREE(&tables->header.functions);
    interner_free(&reader->strings);
}
