/* bb2sym: the basic blocks of a trace by address, with their functions. */
#include "classic/disjoint_blocks.h"
#include "classic/output_line.h"
#include "classic/program.h"

#define HEADING "#     bb num_insns     bb_addr file  symbol"

static void rename_block(struct block_names *names, uint32_t block, uint32_t *functions)
{
    uint32_t function = block_names_function(names, block);
    if (names->functions.items[function].is_selected)
        functions[block] = function;
    /* The block must get its native name back if it runs outside a method again. */
    if (names->method)
        names->by_block[block].version = 0;
}

/* Gives each block the selected function that it ran as last, or leaves it 0. */
static void name_blocks(struct block_names *names, uint32_t *functions)
{
    struct block_name *by_block = names->by_block;
    for (const struct execution_run *run; (run = block_names_next_run(names));) {
        uint64_t version = names->version;
        const struct execution *item = run->items;
        const struct execution *end = item + run->count;
        if (names->method) {
            for (; item < end; item++)
                rename_block(names, item->block, functions);
        } else {
            for (; item < end; item++)
                if (UNLIKELY(by_block[item->block].version != version))
                    rename_block(names, item->block, functions);
        }
    }
}

static void print_block(uint32_t number, size_t length, uint64_t address,
                        const struct named_function *function)
{
    struct output_line line;
    line_begin(&line);
    line_add_decimal(&line, number, 8);
    line_add(&line, "       ");
    line_add_decimal(&line, length, 3);
    line_add(&line, "  0x");
    line_add_hex(&line, address, 8);
    line_add(&line, " ");
    line_append(&line, function->path);
    line_add(&line, " ");
    line_append(&line, function->name);
    line_print(&line);
}

static bool run(struct classic *classic)
{
    const struct block_table *table = &classic->trace.table;
    disjoint_block_list blocks = {0};
    uint32_t *functions = calloc(table->blocks.count, sizeof *functions);
    bool ok = functions && disjoint_blocks_cut(&blocks, table, classic->options.is_exact);
    if (ok) {
        name_blocks(&classic->names, functions);
        puts(HEADING);
    }
    for (size_t i = 0; ok && i < blocks.count; i++) {
        const struct disjoint_block *disjoint = &blocks.items[i];
        if (disjoint->address != 0 && disjoint->slot_count > 0 && functions[disjoint->block])
            print_block(disjoint->block, disjoint->slot_count, disjoint->address,
                        &classic->names.functions.items[functions[disjoint->block]]);
    }
    free(functions);
    ARRAY_FREE(&blocks);
    return ok || error_no_memory(&classic->error);
}

static bool run_on_recording(struct classic *classic, struct recorded_blocks *recorded)
{
    (void)classic;
    puts(HEADING);
    for (size_t i = 0; i < recorded->blocks.count; i++) {
        const struct counted_block *block = &recorded->blocks.items[i];
        const struct named_function *function = &recorded->functions.items[block->function];
        if (function->is_selected)
            print_block(block->number, block->instruction_count, block->address, function);
    }
    return true;
}

int main(int argc, char **argv)
{
    static const struct option_spec options[] = {
        {"exact", 0, OPTION_FLAG, offsetof(struct classic_options, is_exact), NULL,
         "list every block that ran, at its whole length"},
        {0},
    };
    static const struct classic_program program = {
        .name = "bb2sym",
        .about =
            "Lists the basic blocks of an emulator trace by address, with their functions.\n\n"
            "  bb         the block's number, as in bbprof and bb_dump\n"
            "  num_insns  its instructions, up to where the next block starts\n"
            "  bb_addr    its address at run time\n"
            "  file       the file that its code is from\n"
            "  symbol     the function, or the Java method, that it last ran in\n\n" ON_RECORDINGS,
        .needs = NEEDS_NAMES,
        .own_options = options,
        .run = run,
        .run_on_recording = run_on_recording,
    };
    return classic_main(&program, argc, argv);
}
