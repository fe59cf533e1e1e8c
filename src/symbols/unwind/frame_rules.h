/* The rule for leaving the stack frame at each address, in a form that is quick to apply. libdw
 * runs a function's whole program of call frame instructions to get one, so each rule is cached. */
#ifndef SYMBOLS_UNWIND_FRAME_RULES_H
#define SYMBOLS_UNWIND_FRAME_RULES_H

#include "base/map.h"
#include "symbols/native/elf_image.h"
#include "symbols/unwind/expression.h"

enum recipe_kind {
    RECIPE_UNKNOWN,
    RECIPE_REGISTER,      /* the register `base` plus `offset` */
    RECIPE_AT_CFA,        /* what is stored at the CFA plus `offset` */
    RECIPE_EXPRESSION,    /* the result of the expression */
    RECIPE_AT_EXPRESSION, /* what is stored at the result of the expression */
};

/* How to compute the CFA, or the value that a register had in the caller. */
struct recipe {
    uint64_t offset;
    uint32_t first_operation, operation_count;
    enum recipe_kind kind;
    uint8_t base;
    uint8_t target; /* the register that it restores */
};

struct frame_rule {
    struct recipe cfa;                   /* unknown if the file has no rule here */
    uint32_t first_recipe, recipe_count; /* other registers keep their values */
    uint8_t return_register;
    bool is_outermost;    /* it has no return address */
    bool is_signal_frame; /* its "return address" is that of an interrupted instruction */
};

/* It starts as {0}. */
struct frame_rules {
    struct map by_image;          /* from its pointer to a position in `by_address`, plus one */
    ARRAY(struct map) by_address; /* to a position in `rules`, plus one */
    ARRAY(struct frame_rule) rules;
    ARRAY(struct recipe) recipes;
    ARRAY(Dwarf_Op) operations;
    bool is_out_of_memory; /* set for good */
};

/* NULL if the file has no rule there. The rule lasts until the next call. */
const struct frame_rule *frame_rule_at(struct frame_rules *rules, const struct elf_image *image,
                                       uint64_t address);
void frame_rules_free(struct frame_rules *rules);

#endif
