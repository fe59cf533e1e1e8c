/* Reads qtrace.static, and undoes the emulator's ways of storing Thumb code. */
#include "formats/qtrace/blocks.h"

enum {
    VERSION_AT = 16,
    DATE_AT = 28,
    TIME_AT = 32,
    ELAPSED_AT = 80,
    RECORD_HEAD_BYTES = 16,
    /* A block ends at a page boundary, so it is never near this long, even with stale slots. */
    MOST_SLOTS = QTRACE_PAGE_BYTES,
};

static bool read_header(struct qtrace_header *header, struct qtrace_file *file, struct error *error)
{
    static const char blank[sizeof QTRACE_MAGIC] = "";
    const char *path = text_string(&file->path);
    struct span bytes = input_take(&file->input, QTRACE_HEADER_BYTES);
    if (!qtrace_file_check(file, error))
        return false;
    if (bytes.size < QTRACE_HEADER_BYTES)
        return error_set(
            error, ERROR_INPUT,
            "%s: the file ends at byte %zu, inside its header; was the emulator killed "
            "before it wrote anything?",
            path, bytes.size);
    memcpy(header->bytes, bytes.data, bytes.size);
    header->is_post_processed = memcmp(bytes.data, QTRACE_MAGIC, sizeof QTRACE_MAGIC) == 0;
    header->date_bcd = load_le32(header->bytes + DATE_AT);
    header->time_bcd = load_le32(header->bytes + TIME_AT);
    header->host_elapsed_us = load_le64(header->bytes + ELAPSED_AT);
    if (!header->is_post_processed && memcmp(bytes.data, blank, sizeof blank) != 0)
        return error_set(error, ERROR_INPUT, "%s: the file does not start with a qtrace header",
                         path);
    uint32_t version = load_le32(header->bytes + VERSION_AT);
    return version == QTRACE_VERSION ||
           error_set(error, ERROR_INPUT, "%s: byte %d says version %u, but only version %d is read",
                     path, VERSION_AT, version, QTRACE_VERSION);
}

/* The emulator hides a halfword ABCD in an undefined ARM instruction, F7FABCFD. */
static bool is_wrapped(uint32_t word)
{
    return (word & 0xFFF000F0) == 0xF7F000F0;
}

static uint32_t unwrap(uint32_t word)
{
    return (word >> 4 & 0xFFF0) | (word & 0xF);
}

/* When a 32-bit Thumb instruction straddles a page and the second page faults, the emulator gives
 * up the translation but keeps its slots, in front of the next block. That is either the kernel's
 * ARM code, or the same block again, which then seems to run on far past the page's end. */
static uint32_t count_stale_slots(const struct block *block, const uint32_t *words)
{
    uint32_t count = 0;
    if (!block->is_thumb) {
        while (count + 1 < block->slot_count && is_wrapped(words[count]))
            count++;
        return count;
    }
    uint32_t in_page = (QTRACE_PAGE_BYTES - block->address % QTRACE_PAGE_BYTES) / 2;
    while (block->slot_count - count > 2 * in_page &&
           memcmp(words + count, words + count + in_page, in_page * sizeof *words) == 0)
        count += in_page;
    return count;
}

static bool add_block(struct block_table *table, struct block block, const uint8_t *bytes)
{
    if (table->slots.count + block.slot_count > UINT32_MAX ||
        !ARRAY_RESERVE(&table->slots, table->slots.count + block.slot_count))
        return false;
    uint32_t *words = table->slots.items + table->slots.count;
    for (uint32_t i = 0; i < block.slot_count; i++)
        words[i] = load_le32(bytes + i * sizeof *words);
    uint32_t stale_count = count_stale_slots(&block, words);
    for (uint32_t i = 0; block.is_thumb && i < block.slot_count; i++)
        words[i] = unwrap(words[i]);
    block.first_slot = (uint32_t)table->slots.count + stale_count;
    table->slots.count += block.slot_count;
    block.slot_count -= stale_count;
    block.stale_slot_count = (uint16_t)stale_count;
    return ARRAY_PUSH(&table->blocks, block);
}

static bool read_block(struct block_table *table, struct qtrace_file *file)
{
    struct cursor record =
        qtrace_file_peek(file, RECORD_HEAD_BYTES + MOST_SLOTS * sizeof(uint32_t));
    if (cursor_left(&record) == 0)
        return qtrace_file_end(file, *file->input.damage ? FILE_CUT : FILE_COMPLETE);
    uint64_t number = cursor_le(&record, 8);
    uint32_t address = cursor_le32(&record);
    struct block block = {
        .address = address & ~1U, .slot_count = cursor_le32(&record), .is_thumb = address & 1};
    if (!record.overrun && number != table->blocks.count)
        return qtrace_file_refuse(file, "a block is out of sequence");
    if (block.slot_count > MOST_SLOTS)
        return qtrace_file_refuse(file, "a block is longer than a page");
    struct span slots = cursor_take(&record, block.slot_count * sizeof(uint32_t));
    if (!qtrace_file_accept(file, &record))
        return false;
    file->record_count++;
    return add_block(table, block, (const uint8_t *)slots.data) ||
           error_no_memory(&file->input.failure);
}

bool block_table_read(struct block_table *table, struct qtrace_file *file, struct error *error)
{
    *table = (struct block_table){0};
    if (!read_header(&table->header, file, error))
        return false;
    while (read_block(table, file))
        continue;
    return qtrace_file_check(file, error) &&
           (ARRAY_EXTEND(&table->blocks, 1) || error_no_memory(error));
}

void block_table_free(struct block_table *table)
{
    ARRAY_FREE(&table->blocks);
    ARRAY_FREE(&table->slots);
}

struct machine_code block_code(const struct block_table *table, const struct block *block,
                               struct block_bytes *room)
{
    const uint32_t *slots = block_slots(table, block);
    uint32_t slot_bytes = block_slot_bytes(block);
    struct machine_code code = {.set = block->is_thumb ? ISA_THUMB : ISA_ARM,
                                .address = block->address,
                                .byte_count = block->slot_count * slot_bytes,
                                .sizes = room->sizes,
                                .bytes = room->bytes};
    for (size_t i = 0; i < block->slot_count; i++)
        store_le(room->bytes + i * slot_bytes, slots[i], slot_bytes);
    for (uint32_t i = 0, width; i < block->slot_count; i += width) {
        width = 1U + (block->is_thumb && thumb_opens_pair(slots[i]) && i + 1 < block->slot_count);
        room->sizes[code.instruction_count++] = (uint8_t)(width * slot_bytes);
    }
    return code;
}

enum code_match block_compare(const struct block_table *table, const struct block *block,
                              struct span code)
{
    uint32_t slot_bytes = block_slot_bytes(block);
    size_t count = MIN_OF(block->slot_count, code.size / slot_bytes);
    const uint32_t *slots = block_slots(table, block);
    struct cursor bytes = cursor_over(code);
    for (size_t i = 0; i < count; i++)
        if (slots[i] != cursor_le(&bytes, slot_bytes))
            return CODE_DIFFERENT;
    return count > 0 ? CODE_SAME : CODE_UNKNOWN;
}
