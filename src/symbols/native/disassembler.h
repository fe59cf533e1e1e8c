/* Spells 32-bit ARM and Thumb instructions. */
#ifndef SYMBOLS_NATIVE_DISASSEMBLER_H
#define SYMBOLS_NATIVE_DISASSEMBLER_H

#include "base/text.h"

struct disassembler;

/* NULL when memory runs out. */
struct disassembler *disassembler_new(void);
void disassembler_free(struct disassembler *disassembler);

/* NULL, or in a build without Capstone a sentence that says why nothing is decoded. */
const char *disassembler_absence(void);

/* Appends the instruction at the start of `code`, which is in the order of memory, as
 * "mnemonic operands". What cannot be decoded appears as ".inst 0x...", and gives false. */
bool disassemble(struct disassembler *disassembler, struct span code, uint64_t address,
                 bool is_thumb, struct text *out);

#endif
