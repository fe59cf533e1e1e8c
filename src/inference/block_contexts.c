/* Makes the context of a block when it first runs in a thread and a function. */
#include "inference/block_contexts.h"

static void add_parts(struct block_contexts *contexts, struct code_map *map, uint32_t block,
                      const struct machine_code *code, const struct code_block *entry)
{
    struct profile *profile = map->profile;
    const struct elf_image *lines = map->routines.items[map->blocks[block].routine].lines;
    function_id function = frame_at(profile, entry->frame)->function;
    bool counts_halfwords = map->source.has_halfword_slots && code->set == ISA_THUMB;
    size_t first = contexts->parts.count;
    for (uint32_t i = 0, offset = 0; i < code->instruction_count; offset += code->sizes[i++]) {
        uint32_t slot_count = counts_halfwords ? code->sizes[i] / 2U : 1;
        struct instruction instruction = {.frame = entry->frame,
                                          .thread = entry->thread,
                                          .address = entry->address + offset,
                                          .size = code->sizes[i] & 0xFU,
                                          .set = code->set & 0xFU};
        memcpy(instruction.bytes, code->bytes + offset, instruction.size);
        if (lines)
            instruction.frame =
                line_frame(&map->line_frames, profile, lines, function, instruction.address);

        if (contexts->wants_instructions) {
            profile_check(profile, ARRAY_PUSH(&profile->code.instructions, instruction));
        } else if (contexts->parts.count > first &&
                   ARRAY_LAST(&contexts->parts).frame == instruction.frame) {
            ARRAY_LAST(&contexts->parts).slot_count += slot_count;
            continue;
        }
        profile_check(profile, ARRAY_PUSH(&contexts->parts,
                                          (struct block_part){instruction.frame, 0, slot_count}));
    }
}

static void add_context(struct block_contexts *contexts, struct code_map *map, uint32_t block,
                        function_id function, thread_id thread)
{
    struct profile *profile = map->profile;
    struct machine_code code = map->source.code_of(map->source.context, block);
    const struct code_block entry = {.frame = profile_plain_frame(profile, function),
                                     .thread = thread,
                                     .address = map->blocks[block].file_address,
                                     .run_address = code.address,
                                     .number = block,
                                     .length = code.instruction_count};
    struct block_context context = {.block_index = (uint32_t)profile->code.blocks.count,
                                    .first_part = (uint32_t)contexts->parts.count};
    if (contexts->wants_lines || contexts->wants_instructions)
        add_parts(contexts, map, block, &code, &entry);
    context.part_count = (uint32_t)contexts->parts.count - context.first_part;
    profile_check(profile,
                  ARRAY_PUSH(&contexts->all, context) &&
                      (!contexts->wants_blocks || ARRAY_PUSH(&profile->code.blocks, entry)));
}

/* Code with no name of its own goes by the frame that it runs in. */
static frame_id naming_frame(const struct call_tracker *tracker, uint32_t block)
{
    const struct routine *routine = routine_of(tracker, tracker->code.summaries[block].routine);
    frame_id top = shadow_depth(tracker) > 0 ? shadow_top(tracker)->frame : 0;
    bool has_own_name = routine->kind == ROUTINE_FUNCTION || routine->kind == ROUTINE_STUB;
    return top != 0 && !has_own_name ? top : routine->frame;
}

uint64_t context_key(const struct call_tracker *tracker, uint32_t block)
{
    return map_pair(tracker->stack->visible.thread, naming_frame(tracker, block));
}

uint32_t block_contexts_find(struct block_contexts *contexts, struct call_tracker *tracker,
                             uint32_t block)
{
    struct profile *profile = tracker->counter.profile;
    function_id function = frame_at(profile, naming_frame(tracker, block))->function;
    thread_id thread = tracker->stack->visible.thread;
    const uint32_t key[] = {block, function, thread};
    uint32_t found = interner_add(&contexts->keys, INTERNER_KEY(key));
    if (profile_check(profile, found != 0) && found == contexts->all.count)
        add_context(contexts, &tracker->code, block, function, thread);
    return profile_failed(profile) ? 0 : found;
}

void block_contexts_free(struct block_contexts *contexts)
{
    ARRAY_FREE(&contexts->all);
    interner_free(&contexts->keys);
    ARRAY_FREE(&contexts->parts);
}
