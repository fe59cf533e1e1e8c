#include "formats/qtrace/stacks/detail.h"

bool detail_open(struct detail *detail, const struct trace *trace, unsigned needs,
                 struct error *error)
{
    *detail = (struct detail){.needs = needs & NEEDS_DETAIL};
    if (!detail->needs)
        return true;
    detail->latest_use = calloc(trace->table.blocks.count, sizeof *detail->latest_use);
    if (!detail->latest_use || !ARRAY_EXTEND(&detail->uses, 1))
        return error_no_memory(error);
    return !(needs & (NEED_LINES | NEED_INSTRUCTIONS)) ||
           qtrace_file_open(&detail->times.file, trace->directory, "qtrace.insn", error);
}

static bool wants_instructions(const struct detail *detail, const struct routine *routine)
{
    return routine->has_lines || (detail->needs & NEED_INSTRUCTIONS);
}

/* Returns how many there are, and adds them if `model` is not NULL. */
static uint32_t add_instructions(struct detail *detail, struct follower *follower, uint32_t number,
                                 const struct block_use *model)
{
    struct profile *profile = follower->meter.profile;
    const struct block *block = &follower->routines.table->blocks.items[number];
    const uint32_t *slots = block_slots(follower->routines.table, block);
    uint32_t count = 0;
    for (uint32_t i = 0; i < block->slot_count; count++) {
        uint32_t address =
            follower->routines.details[number].file_address + i * block_slot_bytes(block);
        bool is_pair = block->is_thumb && thumb_opens_pair(slots[i]) && i + 1 < block->slot_count;
        struct instruction instruction = {.address = address,
                                          .size = block->is_thumb && !is_pair ? 2 : 4,
                                          .is_thumb = block->is_thumb};
        store_le(instruction.bytes, is_pair ? slots[i] | slots[i + 1] << 16 : slots[i], 4);
        i += is_pair ? 2 : 1;
        if (!model)
            continue;
        instruction.thread = model->thread;
        instruction.frame =
            profile_frame(profile, (struct frame){.function = model->function, .address = address});
        profile_check(profile, ARRAY_PUSH(&detail->instructions, instruction));
    }
    return count;
}

static void add_use(struct detail *detail, struct follower *follower, uint32_t number,
                    struct block_use use)
{
    struct profile *profile = follower->meter.profile;
    const struct site_details *site = &follower->routines.details[number];
    bool is_itemized = wants_instructions(detail, routine_of(follower, site->routine));
    use.block_index = (uint32_t)profile->code.blocks.count;
    use.first_instruction = (uint32_t)detail->instructions.count;
    struct code_block block = {
        .frame = profile_plain_frame(profile, use.function),
        .thread = use.thread,
        .address = site->file_address,
        .length = add_instructions(detail, follower, number, is_itemized ? &use : NULL)};
    uint32_t slot_count = follower->routines.sites[number].slot_count;
    profile_check(profile,
                  ARRAY_PUSH(&detail->uses, use) &&
                      ARRAY_RESERVE(&detail->starts, (size_t)slot_count + 1) &&
                      (!(detail->needs & NEED_BLOCKS) || ARRAY_PUSH(&profile->code.blocks, block)));
}

/* NULL after a failure. */
static const struct block_use *use_of(struct detail *detail, struct follower *follower,
                                      uint32_t number)
{
    struct profile *profile = follower->meter.profile;
    const struct routine *routine = routine_of(follower, follower->routines.sites[number].routine);
    bool has_own_name = routine->kind == ROUTINE_FUNCTION || routine->kind == ROUTINE_STUB;
    frame_id top = native_depth(follower) > 0 ? native_top(follower)->frame : 0;
    struct block_use use = {
        frame_at(profile, top && !has_own_name ? top : routine->frame)->function,
        follower->stack->shown.thread, 0, 0};
    uint32_t *index = &detail->latest_use[number];
    const struct block_use *latest = &detail->uses.items[*index];
    if (latest->function == use.function && latest->thread == use.thread)
        return latest;
    const uint32_t key[] = {number, use.function, use.thread};
    uint32_t found = interner_add(&detail->use_keys, INTERNER_KEY(key));
    if (profile_check(profile, found != 0) && found == detail->uses.count)
        add_use(detail, follower, number, use);
    *index = profile_failed(profile) ? 0 : found;
    return *index ? &detail->uses.items[found] : NULL;
}

