/* Compares the recorded code with the file's. A file of symbols only has no code to compare, so
 * the recorded calls have to arrive at its symbols instead. */
#include "formats/qtrace/kernel_fit.h"

#include "base/quantity.h"
#include "formats/qtrace/code_search.h"

/* Assembly code may make a few calls to places that have no symbol. */
enum { CALLS_PER_STRAY = 200, STRAYS_ALWAYS_ALLOWED = 2 };

struct fit_counts {
    uint64_t compared_blocks, different_blocks, calls, stray_calls;
};

static void count_block(const struct block_table *table, const struct block *block,
                        const struct elf_image *image, struct fit_counts *counts)
{
    enum code_match match = compare_loaded(table, block, (struct loaded_image){image, 0});
    counts->compared_blocks += match != CODE_UNKNOWN;
    counts->different_blocks += match == CODE_DIFFERENT;
    struct block_bytes room;
    struct machine_code code = block_code(table, block, &room);
    struct block_exit exit = arch_examine(&code).exit;
    /* Modules lie before the kernel, and the file has no symbols for them. */
    if (exit.kind != EXIT_CALL || exit.target < image->sections.items[0].address)
        return;
    const struct elf_symbol *symbol = elf_symbol_before(image, exit.target);
    counts->calls++;
    counts->stray_calls += !symbol || symbol->address != exit.target;
}

bool kernel_fits(const struct block_table *table, const struct elf_image *image,
                 struct text *evidence)
{
    struct fit_counts counts = {0};
    for (size_t i = 1; image->sections.count > 0 && i < table->blocks.count; i++)
        if (table->blocks.items[i].address >= image->sections.items[0].address)
            count_block(table, &table->blocks.items[i], image, &counts);
    if (counts.different_blocks * BLOCKS_PER_DIFFERENCE > counts.compared_blocks) {
        text_printf(evidence, "its code differs from the recorded instructions in %s of %s",
                    format_count(counts.different_blocks).text,
                    format_amount(counts.compared_blocks, "blocks").text);
        return false;
    }
    bool has_same_code = counts.compared_blocks > 0 && counts.different_blocks == 0;
    if (has_same_code ||
        counts.stray_calls <= MAX_OF(counts.calls / CALLS_PER_STRAY, STRAYS_ALWAYS_ALLOWED))
        return true;
    text_printf(evidence, "%s of %s recorded calls arrive at no symbol",
                format_count(counts.stray_calls).text, format_count(counts.calls).text);
    return false;
}
