/* Walks from each frame to its caller's. */
#include "symbols/unwind/unwind.h"

enum { WORD_BYTES = 8, FRAME_RECORD_BYTES = 2 * WORD_BYTES };

/* The DWARF numbers of the registers that have a role. */
struct register_roles {
    uint8_t stack_pointer, frame_pointer, return_address;
};

static const struct register_roles roles_by_processor[] = {
    [UNWIND_X86_64] = {7, 6, 16},
    [UNWIND_AARCH64] = {31, 29, 30},
};

struct walk {
    struct frame_rules *rules;
    enum unwind_processor processor;
    struct register_roles roles;
    struct stack_copy stack;
    struct registers registers;
    uint64_t program_counter;
    uint64_t frame_start; /* the frame lies at or past this address */
    bool was_interrupted; /* the program counter is not a return address */
};

enum step { STEP_TAKEN, STEP_OUTERMOST, STEP_FAILED };

static bool follow_recipe(struct walk *walk, const struct recipe *recipe, uint64_t cfa,
                          uint64_t *value)
{
    if (recipe->kind == RECIPE_AT_CFA) {
        uint64_t address = cfa + recipe->offset;
        /* Rules often go on naming a register's slot after an epilogue has popped it. */
        return address < walk->stack.start ? register_get(&walk->registers, recipe->target, value)
                                           : stack_read(&walk->stack, address, value);
    }
    if (recipe->kind == RECIPE_REGISTER) {
        if (!register_get(&walk->registers, recipe->base, value))
            return false;
        *value += recipe->offset;
        return true;
    }
    return recipe->kind != RECIPE_UNKNOWN &&
           expression_evaluate(
               walk->rules->operations.items + recipe->first_operation, recipe->operation_count,
               (struct expression_input){&walk->registers, &walk->stack, cfa}, value) &&
           (recipe->kind == RECIPE_EXPRESSION || stack_read(&walk->stack, *value, value));
}

/* After a step by frame pointer, AArch64's stack pointer is unknown. The frame pointer then gives
 * the CFA, because it points at the slot in which the caller's frame pointer is saved. */
static bool find_cfa(struct walk *walk, const struct frame_rule *rule, uint64_t *cfa)
{
    if (follow_recipe(walk, &rule->cfa, 0, cfa))
        return true;
    bool lacks_stack_pointer =
        rule->cfa.kind == RECIPE_REGISTER && rule->cfa.base == walk->roles.stack_pointer;
    for (uint32_t i = 0; lacks_stack_pointer && i < rule->recipe_count; i++) {
        const struct recipe *recipe = &walk->rules->recipes.items[rule->first_recipe + i];
        if (recipe->target == walk->roles.frame_pointer && recipe->kind == RECIPE_AT_CFA &&
            register_get(&walk->registers, recipe->target, cfa)) {
            *cfa -= recipe->offset;
            return true;
        }
    }
    return false;
}

static enum step step_by_rule(struct walk *walk, const struct frame_rule *rule)
{
    if (rule->is_outermost)
        return STEP_OUTERMOST;
    /* Only a function that has made no call can have an empty frame. */
    uint64_t cfa, value;
    if (!find_cfa(walk, rule, &cfa) || cfa < walk->frame_start ||
        (cfa == walk->frame_start && (!walk->was_interrupted || rule->is_signal_frame)))
        return STEP_FAILED;
    struct registers caller = walk->registers;
    if (!walk->was_interrupted || walk->processor == UNWIND_X86_64)
        register_forget(&caller, rule->return_register);
    for (uint32_t i = 0; i < rule->recipe_count; i++) {
        const struct recipe *recipe = &walk->rules->recipes.items[rule->first_recipe + i];
        if (follow_recipe(walk, recipe, cfa, &value))
            register_set(&caller, recipe->target, value);
        else
            register_forget(&caller, recipe->target);
    }
    register_set(&caller, walk->roles.stack_pointer, cfa);
    walk->registers = caller;
    walk->frame_start = cfa;
    walk->was_interrupted = rule->is_signal_frame;
    return register_get(&caller, rule->return_register, &walk->program_counter) ? STEP_TAKEN
                                                                                : STEP_FAILED;
}

/* A stub has no frame: the return address is where the call left it. */
static enum step step_out_of_stub(struct walk *walk)
{
    walk->was_interrupted = false;
    if (walk->processor == UNWIND_AARCH64)
        return register_get(&walk->registers, walk->roles.return_address, &walk->program_counter)
                   ? STEP_TAKEN
                   : STEP_FAILED;
    if (!stack_read(&walk->stack, walk->frame_start, &walk->program_counter))
        return STEP_FAILED;
    walk->frame_start += WORD_BYTES;
    register_set(&walk->registers, walk->roles.stack_pointer, walk->frame_start);
    return STEP_TAKEN;
}