/* Sets starts[0..slot_count], the last of which is the end. */
static void time_slots(struct detail *detail, uint64_t start, uint32_t cycles, uint32_t slot_count)
{
    uint64_t *starts = detail->starts.items;
    if (slot_times_take(&detail->times, start, start + cycles, starts, slot_count) < slot_count) {
        detail->estimated_count++;
        for (uint32_t i = 0; i < slot_count; i++)
            starts[i] = start + (uint64_t)cycles * i / slot_count;
    }
    starts[0] = start;
    starts[slot_count] = start + cycles;
}

static void observe_instructions(struct detail *detail, struct follower *follower,
                                 const struct block_use *use, bool has_lines, uint32_t slot_count)
{
    struct meter *meter = &follower->meter;
    const uint64_t *starts = detail->starts.items;
    struct instruction *instruction = &detail->instructions.items[use->first_instruction];
    /* A jump within a function that was made with BL has no frame of its own. */
    uint32_t depth = native_depth(follower);
    while (depth > 1 && follower->stack->activations.items[depth - 1].frame == 0)
        depth--;
    for (uint32_t slot = 0; slot < slot_count; instruction++) {
        uint32_t width = instruction->is_thumb ? instruction->size / 2U : 1;
        uint32_t next = MIN_OF(slot + width, slot_count);
        if (has_lines)
            move_native(meter, instruction->frame, depth);
        instruction->runs++;
        instruction->cycles += starts[next] - starts[slot];
        meter->now = starts[next];
        meter->instructions += next - slot;
        slot = next;
    }
}

void detail_observe(struct detail *detail, struct follower *follower, struct execution execution,
                    uint32_t slot_count)
{
    struct meter *meter = &follower->meter;
    const struct routine *routine =
        routine_of(follower, follower->routines.sites[execution.block].routine);
    bool is_itemized = wants_instructions(detail, routine) && slot_count > 0;
    bool is_counted = detail->needs & NEED_BLOCKS;
    const struct block_use *use =
        is_itemized || is_counted ? use_of(detail, follower, execution.block) : NULL;
    if (use && is_counted) {
        struct code_block *block = &meter->profile->code.blocks.items[use->block_index];
        block->runs++;
        block->cycles += execution.cycles;
        block->instructions += slot_count;
    }
    if (use && is_itemized) {
        time_slots(detail, meter->now, execution.cycles, slot_count);
        observe_instructions(detail, follower, use,
                             routine->has_lines && routine->kind != ROUTINE_STUB, slot_count);
    } else {
        meter->now += execution.cycles;
        meter->instructions += slot_count;
    }
}

void detail_finish(struct detail *detail, struct profile *profile)
{
    for (size_t i = 0; (detail->needs & NEED_INSTRUCTIONS) && i < detail->instructions.count; i++)
        if (detail->instructions.items[i].runs > 0)
            profile_check(profile,
                          ARRAY_PUSH(&profile->code.instructions, detail->instructions.items[i]));
    qtrace_file_check(&detail->times.file, &profile->failure);
    if (detail->estimated_count > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "instruction-times-estimated",
                                   .count = detail->estimated_count},
                     "In %s of a block, its cycles are shared evenly among its instructions, "
                     "because qtrace.insn %s.",
                     spell_amount(detail->estimated_count, "runs").text,
                     detail->times.file.state == FILE_MISSING
                         ? "is missing"
                         : "ends early or leaves out instructions that Thumb's IT skipped");
}

void detail_close(struct detail *detail)
{
    qtrace_file_close(&detail->times.file);
    ARRAY_FREE(&detail->uses);
    ARRAY_FREE(&detail->instructions);
    ARRAY_FREE(&detail->starts);
    interner_free(&detail->use_keys);
    free(detail->latest_use);
}
