/* bbprof: the basic blocks of a trace by cost, with their instructions. */
#include "classic/block_costs.h"
#include "classic/listing.h"

#define HEADING "cycles address  code     instruction"

static void print_totals(const struct counted_block *block, uint64_t runs)
{
    struct output_line line;
    line_begin(&line);
    line_add(&line, "bb ");
    line_add_decimal(&line, block->number, 0);
    line_add(&line, " addr: 0x");
    line_add_hex(&line, block->address, 0);
    line_add(&line, ", insns: ");
    line_add_decimal(&line, block->instruction_count, 0);
    line_add(&line, " freq: ");
    line_add_decimal(&line, runs, 0);
    line_add(&line, " elapsed: ");
    line_add_decimal(&line, block->cost, 0);
    line_print(&line);
}

static bool print_block(struct classic *classic, struct listing *listing,
                        const struct disjoint_block *disjoint, const uint64_t *cycles)
{
    const struct block *block = &classic->trace.table.blocks.items[disjoint->block];
    print_totals(&(struct counted_block){.number = disjoint->block,
                                         .address = disjoint->address,
                                         .cost = disjoint->cycles,
                                         .instruction_count = disjoint->slot_count},
                 disjoint->runs);
    struct listed_instruction instruction;
    for (uint32_t slot = 0; slot < disjoint->slot_count; slot += instruction.slot_count) {
        if (!listing_get(listing, block, slot, disjoint->slot_count, &instruction))
            return error_no_memory(&classic->error);
        bool adds_second_half = classic->options.is_exact && instruction.slot_count == 2;
        struct output_line line;
        line_begin(&line);
        line_add(&line, "  ");
        line_add_decimal(&line, cycles[slot] + (adds_second_half ? cycles[slot + 1] : 0), 4);
        listed_add_code(&instruction, &line);
        line_add(&line, instruction.text);
        line_print(&line);
    }
    return true;
}

static bool run(struct classic *classic)
{
    struct block_costs costs;
    struct listing listing;
    bool ok = listing_open(&listing, classic);
    ok =
        (block_costs_measure(&costs, &classic->trace, &classic->times, classic->options.is_exact) ||
         error_no_memory(&classic->error)) &&
        ok;
    classic_heading(classic, HEADING);
    for (size_t i = 0; ok && i < costs.blocks.count; i++) {
        const struct disjoint_block *disjoint = &costs.blocks.items[i];
        ok = print_block(classic, &listing, disjoint,
                         costs.slot_cycles.items + disjoint->first_slot);
    }
    listing_close(&listing);
    block_costs_free(&costs);
    return ok;
}

static int compare_costs(const void *a, const void *b)
{
    const struct counted_block *first = a;
    const struct counted_block *second = b;
    return first->cost != second->cost ? COMPARE(second->cost, first->cost)
                                       : COMPARE(first->number, second->number);
}

static bool run_on_recording(struct classic *classic, struct recorded_blocks *recorded)
{
    struct listing listing;
    bool ok = listing_open(&listing, classic);
    ARRAY_SORT(&recorded->blocks, compare_costs);
    classic_heading(classic, HEADING);
    for (size_t i = 0; ok && i < recorded->blocks.count; i++) {
        const struct counted_block *block = &recorded->blocks.items[i];
        const struct instruction *first = &recorded->instructions.items[block->first_instruction];
        print_totals(block, first->runs);
        for (const struct instruction *at = first; ok && at < first + block->instruction_count;
             at++) {
            struct output_line line;
            line_begin(&line);
            line_add(&line, "  ");
            line_add_decimal(&line, at->runs, 4);
            ok = listing_add_recorded(&listing, at, &line) || error_no_memory(&classic->error);
            line_print(&line);
        }
    }
    listing_close(&listing);
    return ok;
}

int main(int argc, char **argv)
{
    static const struct option_spec options[] = {
        {"exact", 0, OPTION_FLAG, offsetof(struct classic_options, is_exact), NULL,
         "keep blocks whole and apart, and show every cycle"},
        {0},
    };
    static const struct classic_program program = {
        .name = "bbprof",
        .about = "Lists the basic blocks of an emulator trace, the costliest first.\n\n"
                 "  bb, addr  the block's number and address\n"
                 "  insns     its length; a 32-bit Thumb instruction counts as two\n"
                 "  freq      how many times it ran\n"
                 "  elapsed   the cycles of all those times\n\n"
                 "Under it is each instruction: its cycles in all, address, code and meaning.\n"
                 "A block is cut off where the next one starts, and the rest counts for that one,\n"
                 "even if it is another program's code at the same address: see "
                 "--exact.\n\n" ON_RECORDINGS,
        .needs = NEEDS_SLOT_TIMES,
        .own_options = options,
        .run = run,
        .run_on_recording = run_on_recording,
    };
    return classic_main(&program, argc, argv);
}
