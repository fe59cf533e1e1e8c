#include "formats/qtrace/stacks/detail.h"

bool detail_open(struct detail *detail, const struct trace *trace, unsigned needs,
                 struct error *error)
{
    needs &= NEED_LINES | NEED_BLOCKS | NEED_INSTRUCTIONS;
    *detail = (struct detail){.uses.needs = needs};
    if (!ARRAY_EXTEND(&detail->uses.all, 1) ||
        ((needs & NEED_BLOCKS) && !ARRAY_EXTEND(&detail->counts, trace->table.blocks.count)))
        return error_no_memory(error);
    return !(needs & (NEED_LINES | NEED_INSTRUCTIONS)) ||
           itemizer_open(&detail->itemizer, &detail->uses, trace, error);
}

static void hand_over(struct detail *detail, struct profile *profile, struct block_count *count,
                      uint32_t cut_slot_count)
{
    if (count->use != 0) {
        struct code_block *block =
            &profile->code.blocks.items[detail->uses.all.items[count->use].block_index];
        block->runs += count->runs;
        block->cycles += count->cycles;
        block->instructions += count->runs * count->slot_count - cut_slot_count;
    }
    count->runs = count->cycles = 0;
}

void detail_count(struct detail *detail, struct follower *follower, struct stay stay)
{
    struct profile *profile = follower->meter.profile;
    const struct site *sites = follower->routines.sites;
    struct block_count *counts = detail->counts.items;
    uint64_t owner = use_owner(follower, stay.first->block);
    for (const struct execution *at = stay.first; at < stay.end; at++) {
        struct block_count *count = &counts[at->block];
        if (UNLIKELY(count->owner != owner)) {
            hand_over(detail, profile, count, 0);
            *count = (struct block_count){.owner = owner,
                                          .use = uses_find(&detail->uses, follower, at->block),
                                          .slot_count = sites[at->block].slot_count};
        }
        count->runs++;
        count->cycles += at->cycles;
    }
    if (stay.cut_slot_count > 0)
        hand_over(detail, profile, &counts[stay.end[-1].block], stay.cut_slot_count);
}

void detail_finish(struct detail *detail, struct profile *profile)
{
    for (size_t i = 0; i < detail->counts.count; i++)
        hand_over(detail, profile, &detail->counts.items[i], 0);
    itemizer_finish(&detail->itemizer, profile);
    const struct instruction *instructions = detail->uses.instructions.items;
    for (size_t i = 0; i < detail->uses.instructions.count; i++)
        if (instructions[i].runs > 0)
            profile_check(profile, ARRAY_PUSH(&profile->code.instructions, instructions[i]));
}

void detail_close(struct detail *detail)
{
    itemizer_close(&detail->itemizer);
    uses_free(&detail->uses);
    ARRAY_FREE(&detail->counts);
}
