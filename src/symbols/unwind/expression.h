/* The DWARF expressions that call frame information uses where an offset is not enough: in PLT
 * stubs, in signal trampolines and in functions that realign the stack. */
#ifndef SYMBOLS_UNWIND_EXPRESSION_H
#define SYMBOLS_UNWIND_EXPRESSION_H

#include <elfutils/libdw.h>

#include "base/cursor.h"

enum { REGISTER_COUNT = 32 };

/* By their DWARF numbers. */
struct registers {
    uint64_t values[REGISTER_COUNT];
    uint32_t known; /* a bit for each */
};

static inline bool register_get(const struct registers *registers, uint64_t number, uint64_t *value)
{
    if (number >= REGISTER_COUNT || !(registers->known >> number & 1))
        return false;
    *value = registers->values[number];
    return true;
}

static inline void register_set(struct registers *registers, unsigned number, uint64_t value)
{
    registers->values[number] = value;
    registers->known |= UINT32_C(1) << number;
}

static inline void register_forget(struct registers *registers, unsigned number)
{
    registers->known &= ~(UINT32_C(1) << number);
}

/* The only memory of the process that is known. */
struct stack_copy {
    uint64_t start;
    struct span bytes;
    bool was_exceeded; /* a read lay past its end */
};

static inline bool stack_read(struct stack_copy *stack, uint64_t address, uint64_t *value)
{
    uint64_t offset = address - stack->start;
    if (stack->bytes.size < sizeof *value || offset > stack->bytes.size - sizeof *value) {
        stack->was_exceeded |= address >= stack->start;
        return false;
    }
    *value = load_le64((const uint8_t *)stack->bytes.data + offset);
    return true;
}

struct expression_input {
    const struct registers *registers;
    struct stack_copy *stack;
    uint64_t cfa;
};

/* False if the expression needs something unknown, or has an operation that is not supported. */
bool expression_evaluate(const Dwarf_Op *operations, size_t count, struct expression_input input,
                         uint64_t *result);

#endif
