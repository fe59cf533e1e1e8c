#include "formats/qtrace/stacks/detail.h"

bool detail_open(struct detail *detail, const struct trace *trace, unsigned needs,
                 struct error *error)
{
    *detail = (struct detail){.uses.needs = needs & NEEDS_DETAIL};
    size_t block_count = trace->table.blocks.count;
    if (!ARRAY_EXTEND(&detail->uses.all, 1) ||
        ((needs & NEED_BLOCKS) && !ARRAY_EXTEND(&detail->counts, block_count)))
        return error_no_memory(error);
    if (!(needs & (NEED_LINES | NEED_INSTRUCTIONS)))
        return true;
    detail->schedule = calloc(1, sizeof *detail->schedule);
    if (!detail->schedule || !ARRAY_EXTEND(&detail->owned, block_count))
        return error_no_memory(error);
    return qtrace_file_open(&detail->times.file, trace->directory, "qtrace.insn", error);
}

static inline void spend(struct detail *detail, struct line_meter *meter, uint32_t part,
                         uint64_t cycles, uint32_t slot_count)
{
    line_meter_spend(meter, &detail->uses.parts.items[part].line, cycles, slot_count);
    if (detail->uses.needs & NEED_INSTRUCTIONS) {
        detail->uses.instructions.items[part].runs++;
        detail->uses.instructions.items[part].cycles += cycles;
    }
}

/* For a whole execution of a block that has parts. False if its times need more care. */
static inline bool spend_usual(struct detail *detail, struct line_meter *meter,
                               struct owned_use use, uint32_t cycles, uint32_t slot_count)
{
    if (use.part_count == 1 && !(detail->uses.needs & NEED_INSTRUCTIONS)) {
        spend(detail, meter, use.first_part, cycles, slot_count);
        return true;
    }
    const uint8_t *gap = slot_times_take_usual(&detail->times, slot_count, meter->now, cycles);
    for (uint32_t part = use.first_part; gap && part < use.first_part + use.part_count; part++) {
        uint32_t width = detail->uses.parts.items[part].slot_count;
        uint32_t sum = 0;
        for (const uint8_t *end = gap + width; gap < end; gap++)
            sum += *gap;
        spend(detail, meter, part, sum, width);
    }
    return gap != NULL;
}

static NOINLINE void spend_by_schedule(struct detail *detail, struct line_meter *meter,
                                       const struct block_table *table, struct execution execution,
                                       uint32_t slot_count)
{
    const struct slot_schedule *schedule = detail->schedule;
    uint64_t end = meter->now + execution.cycles;
    slot_times_schedule(&detail->times, table, &table->blocks.items[execution.block], slot_count,
                        meter->now, end, detail->schedule);
    detail->untimed_count += !schedule->agrees;
    uint32_t part = detail->owned.items[execution.block].first_part;
    for (uint32_t slot = 0, next; slot < slot_count; slot = next, part++) {
        next = MIN_OF(slot + detail->uses.parts.items[part].slot_count, slot_count);
        uint64_t until = next < slot_count && next < schedule->count ? schedule->starts[next] : end;
        spend(detail, meter, part, until - meter->now, next - slot);
    }
}

/* A jump within a function that was made with BL has no frame of its own. */
static uint32_t shown_depth(const struct follower *follower)
{
    uint32_t depth = native_depth(follower);
    while (depth > 1 && follower->stack->activations.items[depth - 1].frame == 0)
        depth--;
    return depth;
}

void detail_itemize(struct detail *detail, struct follower *follower, const struct execution *first,
                    const struct execution *end, uint32_t cut_slot_count)
{
    const struct site *sites = follower->routines.sites;
    uint64_t owner = use_owner(follower, first->block);
    struct line_meter meter = line_meter_begin(&follower->meter, shown_depth(follower));
    for (const struct execution *at = first; at < end; at++) {
        struct owned_use *use = &detail->owned.items[at->block];
        if (UNLIKELY(use->owner != owner)) {

            uint32_t number = uses_find(&detail->uses, follower, at->block);
            struct block_use found = detail->uses.all.items[number];
            *use = (struct owned_use){owner, found.first_part, found.part_count};
        }
        uint32_t whole_count = sites[at->block].slot_count;
        uint32_t slot_count = whole_count - (at + 1 == end ? cut_slot_count : 0);
        if (UNLIKELY(use->part_count == 0 || slot_count == 0))
            line_meter_spend(&meter, &(struct line_place){0}, at->cycles, slot_count);
        else if (slot_count < whole_count ||
                 !spend_usual(detail, &meter, *use, at->cycles, slot_count))
            spend_by_schedule(detail, &meter, follower->routines.table, *at, slot_count);
    }
    line_meter_end(&meter);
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

void detail_count(struct detail *detail, struct follower *follower, const struct execution *first,
                  const struct execution *end, uint32_t cut_slot_count)
{
    struct profile *profile = follower->meter.profile;
    const struct site *sites = follower->routines.sites;
    struct block_count *counts = detail->counts.items;
    uint64_t owner = use_owner(follower, first->block);
    for (const struct execution *at = first; at < end; at++) {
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
    if (cut_slot_count > 0)
        hand_over(detail, profile, &counts[end[-1].block], cut_slot_count);
}

void detail_finish(struct detail *detail, struct profile *profile)
{
    for (size_t i = 0; i < detail->counts.count; i++)
        hand_over(detail, profile, &detail->counts.items[i], 0);
    const struct instruction *instructions = detail->uses.instructions.items;
    for (size_t i = 0; i < detail->uses.instructions.count; i++)
        if (instructions[i].runs > 0)
            profile_check(profile, ARRAY_PUSH(&profile->code.instructions, instructions[i]));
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
    uses_free(&detail->uses);
    ARRAY_FREE(&detail->owned);
    ARRAY_FREE(&detail->counts);
    free(detail->schedule);
}
