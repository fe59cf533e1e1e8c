/* A stack machine for DWARF expressions without branches. */
#include "symbols/unwind/expression.h"

#include <dwarf.h>

enum { MOST_OPERANDS = 16, WORD_BITS = 64 };

struct operands {
    uint64_t items[MOST_OPERANDS];
    size_t count;
};

static bool push(struct operands *operands, uint64_t value)
{
    if (operands->count == MOST_OPERANDS)
        return false;
    operands->items[operands->count++] = value;
    return true;
}

static bool combine(unsigned operation, uint64_t *left, uint64_t right)
{
    switch (operation) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_mul:
        *left *= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_or:
        *left |= right;
        return true;
    case DW_OP_shl:
        *left = right < WORD_BITS ? *left << right : 0;
        return true;
    case DW_OP_shr:
        *left = right < WORD_BITS ? *left >> right : 0;
        return true;
    case DW_OP_ge:
        *left = (int64_t)*left >= (int64_t)right;
        return true;
    case DW_OP_lt:
        *left = (int64_t)*left < (int64_t)right;
        return true;
    default:
        return false;
    }
}

/* For the operations that need at least one operand. */
static bool apply(const Dwarf_Op *operation, struct operands *operands, struct stack_copy *stack)
{
    uint64_t *top = &operands->items[operands->count - 1];
    switch (operation->atom) {
    case DW_OP_plus_uconst:
        *top += operation->number;
        return true;
    case DW_OP_deref:
        return stack_read(stack, *top, top);
    case DW_OP_dup:
        return push(operands, *top);
    case DW_OP_drop:
        operands->count--;
        return true;
    default:
        return --operands->count > 0 && combine(operation->atom, top - 1, *top);
    }
}

static bool execute(const Dwarf_Op *operation, struct operands *operands,
                    struct expression_input input)
{
    unsigned atom = operation->atom;
    uint64_t value;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        return push(operands, atom - DW_OP_lit0);
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        return push(operands, operation->number);
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        return register_get(input.registers, atom - DW_OP_breg0, &value) &&
               push(operands, value + operation->number);
    if (atom == DW_OP_bregx)
        return register_get(input.registers, operation->number, &value) &&
               push(operands, value + operation->number2);
    if (atom == DW_OP_call_frame_cfa)
        return push(operands, input.cfa);
    return operands->count > 0 && apply(operation, operands, input.stack);
}

bool expression_evaluate(const Dwarf_Op *operations, size_t count, struct expression_input input,
                         uint64_t *result)
{
    struct operands operands = {.count = 0};
    for (size_t i = 0; i < count; i++)
        if (!execute(&operations[i], &operands, input))
            return false;
    if (operands.count == 0)
        return false;
    *result = operands.items[operands.count - 1];
    return true;
}
