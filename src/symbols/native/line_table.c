/* Runs the state machine of a DWARF line program, of versions 2 to 5, and keeps each sequence's
 * rows apart. A lookup finds the sequence by its address range, and then the row by binary
 * search. */
#include "symbols/native/line_table.h"

#include <dwarf.h>

#include "base/binary_search.h"
#include "base/cursor.h"
#include "symbols/native/elf_details.h"

enum { OLDEST_VERSION = 2, NEWEST_VERSION = 5, HIGHEST_OPCODE = 255 };

struct machine {
    struct line_table *table;
    const struct elf_image *image;
    struct cursor program;
    uint8_t instruction_bytes, line_range, opcode_base;
    int8_t line_base;
    struct span operand_counts; /* by standard opcode, from 1 */
    struct line_row row;
};

static const struct line_row first_row = {.file = 1, .line = 1};

static bool read_header(struct machine *machine, struct span bytes)
{
    struct cursor section = cursor_over(bytes);
    uint64_t length = cursor_le32(&section);
    size_t offset_bytes = length == DWARF3_LENGTH_64_BIT ? sizeof(uint64_t) : sizeof(uint32_t);
    if (offset_bytes == sizeof(uint64_t))
        length = cursor_le(&section, offset_bytes);
    struct cursor *program = &machine->program;
    *program = cursor_over(cursor_take(&section, length));
    unsigned version = cursor_le16(program);
    if (version >= 5)
        cursor_take(program, 2); /* the sizes of an address and of a segment selector */
    struct cursor header = cursor_over(cursor_take(program, cursor_le(program, offset_bytes)));
    machine->instruction_bytes = cursor_u8(&header);
    if (version >= 4)
        cursor_u8(&header); /* operations in an instruction, for VLIW processors */
    cursor_u8(&header);     /* whether rows are statements */
    machine->line_base = (int8_t)cursor_u8(&header);
    machine->line_range = cursor_u8(&header);
    machine->opcode_base = cursor_u8(&header);
    machine->operand_counts = cursor_take(&header, (uint64_t)machine->opcode_base - 1);
    return version >= OLDEST_VERSION && version <= NEWEST_VERSION && machine->line_range > 0 &&
           !header.overrun;
}

static size_t sequence_start(const struct line_table *table, size_t number)
{
    return number > 1 ? table->sequence_ends.items[number - 2] : 0;
}

/* This function, run_extended() and run_opcode() return false when memory runs out. */
static bool end_sequence(struct machine *machine)
{
    struct line_table *table = machine->table;
    size_t number = table->sequence_ends.count + 1;
    size_t first = sequence_start(table, number);
    uint64_t end = machine->row.address;
    machine->row = first_row;
    if (first == table->rows.count ||
        !elf_section_at(machine->image, table->rows.items[first].address)) {
        table->rows.count = first;
        return true;
    }
    return ARRAY_PUSH(&table->sequence_ends, table->rows.count) &&
           ranges_add(&table->ranges, table->rows.items[first].address, end, (uint32_t)number);
}

static bool run_extended(struct machine *machine)
{
    struct cursor *program = &machine->program;
    struct cursor operation = cursor_over(cursor_take(program, cursor_varint(program)));
    uint8_t opcode = cursor_u8(&operation);
    size_t size = cursor_left(&operation);
    if (opcode == DW_LNE_set_address && size > 0 && size <= sizeof(uint64_t))
        machine->row.address = cursor_le(&operation, size);
    return opcode != DW_LNE_end_sequence || end_sequence(machine);
}

static void advance(struct machine *machine, uint64_t instructions)
{
    machine->row.address += instructions * machine->instruction_bytes;
}

static bool run_opcode(struct machine *machine, uint8_t opcode)
{
    struct cursor *program = &machine->program;
    struct line_row *row = &machine->row;
    if (opcode >= machine->opcode_base) {
        int special = opcode - machine->opcode_base;
        advance(machine, (uint64_t)(special / machine->line_range));
        row->line += (uint32_t)(machine->line_base + special % machine->line_range);
        return ARRAY_PUSH(&machine->table->rows, *row);
    }
    switch (opcode) {
    case 0:
        return run_extended(machine);
    case DW_LNS_copy:
        return ARRAY_PUSH(&machine->table->rows, *row);
    case DW_LNS_advance_pc:
        advance(machine, cursor_varint(program));
        break;
    case DW_LNS_const_add_pc:
        advance(machine, (uint64_t)((HIGHEST_OPCODE - machine->opcode_base) / machine->line_range));
        break;
    case DW_LNS_fixed_advance_pc:
        row->address += cursor_le16(program);
        break;
    case DW_LNS_advance_line:
        row->line += (uint32_t)cursor_signed_varint(program);
        break;
    case DW_LNS_set_file:
        row->file = (uint32_t)cursor_varint(program);
        break;
    default:
        for (uint8_t left = (uint8_t)machine->operand_counts.data[opcode - 1]; left > 0; left--)
            cursor_varint(program);
    }
    return true;
}

bool line_table_read(struct line_table *table, struct span program, const struct elf_image *image)
{
    struct machine machine = {.table = table, .image = image, .row = first_row};
    bool has_header = read_header(&machine, program);
    bool ok = true;
    table->program_bytes = cursor_left(&machine.program);
    while (ok && has_header && !machine.program.overrun && cursor_left(&machine.program) > 0)
        ok = run_opcode(&machine, cursor_u8(&machine.program));
    table->is_damaged = !has_header || machine.program.overrun;
    ranges_seal(&table->ranges, TIE_HIGHEST);
    return ok;
}

const struct line_row *line_table_find(const struct line_table *table, uint64_t address)
{
    uint32_t number = ranges_find(&table->ranges, address);
    if (number == 0)
        return NULL;
    size_t first = sequence_start(table, number);
    return last_at_or_before(table->rows.items + first,
                             table->sequence_ends.items[number - 1] - first,
                             sizeof(struct line_row), address);
}

void line_table_free(struct line_table *table)
{
    ARRAY_FREE(&table->rows);
    ARRAY_FREE(&table->sequence_ends);
    ARRAY_FREE(&table->ranges);
}
