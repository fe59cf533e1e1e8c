/* qtrace.static: the header, and the code of every block that the emulator translated. */
#ifndef FORMATS_QTRACE_BLOCKS_H
#define FORMATS_QTRACE_BLOCKS_H

#include "arch/arch.h"
#include "base/array.h"
#include "formats/qtrace/file.h"

enum { QTRACE_HEADER_BYTES = 88, QTRACE_VERSION = 2, QTRACE_PAGE_BYTES = 4096 };

#define QTRACE_MAGIC "qemu_trace_file"

struct qtrace_header {
    uint8_t bytes[QTRACE_HEADER_BYTES];
    bool is_post_processed;
    uint32_t date_bcd, time_bcd; /* when the emulator started, in the host's time zone */
    uint64_t host_elapsed_us;    /* with tracing on; 0 unless the emulator ended cleanly */
};

/* A slot is an ARM word or one Thumb halfword, so a 32-bit Thumb instruction takes two. */
struct block {
    uint32_t address; /* without the Thumb bit */
    uint32_t slot_count;
    uint32_t first_slot;
    /* Slots that are stored before the first, but are left over from an abandoned translation. */
    uint16_t stale_slot_count;
    bool is_thumb;
};

struct block_table {
    struct qtrace_header header;
    ARRAY(struct block) blocks; /* by number; block 0 is no code */
    ARRAY(uint32_t) slots;      /* Thumb halfwords are unwrapped */
};

/* Reads all whole blocks. Fails if the file has no qtrace header. Free the table either way. */
bool block_table_read(struct block_table *table, struct qtrace_file *file, struct error *error);
void block_table_free(struct block_table *table);

static inline const uint32_t *block_slots(const struct block_table *table,
                                          const struct block *block)
{
    return table->slots.items + block->first_slot;
}

static inline uint32_t block_slot_bytes(const struct block *block)
{
    return block->is_thumb ? 2 : 4;
}

/* The address after its last instruction. */
static inline uint32_t block_end(const struct block *block)
{
    return block->address + block->slot_count * block_slot_bytes(block);
}

/* Room for the longest block. */
struct block_bytes {
    uint8_t bytes[QTRACE_PAGE_BYTES * sizeof(uint32_t)];
    uint8_t sizes[QTRACE_PAGE_BYTES];
};

/* The block as it lay in memory. The result points into `room`. */
struct machine_code block_code(const struct block_table *table, const struct block *block,
                               struct block_bytes *room);

enum code_match { CODE_UNKNOWN, CODE_SAME, CODE_DIFFERENT };

/* Compares a block with a file's code from the block's address on. */
enum code_match block_compare(const struct block_table *table, const struct block *block,
                              struct span code);

#endif
