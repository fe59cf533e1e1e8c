/* Sorts blocks by address, and cuts them where they overlap. */
#include "classic/disjoint_blocks.h"

static int compare_addresses(const void *a, const void *b)
{
    const struct disjoint_block *first = a;
    const struct disjoint_block *second = b;
    return first->address != second->address ? COMPARE(first->address, second->address)
                                             : COMPARE(first->block, second->block);
}

bool disjoint_blocks_cut(disjoint_block_list *blocks, const struct block_table *table,
                         bool keeps_whole)
{
    const struct block *whole = table->blocks.items;
    if (!ARRAY_EXTEND(blocks, table->blocks.count))
        return false;
    for (uint32_t i = 0; i < blocks->count; i++)
        blocks->items[i] = (struct disjoint_block){
            .block = i, .address = whole[i].address, .slot_count = whole[i].slot_count};
    ARRAY_SORT(blocks, compare_addresses);
    for (size_t i = 0; i + 1 < blocks->count; i++) {
        struct disjoint_block *disjoint = &blocks->items[i];
        uint32_t slot_bytes = block_slot_bytes(&whole[disjoint->block]);
        uint32_t room = disjoint[1].address - disjoint->address;
        disjoint->runs_on = !keeps_whole && room < disjoint->slot_count * slot_bytes;
        if (disjoint->runs_on)
            disjoint->slot_count = room / slot_bytes;
        disjoint[1].first_slot = disjoint->first_slot + disjoint->slot_count;
    }
    return true;
}
