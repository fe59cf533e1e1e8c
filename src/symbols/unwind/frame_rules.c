/* libdw spells every rule as an expression. The usual ones become a register or the CFA plus an
 * offset here, and the others are copied. */
#include "symbols/unwind/frame_rules.h"

#include <dwarf.h>

#include "symbols/native/unwind_table.h"

/* Compilers write a dozen at most. */
enum { MOST_OPERATIONS = 64 };

static bool check(struct frame_rules *rules, bool is_allocated)
{
    rules->is_out_of_memory |= !is_allocated;
    return is_allocated;
}

static struct recipe register_recipe(uint64_t number, uint64_t offset)
{
    return (struct recipe){.kind = number < REGISTER_COUNT ? RECIPE_REGISTER : RECIPE_UNKNOWN,
                           .base = (uint8_t)number,
                           .offset = offset};
}

static struct recipe expression_recipe(struct frame_rules *rules, enum recipe_kind kind,
                                       const Dwarf_Op *operations, size_t count)
{
    struct recipe recipe = {.kind = kind,
                            .first_operation = (uint32_t)rules->operations.count,
                            .operation_count = (uint32_t)count};
    bool ok = count > 0 && count <= MOST_OPERATIONS;
    for (size_t i = 0; ok && i < count; i++)
        ok = check(rules, ARRAY_PUSH(&rules->operations, operations[i]));
    return ok ? recipe : (struct recipe){.kind = RECIPE_UNKNOWN};
}

static struct recipe cfa_recipe(struct frame_rules *rules, Dwarf_Frame *frame)
{
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_frame_cfa(frame, &operations, &count) != 0)
        return (struct recipe){.kind = RECIPE_UNKNOWN};
    if (count == 1 && operations->atom == DW_OP_bregx)
        return register_recipe(operations->number, operations->number2);
    return expression_recipe(rules, RECIPE_EXPRESSION, operations, count);
}

static struct recipe saved_register_recipe(struct frame_rules *rules, const Dwarf_Op *operations,
                                           size_t count)
{
    bool is_from_cfa = operations->atom == DW_OP_call_frame_cfa;
    if (count == 1 && operations->atom == DW_OP_regx)
        return register_recipe(operations->number, 0);
    if (is_from_cfa && count == 1)
        return (struct recipe){.kind = RECIPE_AT_CFA};
    if (is_from_cfa && count == 2 && operations[1].atom == DW_OP_plus_uconst)
        return (struct recipe){.kind = RECIPE_AT_CFA, .offset = operations[1].number};
    if (operations[count - 1].atom == DW_OP_stack_value)
        return expression_recipe(rules, RECIPE_EXPRESSION, operations, count - 1);
    return expression_recipe(rules, RECIPE_AT_EXPRESSION, operations, count);
}

/* libdw calls a register undefined if the file does not mention it and libdw takes it for
 * caller-saved, which for x86-64 includes rbx. So only the return address is accepted as
 * undefined. */
static void add_register(struct frame_rules *rules, Dwarf_Frame *frame, uint8_t number,
                         struct frame_rule *rule)
{
    Dwarf_Op room[3], *operations;
    size_t count;
    struct recipe recipe = {.kind = RECIPE_UNKNOWN};
    if (dwarf_frame_register(frame, number, room, &operations, &count) == 0) {
        rule->is_outermost |= count == 0 && operations && number == rule->return_register;
        if (count == 0)
            return;
        recipe = saved_register_recipe(rules, operations, count);
    }
    recipe.target = number;
    rule->recipe_count += check(rules, ARRAY_PUSH(&rules->recipes, recipe));
}

static struct frame_rule read_rule(struct frame_rules *rules, const struct elf_image *image,
                                   uint64_t address)
{
    struct frame_rule rule = {.first_recipe = (uint32_t)rules->recipes.count};
    Dwarf_Frame *frame;
    check(rules, elf_call_frame(image, address, &frame));
    int return_register = frame ? dwarf_frame_info(frame, NULL, NULL, &rule.is_signal_frame) : -1;
    if (return_register >= 0 && return_register < REGISTER_COUNT) {
        rule.return_register = (uint8_t)return_register;
        rule.cfa = cfa_recipe(rules, frame);
        for (unsigned number = 0; number < REGISTER_COUNT; number++)
            add_register(rules, frame, (uint8_t)number, &rule);
    }
    free(frame);
    return rule;
}

/* NULL when memory runs out. */
static struct map *addresses_of(struct frame_rules *rules, const struct elf_image *image)
{
    uint32_t number = map_get(&rules->by_image, (uintptr_t)image);
    if (number == 0) {
        number = (uint32_t)rules->by_address.count + 1;
        if (!check(rules, ARRAY_EXTEND(&rules->by_address, number) &&
                              map_put(&rules->by_image, (uintptr_t)image, number)))
            return NULL;
    }
    return &rules->by_address.items[number - 1];
}

const struct frame_rule *frame_rule_at(struct frame_rules *rules, const struct elf_image *image,
                                       uint64_t address)
{
    struct map *addresses = addresses_of(rules, image);
    if (!addresses)
        return NULL;
    uint32_t number = map_get(addresses, address);
    if (number == 0) {
        struct frame_rule rule = read_rule(rules, image, address);
        number = (uint32_t)rules->rules.count + 1;
        if (!check(rules, ARRAY_PUSH(&rules->rules, rule) && map_put(addresses, address, number)))
            return NULL;
    }
    const struct frame_rule *rule = &rules->rules.items[number - 1];
    return rule->cfa.kind == RECIPE_UNKNOWN ? NULL : rule;
}

void frame_rules_free(struct frame_rules *rules)
{
    for (size_t i = 0; i < rules->by_address.count; i++)
        map_free(&rules->by_address.items[i]);
    map_free(&rules->by_image);
    ARRAY_FREE(&rules->by_address);
    ARRAY_FREE(&rules->rules);
    ARRAY_FREE(&rules->recipes);
    ARRAY_FREE(&rules->operations);
}
