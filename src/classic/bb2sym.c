#include "classic/line.h"
#include "classic/program.h"
#include "formats/qtrace/classic/pieces.h"

static void rename_block(struct namer *namer, uint32_t block, uint32_t *functions)
{
    uint32_t function = namer_function(namer, block);
    if (namer->functions.items[function].is_selected)
        functions[block] = function;
    /* So that it gets its native name back, should it run outside a method again. */
    if (namer->method)
        namer->by_block[block].version = 0;
}

/* Gives each block the selected function that it ran as last, or leaves it 0. */
static void name_blocks(struct namer *namer, uint32_t *functions)
{
    struct block_name *names = namer->by_block;
    for (const struct run *run; (run = namer_next_run(namer));) {
        uint64_t version = namer->version;
        const struct execution *item = run->items;
        const struct execution *end = item + run->count;
        if (namer->method) {
            for (; item < end; item++)
                rename_block(namer, item->block, functions);
        } else {
            for (; item < end; item++)
                if (UNLIKELY(names[item->block].version != version))
                    rename_block(namer, item->block, functions);
        }
    }
}

static void print_piece(const struct piece *piece, const struct named_function *function)
{
    struct line line;
    line_begin(&line);
    line_add_decimal(&line, piece->block, 8);
    line_add(&line, "       ");
    line_add_decimal(&line, piece->slot_count, 3);
    line_add(&line, "  0x");
    line_add_hex(&line, piece->address, 8);
    line_add(&line, " ");
    line_append(&line, function->path);
    line_add(&line, " ");
    line_append(&line, function->name);
    line_print(&line);
}

static bool run(struct classic *classic)
{
    const struct block_table *table = &classic->trace.table;
    piece_list pieces = {0};
    uint32_t *functions = calloc(table->blocks.count, sizeof *functions);
    bool ok = functions && pieces_cut(&pieces, table, classic->options.is_exact);
    if (ok) {
        name_blocks(&classic->namer, functions);
        puts("#     bb num_insns     bb_addr file  symbol");
    }
    for (size_t i = 0; ok && i < pieces.count; i++) {
        const struct piece *piece = &pieces.items[i];
        if (piece->address != 0 && piece->slot_count > 0 && functions[piece->block])
            print_piece(piece, &classic->namer.functions.items[functions[piece->block]]);
    }
    free(functions);
    ARRAY_FREE(&pieces);
    return ok || error_no_memory(&classic->error);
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
        .about = "Lists the basic blocks of an emulator trace by address, with their functions.\n\n"
                 "  bb         the block's number, as in bbprof and bb_dump\n"
                 "  num_insns  its instructions, up to where the next block starts\n"
                 "  bb_addr    its address at run time\n"
                 "  file       the file that its code is from\n"
                 "  symbol     the function, or the Java method, that it last ran in",
        .needs = NEEDS_NAMES,
        .own_options = options,
        .run = run,
    };
    return classic_main(&program, argc, argv);
}