/* The frame pointer points at the caller's frame pointer, and the return address follows that. */
static enum step step_by_frame_pointer(struct walk *walk)
{
    uint64_t record, caller_record;
    if (!register_get(&walk->registers, walk->roles.frame_pointer, &record) ||
        record < walk->frame_start || record % WORD_BYTES != 0 ||
        !stack_read(&walk->stack, record, &caller_record) ||
        !stack_read(&walk->stack, record + WORD_BYTES, &walk->program_counter))
        return STEP_FAILED;
    walk->frame_start = record + FRAME_RECORD_BYTES;
    walk->was_interrupted = false;
    walk->registers.known = 0;
    register_set(&walk->registers, walk->roles.frame_pointer, caller_record);
    if (walk->processor == UNWIND_X86_64)
        register_set(&walk->registers, walk->roles.stack_pointer, walk->frame_start);
    return STEP_TAKEN;
}

/* The code at a file's entry point often has no rule to say that it has no caller. */
static bool is_near_entry(const struct code_place *place)
{
    enum { LONGEST_ENTRY_BYTES = 128 };
    return place->image->entry != 0 && place->address - place->image->entry < LONGEST_ENTRY_BYTES;
}

static enum step step(struct walk *walk, const struct code_place *place)
{
    if (!place->image)
        return place->origin == CODE_GENERATED ? step_by_frame_pointer(walk) : STEP_FAILED;
    /* The rules of x86-64's stubs read the program counter from the return address's register. */
    if (walk->processor == UNWIND_X86_64)
        register_set(&walk->registers, walk->roles.return_address, walk->program_counter);
    const struct frame_rule *rule = frame_rule_at(walk->rules, place->image, place->address);
    if (rule)
        return step_by_rule(walk, rule);
    const struct elf_section *section = elf_section_at(place->image, place->address);
    if (!section || section->code.size == 0)
        return STEP_FAILED; /* the rules are in the file that ran, and this is its debug file */
    if (elf_is_plt(section) && walk->was_interrupted)
        return step_out_of_stub(walk);
    if (step_by_frame_pointer(walk) == STEP_TAKEN)
        return STEP_TAKEN;
    return is_near_entry(place) ? STEP_OUTERMOST : STEP_FAILED;
}

/* AArch64 may sign a return address in the bits that addresses do not use, and a recording does
 * not say how many those are. */
static struct code_place find_caller(struct walk *walk, struct code_finder finder)
{
    static const unsigned address_bits[] = {48, 39};
    uint64_t inside = !walk->was_interrupted;
    struct code_place place = finder.find(finder.context, walk->program_counter - inside);
    for (size_t i = 0; place.origin == CODE_UNMAPPED && walk->processor == UNWIND_AARCH64 &&
                       i < COUNT_OF(address_bits);
         i++) {
        walk->program_counter &= (UINT64_C(1) << address_bits[i]) - 1;
        place = finder.find(finder.context, walk->program_counter - inside);
    }
    return place;
}

static enum unwind_outcome explain_failure(const struct walk *walk, const struct code_place *place)
{
    if (walk->stack.was_exceeded)
        return UNWIND_COPY_ENDS;
    bool has_code = place->image && elf_code_at(place->image, place->address).size > 0;
    return place->origin == CODE_OF_FILE && !has_code ? UNWIND_NO_FILE : UNWIND_NO_RULE;
}

enum unwind_outcome unwind_stack(struct frame_rules *rules, const struct stack_snapshot *snapshot,
                                 struct code_finder finder, address_list *frames)
{
    struct walk walk = {.rules = rules,
                        .processor = snapshot->processor,
                        .roles = roles_by_processor[snapshot->processor],
                        .stack.bytes = snapshot->bytes,
                        .registers = snapshot->registers,
                        .program_counter = snapshot->program_counter,
                        .was_interrupted = true};
    bool has_stack = register_get(&walk.registers, walk.roles.stack_pointer, &walk.stack.start);
    struct code_place place = finder.find(finder.context, walk.program_counter);
    walk.frame_start = walk.stack.start;
    frames->count = 0;
    /* Every frame but the innermost holds at least a return address. */
    while (frames->count <= snapshot->bytes.size / WORD_BYTES + 1) {
        if (!ARRAY_PUSH(frames, walk.program_counter - !walk.was_interrupted)) {
            rules->is_out_of_memory = true;
            break;
        }
        enum step taken = has_stack ? step(&walk, &place) : STEP_FAILED;
        if (taken == STEP_FAILED)
            return explain_failure(&walk, &place);
        if (taken == STEP_OUTERMOST || walk.program_counter == 0)
            return UNWIND_COMPLETE;
        place = find_caller(&walk, finder);
        if (place.origin == CODE_UNMAPPED)
            break;
    }
    return UNWIND_NO_RULE;
}
