#include "formats/qtrace/classic/pieces.h"

static int compare_addresses(const void *a, const void *b)
{
    const struct piece *first = a;
    const struct piece *second = b;
    return first->address != second->address ? COMPARE(first->address, second->address)
                                             : COMPARE(first->block, second->block);
}

bool pieces_cut(piece_list *pieces, const struct block_table *table, bool keeps_whole)
{
    const struct block *blocks = table->blocks.items;
    if (!ARRAY_EXTEND(pieces, table->blocks.count))
        return false;
    for (uint32_t i = 0; i < pieces->count; i++)
        pieces->items[i] = (struct piece){
            .block = i, .address = blocks[i].address, .slot_count = blocks[i].slot_count};
    ARRAY_SORT(pieces, compare_addresses);
    for (size_t i = 0; i + 1 < pieces->count; i++) {
        struct piece *piece = &pieces->items[i];
        uint32_t slot_bytes = block_slot_bytes(&blocks[piece->block]);
        uint32_t room = piece[1].address - piece->address;
        piece->runs_on = !keeps_whole && room < piece->slot_count * slot_bytes;
        if (piece->runs_on)
            piece->slot_count = room / slot_bytes;
        piece[1].first_slot = piece->first_slot + piece->slot_count;
    }
    return true;
}
