/* Turns instructions into assembly language, with Capstone. */
#ifndef ARCH_DISASSEMBLER_H
#define ARCH_DISASSEMBLER_H

#include "base/text.h"
#include "model/code.h"

struct disassembler;

/* NULL when memory runs out. */
struct disassembler *disassembler_new(void);
void disassembler_free(struct disassembler *disassembler);

/* NULL, or in a build without Capstone a sentence that says why nothing is decoded. */
const char *disassembler_absence(void);

/* Appends the instruction whose bytes are `code`, as "mnemonic operands". What cannot be decoded
 * appears as ".inst 0x...", or for x86-64 as ".byte 0x..., ...", and gives false. */
bool disassemble(struct disassembler *disassembler, struct span code, uint64_t address,
                 enum instruction_set set, struct text *out);

#endif
