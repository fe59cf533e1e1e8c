#include "formats/qtrace/stacks/detail.h"

bool detail_open(struct detail *detail, const struct trace *trace, unsigned needs,
                 struct error *error)
{
    *detail = (struct detail){.needs = needs & NEEDS_DETAIL};
    if (!detail->needs)
        return true;
    detail->latest_use = calloc(trace->table.blocks.count, sizeof *detail->latest_use);
    detail->schedule = calloc(1, sizeof *detail->schedule);
    if (!detail->latest_use || !detail->schedule || !ARRAY_EXTEND(&detail->uses, 1) ||
        ((needs & NEED_BLOCKS) && !ARRAY_EXTEND(&detail->counts, trace->table.blocks.count)))
        return error_no_memory(error);
    return !(needs & (NEED_LINES | NEED_INSTRUCTIONS)) ||
           qtrace_file_open(&detail->times.file, trace->directory, "qtrace.insn", error);
}

static bool is_pair_at(const struct block *block, const uint32_t *slots, uint32_t slot)
{
    return block->is_thumb && thumb_opens_pair(slots[slot]) && slot + 1 < block->slot_count;
}

static uint32_t count_instructions(const struct block_table *table, const struct block *block)
{
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < block->slot_count; count++)
        slot += 1U + is_pair_at(block, block_slots(table, block), slot);
    return count;
}

static void add_instructions(struct detail *detail, struct routines *routines, uint32_t number,
                             struct block_use *use)
{
    struct profile *profile = routines->profile;
    const struct block *block = &routines->table->blocks.items[number];
    const uint32_t *slots = block_slots(routines->table, block);
    const struct elf_image *lines = routine_at(routines, routines->sites[number].routine)->lines;
    frame_id previous = 0;
    for (uint32_t slot = 0; slot < block->slot_count; slot += 1U + is_pair_at(block, slots, slot)) {
        uint32_t address = routines->details[number].file_address + slot * block_slot_bytes(block);
        bool is_pair = is_pair_at(block, slots, slot);
        struct instruction instruction = {
            .frame =
                lines ? line_frame(&routines->line_frames, profile, lines, use->function, address)
                      : profile_plain_frame(profile, use->function),
            .thread = use->thread,
            .address = address,
            .size = block->is_thumb && !is_pair ? 2 : 4,
            .is_thumb = block->is_thumb};
        store_le(instruction.bytes, is_pair ? slots[slot] | slots[slot + 1] << 16 : slots[slot], 4);
        profile_check(profile, ARRAY_PUSH(&detail->instructions, instruction));
        use->is_timed |= previous != 0 && instruction.frame != previous;
        previous = instruction.frame;
    }
}

static void add_use(struct detail *detail, struct routines *routines, uint32_t number,
                    struct block_use use)
{
    struct profile *profile = routines->profile;
    const struct routine *routine = routine_at(routines, routines->sites[number].routine);
    const struct block *block = &routines->table->blocks.items[number];
    use.block_index = (uint32_t)profile->code.blocks.count;
    use.first_instruction = (uint32_t)detail->instructions.count;
    use.has_lines = routine->lines && routine->kind != ROUTINE_STUB && block->slot_count > 0;
    use.is_timed = detail->needs & NEED_INSTRUCTIONS;
    if (use.has_lines || use.is_timed)
        add_instructions(detail, routines, number, &use);
    struct code_block entry = {.frame = profile_plain_frame(profile, use.function),
                               .thread = use.thread,
                               .address = routines->details[number].file_address,
                               .length = count_instructions(routines->table, block)};
    profile_check(profile,
                  ARRAY_PUSH(&detail->uses, use) &&
                      (!(detail->needs & NEED_BLOCKS) || ARRAY_PUSH(&profile->code.blocks, entry)));
}

/* Code with no name of its own goes by the frame that it runs in. */
static frame_id naming_frame(const struct follower *follower, const struct routine *routine)
{
    frame_id top = native_depth(follower) > 0 ? native_top(follower)->frame : 0;
    bool has_own_name = routine->kind == ROUTINE_FUNCTION || routine->kind == ROUTINE_STUB;
    return top != 0 && !has_own_name ? top : routine->frame;
}

/* Gives use 0, which has no effect, after a failure. */
static NOINLINE uint32_t find_use(struct detail *detail, struct follower *follower, uint32_t number)
{
    struct profile *profile = follower->meter.profile;
    routine_id id = follower->routines.sites[number].routine;
    const struct routine *routine = routine_of(follower, id);
    frame_id frame = naming_frame(follower, routine);
    struct block_use use = {
        .routine = frame == routine->frame && routine->kind != ROUTINE_UNNAMED ? id : 0,
        .function = frame_at(profile, frame)->function,
        .thread = follower->stack->shown.thread};
    const uint32_t key[] = {number, use.function, use.thread};
    uint32_t found = interner_add(&detail->use_keys, INTERNER_KEY(key));
    if (profile_check(profile, found != 0) && found == detail->uses.count)
        add_use(detail, &follower->routines, number, use);
    return profile_failed(profile) ? 0 : found;
}

