/* The instructions of blocks, as bbprof and read_trace show them. */
#ifndef CLASSIC_LISTING_H
#define CLASSIC_LISTING_H

#include "classic/output_line.h"
#include "classic/program.h"

/* Each distinct instruction is decoded only once. */
struct listing {
    const struct block_table *table;
    struct disassembler *disassembler;
    struct map known; /* to numbers of `texts` */
    struct interner texts;
    struct text scratch;
};

struct listed_instruction {
    uint32_t address;
    uint32_t code; /* of a Thumb pair, with its first halfword in the low bits */
    uint32_t slot_count;
    bool is_thumb, is_pair;
    const char *text;
};

/* Close the listing even after a failure. */
bool listing_open(struct listing *listing, struct classic *classic);
void listing_close(struct listing *listing);

/* The instruction at `slot`, of a block that is shown up to `end_slot`. False when memory runs out.
 */
bool listing_get(struct listing *listing, const struct block *block, uint32_t slot,
                 uint32_t end_slot, struct listed_instruction *instruction);

/* Adds the instruction's address and code, with a space before and after. */
void listed_add_code(const struct listed_instruction *instruction, struct output_line *line);

/* Adds the address, code and text of an instruction of a recording. False when memory runs out. */
bool listing_add_recorded(struct listing *listing, const struct instruction *instruction,
                          struct output_line *line);

#endif
