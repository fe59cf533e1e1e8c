/* The rows of one DWARF line program. It starts as {0}.
 *
 * libdw sorts the rows of all sequences together. Those of a function that the linker discarded
 * count up from address 0, so in a small library they land among the rows of real code. */
#ifndef SYMBOLS_NATIVE_LINE_TABLE_H
#define SYMBOLS_NATIVE_LINE_TABLE_H

#include "symbols/native/elf_image.h"
#include "symbols/native/ranges.h"

struct line_row {
    uint64_t address;
    uint32_t file; /* in the unit's table of files */
    uint32_t line;
};

struct line_table {
    ARRAY(struct line_row) rows;
    ARRAY(size_t) sequence_ends; /* positions in `rows`; number n is at n - 1 */
    range_list ranges;           /* of the sequences */
    size_t program_bytes;
    bool is_damaged; /* it holds the sequences before the damage */
};

/* `program` starts at the program's header. Only sequences in the image's code are kept.
 * False when memory runs out. */
bool line_table_read(struct line_table *table, struct span program, const struct elf_image *image);
/* NULL if no row covers the address. */
const struct line_row *line_table_find(const struct line_table *table, uint64_t address);
void line_table_free(struct line_table *table);

#endif
