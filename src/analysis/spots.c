#include "analysis/spots.h"

#include "base/cursor.h"

static struct spot spot_of(const struct profile *profile, frame_id id)
{
    const struct frame *frame = frame_at(profile, id);
    return (struct spot){
        .function = frame->function, .file = frame->line ? frame->file : "", .line = frame->line};
}

/* Fills `groups` with each frame's position in `spots`, plus one. */
static bool list_lines(const struct profile *profile, uint32_t *groups, spot_list *spots)
{
    struct interner keys = {0};
    bool ok = true;
    for (frame_id id = 1; ok && id < profile->names.frames.count; id++) {
        struct spot spot = spot_of(profile, id);
        const uint64_t key[] = {map_pair(spot.function, spot.line), (uintptr_t)spot.file};
        groups[id] = interner_add(&keys, INTERNER_KEY(key));
        ok = groups[id] != 0 && (groups[id] <= spots->count || ARRAY_PUSH(spots, spot));
    }
    interner_free(&keys);
    return ok;
}

static bool add_lines(const struct profile *profile, size_t metric, spot_list *spots)
{
    uint32_t *groups = calloc(profile->names.frames.count, sizeof *groups);
    struct tally *tallies = groups && list_lines(profile, groups, spots)
                                ? tally_frames(profile, metric, groups, spots->count + 1)
                                : NULL;
    bool ok = tallies != NULL;
    for (size_t i = 0; ok && i < spots->count; i++)
        spots->items[i].tally = tallies[i + 1];
    free(tallies);
    free(groups);
    return ok;
}

/* Each thread has its own entry for an instruction. They are summed here, which spares the sort. */
static bool add_instructions(const struct profile *profile, spot_list *spots)
{
    struct interner keys = {0};
    size_t first = spots->count;
    bool ok = true;
    for (size_t i = 0; ok && i < profile->code.instructions.count; i++) {
        const struct instruction *instruction = &profile->code.instructions.items[i];
        struct spot spot = spot_of(profile, instruction->frame);
        const uint64_t key[] = {map_pair(spot.function, spot.line), (uintptr_t)spot.file,
                                instruction->address,
                                map_pair(load_le32(instruction->bytes), instruction->size)};
        size_t end = first + interner_add(&keys, INTERNER_KEY(key));
        spot.is_instruction = true;
        spot.instruction = *instruction;
        if (end > spots->count) {
            ok = ARRAY_PUSH(spots, spot);
        } else if ((ok = end > first)) {
            spots->items[end - 1].instruction.runs += instruction->runs;
            spots->items[end - 1].instruction.cycles += instruction->cycles;
        }
    }
    interner_free(&keys);
    return ok;
}

static int compare_spots(const void *a, const void *b)
{
    const struct spot *first = a;
    const struct spot *second = b;
    int order = COMPARE(first->function, second->function);
    order = order ? order : strcmp(first->file, second->file);
    order = order ? order : COMPARE(first->line, second->line);
    order = order ? order : COMPARE(first->is_instruction, second->is_instruction);
    order = order ? order : COMPARE(first->instruction.address, second->instruction.address);
    order = order ? order : COMPARE(first->instruction.size, second->instruction.size);
    return order ? order
                 : memcmp(first->instruction.bytes, second->instruction.bytes,
                          first->instruction.size);
}

static bool has_cost(const struct spot *spot)
{
    return spot->function != 0 && (spot->tally.total > 0 || spot->instruction.runs > 0);
}

bool spots_gather(const struct profile *profile, size_t metric, spot_list *spots)
{
    if (!add_lines(profile, metric, spots) || !add_instructions(profile, spots))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < spots->count; i++)
        if (has_cost(&spots->items[i]))
            spots->items[kept++] = spots->items[i];
    spots->count = kept;
    ARRAY_SORT(spots, compare_spots);
    return true;
}
