/* Bit fields of instructions. */
#ifndef ARCH_BITS_H
#define ARCH_BITS_H

#include "arch/arch.h"
#include "base/cursor.h"

static inline bool matches(uint32_t word, uint32_t mask, uint32_t bits)
{
    return (word & mask) == bits;
}

/* The low `width` bits of `value` as a signed number, ready to be added to an address. */
static inline uint64_t sign_extend(uint64_t value, unsigned width)
{
    uint64_t sign = UINT64_C(1) << (width - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/* For instruction sets of 32-bit words. */
static inline uint32_t word_at(const struct machine_code *code, uint32_t index)
{
    return load_le32(code->bytes + 4 * (size_t)index);
}

#endif
