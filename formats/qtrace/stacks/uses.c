#include "formats/qtrace/stacks/uses.h"

/* How many slots the instruction at `slot` has. */
static uint32_t width_at(const struct block_table *table, const struct block *block, uint32_t slot)
{
    return 1U + (block->is_thumb && thumb_opens_pair(block_slots(table, block)[slot]) &&
                 slot + 1 < block->slot_count);
}

static uint32_t count_instructions(const struct block_table *table, const struct block *block)
{
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < block->slot_count; slot += width_at(table, block, slot))
        count++;
    return count;
}

static bool add_instruction(struct block_uses *uses, struct instruction instruction,
                            const uint32_t *slots, uint32_t width)
{
    instruction.size = instruction.is_thumb && width == 1 ? 2 : 4;
    store_le(instruction.bytes, width == 2 ? slots[0] | slots[1] << 16 : slots[0], 4);
    return ARRAY_PUSH(&uses->instructions, instruction);
}

static void add_parts(struct block_uses *uses, struct routines *routines, uint32_t number,
                      const struct code_block *entry)
{
    struct profile *profile = routines->profile;
    const struct block *block = &routines->table->blocks.items[number];
    const struct routine *routine = routine_at(routines, routines->sites[number].routine);
    function_id function = frame_at(profile, entry->frame)->function;
    size_t first = uses->parts.count;
    for (uint32_t slot = 0, width; slot < block->slot_count; slot += width) {
        width = width_at(routines->table, block, slot);
        uint32_t address = (uint32_t)entry->address + slot * block_slot_bytes(block);
        struct instruction instruction = {.frame = entry->frame,
                                          .thread = entry->thread,
                                          .address = address,
                                          .is_thumb = block->is_thumb};
        if (routine->lines)
            instruction.frame =
                line_frame(&routines->line_frames, profile, routine->lines, function, address);

        if (uses->needs & NEED_INSTRUCTIONS) {
            profile_check(profile,
                          add_instruction(uses, instruction,
                                          block_slots(routines->table, block) + slot, width));
        } else if (uses->parts.count > first &&
                   ARRAY_LAST(&uses->parts).frame == instruction.frame) {
            ARRAY_LAST(&uses->parts).slot_count += width;
            continue;
        }
        profile_check(profile,
                      ARRAY_PUSH(&uses->parts, (struct block_part){instruction.frame, 0, width}));
    }
}

static void add_use(struct block_uses *uses, struct routines *routines, uint32_t number,
                    function_id function, thread_id thread)
{
    struct profile *profile = routines->profile;
    const struct block *block = &routines->table->blocks.items[number];
    const struct code_block entry = {.frame = profile_plain_frame(profile, function),
                                     .thread = thread,
                                     .address = routines->details[number].file_address,
                                     .length = count_instructions(routines->table, block)};
    struct block_use use = {.block_index = (uint32_t)profile->code.blocks.count,
                            .first_part = (uint32_t)uses->parts.count};
    if (uses->needs & (NEED_LINES | NEED_INSTRUCTIONS))
        add_parts(uses, routines, number, &entry);
    use.part_count = (uint32_t)uses->parts.count - use.first_part;
    profile_check(profile,
                  ARRAY_PUSH(&uses->all, use) &&
                      (!(uses->needs & NEED_BLOCKS) || ARRAY_PUSH(&profile->code.blocks, entry)));
}

/* Code with no name of its own goes by the frame that it runs in. */
static frame_id naming_frame(const struct follower *follower, uint32_t block)
{
    const struct routine *routine = routine_of(follower, follower->routines.sites[block].routine);
    frame_id top = native_depth(follower) > 0 ? native_top(follower)->frame : 0;
    bool has_own_name = routine->kind == ROUTINE_FUNCTION || routine->kind == ROUTINE_STUB;
    return top != 0 && !has_own_name ? top : routine->frame;
}

uint64_t use_owner(const struct follower *follower, uint32_t block)
{
    return map_pair(follower->stack->shown.thread, naming_frame(follower, block));
}

uint32_t uses_find(struct block_uses *uses, struct follower *follower, uint32_t block)
{
    struct profile *profile = follower->meter.profile;
    function_id function = frame_at(profile, naming_frame(follower, block))->function;
    thread_id thread = follower->stack->shown.thread;
    const uint32_t key[] = {block, function, thread};
    uint32_t found = interner_add(&uses->keys, INTERNER_KEY(key));
    if (profile_check(profile, found != 0) && found == uses->all.count)
        add_use(uses, &follower->routines, block, function, thread);
    return profile_failed(profile) ? 0 : found;
}

void uses_free(struct block_uses *uses)
{
    ARRAY_FREE(&uses->all);
    interner_free(&uses->keys);
    ARRAY_FREE(&uses->parts);
    ARRAY_FREE(&uses->instructions);
}
