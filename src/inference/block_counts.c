/* Counts in an array by block, and goes to the profile only when a block's context changes. */
#include "inference/block_counts.h"

static void flush_count(struct block_count *count, const struct block_contexts *contexts,
                        struct profile *profile, uint32_t cut_slot_count)
{
    if (count->context != 0) {
        struct code_block *block =
            &profile->code.blocks.items[contexts->all.items[count->context].block_index];
        block->runs += count->runs;
        block->cycles += count->cycles;
        block->instructions += count->runs * count->slot_count - cut_slot_count;
    }
    count->runs = count->cycles = 0;
}

void block_counts_add(struct block_counts *counts, struct block_contexts *contexts,
                      struct call_tracker *tracker, struct same_frame_run run)
{
    struct profile *profile = tracker->counter.profile;
    const struct block_summary *summaries = tracker->code.summaries;
    struct block_count *by_block = counts->by_block.items;
    uint64_t key = context_key(tracker, run.first->block);
    for (const struct execution *at = run.first; at < run.end; at++) {
        struct block_count *count = &by_block[at->block];
        if (UNLIKELY(count->context_key != key)) {
            flush_count(count, contexts, profile, 0);
            *count =
                (struct block_count){.context_key = key,
                                     .context = block_contexts_find(contexts, tracker, at->block),
                                     .slot_count = summaries[at->block].slot_count};
        }
        count->runs++;
        count->cycles += at->cycles;
    }
    if (run.cut_slot_count > 0)
        flush_count(&by_block[run.end[-1].block], contexts, profile, run.cut_slot_count);
}

void block_counts_finish(struct block_counts *counts, const struct block_contexts *contexts,
                         struct profile *profile)
{
    for (size_t i = 0; i < counts->by_block.count; i++)
        flush_count(&counts->by_block.items[i], contexts, profile, 0);
}