static const struct block_use *use_of(struct detail *detail, struct follower *follower,
                                      uint32_t number)
{
    const struct block_use *use = &detail->uses.items[detail->latest_use[number]];
    bool is_current =
        use->thread == follower->stack->shown.thread &&
        (use->routine
             ? use->routine == follower->routines.sites[number].routine
             : native_depth(follower) > 0 &&
                   use->function ==
                       frame_at(follower->meter.profile, native_top(follower)->frame)->function);
    if (!is_current)
        detail->latest_use[number] = find_use(detail, follower, number);
    return &detail->uses.items[detail->latest_use[number]];
}

/* A jump within a function that was made with BL has no frame of its own. */
static void move_to(struct follower *follower, frame_id frame)
{
    uint32_t depth = native_depth(follower);
    while (depth > 1 && follower->stack->activations.items[depth - 1].frame == 0)
        depth--;
    move_native(&follower->meter, frame, depth);
}

static void observe_instructions(struct detail *detail, struct follower *follower,
                                 const struct block_use *use, struct execution execution,
                                 uint32_t slot_count)
{
    struct meter *meter = &follower->meter;
    const struct block_table *table = follower->routines.table;
    const struct slot_schedule *schedule = detail->schedule;
    uint64_t end = meter->now + execution.cycles;
    slot_times_schedule(&detail->times, table, &table->blocks.items[execution.block], slot_count,
                        meter->now, end, detail->schedule);
    detail->untimed_count += !schedule->agrees;
    struct instruction *instruction = &detail->instructions.items[use->first_instruction];
    frame_id frame = 0;
    for (uint32_t slot = 0; slot < slot_count; instruction++) {
        uint32_t next =
            MIN_OF(slot + (instruction->is_thumb ? instruction->size / 2U : 1), slot_count);
        uint64_t until = next < slot_count && next < schedule->count ? schedule->starts[next] : end;
        if (use->has_lines && instruction->frame != frame)
            move_to(follower, frame = instruction->frame);
        instruction->runs++;
        instruction->cycles += until - meter->now;
        meter->now = until;
        meter->instructions += next - slot;
        slot = next;
    }
}

void detail_observe(struct detail *detail, struct follower *follower, struct execution execution,
                    uint32_t slot_count)
{
    struct meter *meter = &follower->meter;
    const struct block_use *use = use_of(detail, follower, execution.block);
    if (use->is_timed && slot_count > 0) {
        observe_instructions(detail, follower, use, execution, slot_count);
        return;
    }
    if (use->has_lines)
        move_to(follower, detail->instructions.items[use->first_instruction].frame);
    meter->now += execution.cycles;
    meter->instructions += slot_count;
}

static void hand_over(struct detail *detail, struct profile *profile, struct block_count *count,
                      uint32_t cut_slot_count)
{
    if (count->use != 0) {
        struct code_block *block =
            &profile->code.blocks.items[detail->uses.items[count->use].block_index];
        block->runs += count->runs;
        block->cycles += count->cycles;
        block->instructions += count->runs * count->slot_count - cut_slot_count;
    }
    count->runs = count->cycles = 0;
}

void detail_count(struct detail *detail, struct follower *follower, const struct execution *first,
                  const struct execution *end, uint32_t cut_slot_count)
{
    struct profile *profile = follower->meter.profile;
    const struct site *sites = follower->routines.sites;
    struct block_count *counts = detail->counts.items;
    uint64_t owner =
        map_pair(follower->stack->shown.thread,
                 naming_frame(follower, routine_of(follower, sites[first->block].routine)));
    for (const struct execution *at = first; at < end; at++) {
        struct block_count *count = &counts[at->block];
        if (UNLIKELY(count->owner != owner)) {
            hand_over(detail, profile, count, 0);
            *count = (struct block_count){.owner = owner,
                                          .use = find_use(detail, follower, at->block),
                                          .slot_count = sites[at->block].slot_count};
        }
        count->runs++;
        count->cycles += at->cycles;
    }
    if (cut_slot_count > 0)
        hand_over(detail, profile, &counts[end[-1].block], cut_slot_count);
}

void detail_finish(struct detail *detail, struct profile *profile)
{
    for (size_t i = 0; i < detail->counts.count; i++)
        hand_over(detail, profile, &detail->counts.items[i], 0);
    for (size_t i = 0; (detail->needs & NEED_INSTRUCTIONS) && i < detail->instructions.count; i++)
        if (detail->instructions.items[i].runs > 0)
            profile_check(profile,
                          ARRAY_PUSH(&profile->code.instructions, detail->instructions.items[i]));
    qtrace_file_check(&detail->times.file, &profile->failure);
    if (detail->untimed_count > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "instruction-times-missing",
                                   .count = detail->untimed_count},
                     "qtrace.insn %s for %s of a block. Each function's cycles are right, but not "
                     "how they fall among its lines and instructions.",
                     detail->times.file.state == FILE_MISSING ? "is missing, so there are no times"
                                                              : "lacks the times",
                     spell_amount(detail->untimed_count, "runs").text);
}

void detail_close(struct detail *detail)
{
    qtrace_file_close(&detail->times.file);
    ARRAY_FREE(&detail->uses);
    ARRAY_FREE(&detail->counts);
    ARRAY_FREE(&detail->instructions);
    free(detail->schedule);
    interner_free(&detail->use_keys);
    free(detail->latest_use);
}
