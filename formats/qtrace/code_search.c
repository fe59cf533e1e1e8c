/* Tries each ELF file at the addresses where it could have been loaded. */
#include "formats/qtrace/code_search.h"

/* Without a mapping to go by, a few common instructions could lie at the right place by chance. */
enum { CONVINCING_SLOTS = 16 };

enum code_match compare_loaded(const struct block_table *table, const struct block *block,
                               struct loaded_image loaded)
{
    return loaded.image ? block_compare(table, block,
                                        elf_code_at(loaded.image, block->address - loaded.bias))
                        : CODE_UNKNOWN;
}

static uint32_t page_of(uint64_t address)
{
    return (uint32_t)(address - address % QTRACE_PAGE_BYTES);
}

/* One rule covers executables, libraries, and libraries that are prelinked or linked at their
 * address: the page of the file in which the mapped segment starts is the page of its address. */
struct loaded_image load_at_mapping(const struct elf_image *image,
                                    const struct guest_mapping *mapping)
{
    const struct elf_segment *best = NULL;
    for (size_t i = 0; i < image->segments.count; i++) {
        const struct elf_segment *segment = &image->segments.items[i];
        bool overlaps = mapping->original_offset < segment->offset + segment->memory_bytes &&
                        segment->offset < (uint64_t)mapping->original_offset + mapping->end -
                                              mapping->original_start;
        if (overlaps && (!best || (segment->is_executable && !best->is_executable)))
            best = segment;
    }
    uint32_t shift = best ? page_of(best->address) - page_of(best->offset) : 0;
    return (struct loaded_image){image, mapping->original_start - mapping->original_offset - shift};
}

struct search {
    const struct block_table *table;
    const struct block *block;
    struct loaded_image best;
    uint64_t best_slot_count;
};

static bool is_possible(struct loaded_image loaded)
{
    return loaded.image->is_arm32 && (!loaded.image->has_fixed_address || loaded.bias == 0);
}

static void consider(struct search *search, struct loaded_image loaded)
{
    const struct block_table *table = search->table;
    if (!is_possible(loaded) || compare_loaded(table, search->block, loaded) != CODE_SAME)
        return;
    uint64_t slot_count = 0;
    for (size_t i = 1; i < table->blocks.count; i++)
        if (compare_loaded(table, &table->blocks.items[i], loaded) == CODE_SAME)
            slot_count += table->blocks.items[i].slot_count;
    if (slot_count > search->best_slot_count) {
        search->best = loaded;
        search->best_slot_count = slot_count;
    }
}

static void consider_every_page(struct search *search, const struct elf_image *image)
{
    uint32_t address = search->block->address;
    for (size_t i = 0; i < image->sections.count; i++) {
        const struct elf_section *section = &image->sections.items[i];
        for (uint64_t at = (address - section->address) % QTRACE_PAGE_BYTES;
             at < section->code.size; at += QTRACE_PAGE_BYTES)
            consider(search,
                     (struct loaded_image){image, address - (uint32_t)(section->address + at)});
    }
}

struct loaded_image search_by_code(const struct block_table *table, const struct block *block,
                                   const struct guest_mapping *mapping,
                                   const elf_image_list *images)
{
    struct search search = {table, block, {0}, mapping ? 0 : CONVINCING_SLOTS - 1};
    for (size_t i = 0; i < images->count; i++) {
        if (mapping)
            consider(&search, load_at_mapping(images->items[i], mapping));
        else
            consider_every_page(&search, images->items[i]);
    }
    return search.best;
}

/* Counts the blocks that differ from the image, up to `limit`. */
static size_t count_misses(const struct block_table *table, scan_result blocks,
                           struct loaded_image loaded, size_t limit)
{
    size_t count = 0;
    for (size_t i = 0; i < blocks.count && count < limit; i++)
        count += blocks.items[i] >= table->blocks.count ||
                 compare_loaded(table, &table->blocks.items[blocks.items[i]], loaded) != CODE_SAME;
    return count;
}

struct loaded_image search_by_blocks(const struct block_table *table, scan_result blocks,
                                     const struct guest_mapping *mapping,
                                     const elf_image_list *images,
                                     const struct elf_image *favourite)
{
    struct loaded_image best = {0};
    size_t limit = blocks.count > 0 ? blocks.count / BLOCKS_PER_DIFFERENCE + 1 : 0;
    for (size_t i = favourite ? 0 : 1; i <= images->count && limit > 0; i++) {
        struct loaded_image loaded =
            load_at_mapping(i == 0 ? favourite : images->items[i - 1], mapping);
        size_t miss_count =
            is_possible(loaded) ? count_misses(table, blocks, loaded, limit) : limit;
        if (miss_count < limit) {
            best = loaded;
            limit = miss_count;
        }
    }
    return best;
}
