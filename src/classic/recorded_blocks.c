/* Adds up each instruction's runs over threads and overlapping blocks, and lists each once. */
#include "classic/recorded_blocks.h"

#include "base/escape.h"

/* One instruction of the listing. */
struct instruction_sum {
    uint64_t runs;
    bool starts_block, is_listed;
};

struct gathering {
    struct recorded_blocks *out;
    const struct profile *profile;
    struct interner keys;
    ARRAY(struct instruction_sum) sums; /* by the number of the key */
    uint32_t *sum_numbers;              /* by instruction of the profile */
    uint32_t *functions;                /* by function of the profile; 0 until needed */
    uint32_t lumps[CODE_GROUP_COUNT];
    struct text name, printable;
};

static bool keep_printable(struct gathering *gathering, const char *string, struct span *kept)
{
    struct interner *strings = &gathering->out->strings;
    text_clear(&gathering->printable);
    escape_printable(&gathering->printable, string);
    uint32_t number = interner_add(strings, text_span(&gathering->printable));
    *kept = interner_get(strings, number);
    return number != 0 && !gathering->printable.failed;
}

/* The number of a function, or of the one that stands for its group. 0 when memory runs out. */
static uint32_t add_function(struct gathering *gathering, const struct function *function)
{
    struct recorded_blocks *out = gathering->out;
    const char *path = module_at(gathering->profile, function->module)->path;
    struct named_function named = {.group = code_group_of_path(path)};
    bool is_lumped = selection_lumps(out->selection, named.group);
    if (is_lumped && gathering->lumps[named.group] != 0)
        return gathering->lumps[named.group];
    text_clear(&gathering->name);
    if (is_lumped)
        text_add(&gathering->name, code_group_name(named.group));
    else
        append_classic_name(&gathering->name, function->name, path, out->keeps_mangled);
    const char *name = text_string(&gathering->name);
    named.is_selected = selection_has_function(out->selection, name, named.group);
    if (gathering->name.failed || !keep_printable(gathering, name, &named.name) ||
        !keep_printable(gathering, *path ? path : UNKNOWN_NAME, &named.path) ||
        !ARRAY_PUSH(&out->functions, named))
        return 0;
    gathering->lumps[named.group] = (uint32_t)out->functions.count - 1;
    return gathering->lumps[named.group];
}

/* One address can hold other code in another process or at another time, so the key has the code
 * too. `first` is the index of the block's instructions in the profile. */
static bool add_runs(struct gathering *gathering, const struct code_block *block, size_t first)
{
    const struct profile *profile = gathering->profile;
    function_id id = frame_at(profile, block->frame)->function;
    uint32_t *function = &gathering->functions[id];
    if (*function == 0 && (*function = add_function(gathering, function_at(profile, id))) == 0)
        return false;
    gathering->out->functions.items[*function].cycles += block->instructions;
    for (size_t i = first; i < first + block->length; i++) {
        const struct instruction *instruction = &profile->code.instructions.items[i];
        uint64_t key[5] = {block->run_address - block->address, instruction->address,
                           map_pair(function_at(profile, id)->module,
                                    gathering->out->keeps_whole ? block->number : 0)};
        memcpy(&key[3], instruction->bytes, instruction->size);
        uint32_t number = interner_add(&gathering->keys, INTERNER_KEY(key));
        if (number == 0 || !ARRAY_EXTEND(&gathering->sums, (size_t)number + 1))
            return false;
        gathering->sums.items[number].runs += instruction->runs;
        gathering->sums.items[number].starts_block |= i == first;
        gathering->sum_numbers[i] = number;
    }
    return true;
}

static bool list_block(struct gathering *gathering, const struct code_block *block, size_t first)
{
    struct recorded_blocks *out = gathering->out;
    struct counted_block counted = {
        .number = block->number,
        .function = gathering->functions[frame_at(gathering->profile, block->frame)->function],
        .address = block->run_address,
        .first_instruction = out->instructions.count};
    for (size_t i = first; i < first + block->length; i++, counted.instruction_count++) {
        struct instruction_sum *sum = &gathering->sums.items[gathering->sum_numbers[i]];
        if (sum->is_listed || (sum->starts_block && i > first))
            break;
        struct instruction instruction = gathering->profile->code.instructions.items[i];
        instruction.address += block->run_address - block->address;
        instruction.runs = sum->runs;
        counted.cost += sum->runs;
        sum->is_listed = true;
        if (!ARRAY_PUSH(&out->instructions, instruction))
            return false;
    }
    return counted.instruction_count == 0 || ARRAY_PUSH(&out->blocks, counted);
}

static bool for_each_block(struct gathering *gathering,
                           bool (*visit)(struct gathering *, const struct code_block *, size_t))
{
    const struct profile *profile = gathering->profile;
    size_t first = 0;
    for (size_t i = 0; i < profile->code.blocks.count; i++) {
        const struct code_block *block = &profile->code.blocks.items[i];
        if (selection_has_pid(gathering->out->selection, thread_at(profile, block->thread)->tid) &&
            !visit(gathering, block, first))
            return false;
        first += block->length;
    }
    return true;
}

static int compare_addresses(const void *a, const void *b)
{
    const struct counted_block *first = a;
    const struct counted_block *second = b;
    return first->address != second->address ? COMPARE(first->address, second->address)
                                             : COMPARE(first->number, second->number);
}

bool recorded_blocks_gather(struct recorded_blocks *gathered, const struct profile *profile)
{
    struct gathering gathering = {
        .out = gathered,
        .profile = profile,
        .sum_numbers = calloc(profile->code.instructions.count + 1, sizeof(uint32_t)),
        .functions = calloc(profile->names.functions.count, sizeof(uint32_t))};
    bool ok = gathering.sum_numbers && gathering.functions &&
              ARRAY_EXTEND(&gathered->functions, 1) && ARRAY_EXTEND(&gathering.sums, 1) &&
              for_each_block(&gathering, add_runs) && for_each_block(&gathering, list_block);
    ARRAY_SORT(&gathered->blocks, compare_addresses);
    interner_free(&gathering.keys);
    ARRAY_FREE(&gathering.sums);
    free(gathering.sum_numbers);
    free(gathering.functions);
    text_free(&gathering.name);
    text_free(&gathering.printable);
    return ok;
}

void recorded_blocks_free(struct recorded_blocks *gathered)
{
    ARRAY_FREE(&gathered->blocks);
    ARRAY_FREE(&gathered->instructions);
    ARRAY_FREE(&gathered->functions);
    interner_free(&gathered->strings);
}
