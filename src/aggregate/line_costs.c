/* Sums costs by source line and by instruction. Frames with the same function, file and line form
 * one group, so a recursive stack counts once in that line's total. */
#include "aggregate/line_costs.h"

#include "base/cursor.h"

static struct line_cost line_cost_of(const struct profile *profile, frame_id id)
{
    const struct frame *frame = frame_at(profile, id);
    return (struct line_cost){
        .function = frame->function, .file = frame->line ? frame->file : "", .line = frame->line};
}

/* Fills `groups` with each frame's position in `line_costs`, plus one. */
static bool list_lines(const struct profile *profile, uint32_t *groups, line_cost_list *line_costs)
{
    struct interner keys = {0};
    bool ok = true;
    for (frame_id id = 1; ok && id < profile->names.frames.count; id++) {
        struct line_cost line_cost = line_cost_of(profile, id);
        const uint64_t key[] = {map_pair(line_cost.function, line_cost.line),
                                (uintptr_t)line_cost.file};
        groups[id] = interner_add(&keys, INTERNER_KEY(key));
        ok = groups[id] != 0 &&
             (groups[id] <= line_costs->count || ARRAY_PUSH(line_costs, line_cost));
    }
    interner_free(&keys);
    return ok;
}

static bool add_lines(const struct profile *profile, size_t metric, line_cost_list *line_costs)
{
    uint32_t *groups = calloc(profile->names.frames.count, sizeof *groups);
    struct cost *costs = groups && list_lines(profile, groups, line_costs)
                             ? sum_frames(profile, metric, groups, line_costs->count + 1)
                             : NULL;
    bool ok = costs != NULL;
    for (size_t i = 0; ok && i < line_costs->count; i++)
        line_costs->items[i].cost = costs[i + 1];
    free(costs);
    free(groups);
    return ok;
}

/* Each thread has its own entry for an instruction. They are summed here, which spares the sort. */
static bool add_instructions(const struct profile *profile, line_cost_list *line_costs)
{
    struct interner keys = {0};
    size_t first = line_costs->count;
    bool ok = true;
    for (size_t i = 0; ok && i < profile->code.instructions.count; i++) {
        const struct instruction *instruction = &profile->code.instructions.items[i];
        if (instruction->runs == 0)
            continue;
        struct line_cost line_cost = line_cost_of(profile, instruction->frame);
        const uint64_t key[] = {map_pair(line_cost.function, line_cost.line),
                                (uintptr_t)line_cost.file, instruction->address,
                                map_pair(load_le32(instruction->bytes), instruction->size)};
        size_t end = first + interner_add(&keys, INTERNER_KEY(key));
        line_cost.is_instruction = true;
        line_cost.instruction = *instruction;
        if (end > line_costs->count) {
            ok = ARRAY_PUSH(line_costs, line_cost);
        } else if ((ok = end > first)) {
            line_costs->items[end - 1].instruction.runs += instruction->runs;
            line_costs->items[end - 1].instruction.cycles += instruction->cycles;
        }
    }
    interner_free(&keys);
    return ok;
}

static int compare_line_costs(const void *a, const void *b)
{
    const struct line_cost *first = a;
    const struct line_cost *second = b;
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

static bool has_cost(const struct line_cost *line_cost)
{
    return line_cost->function != 0 &&
           (line_cost->cost.total > 0 || line_cost->instruction.runs > 0);
}

bool line_costs_gather(const struct profile *profile, size_t metric, line_cost_list *line_costs)
{
    if (!add_lines(profile, metric, line_costs) || !add_instructions(profile, line_costs))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < line_costs->count; i++)
        if (has_cost(&line_costs->items[i]))
            line_costs->items[kept++] = line_costs->items[i];
    line_costs->count = kept;
    ARRAY_SORT(line_costs, compare_line_costs);
    return true;
}
