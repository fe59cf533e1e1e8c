/* Finds the same function in different runs, and gives it one number in a target profile.
 *
 * Functions match by name, signature and the base name of their module. Java ignores the module.
 * Native functions that share a name in one module stay apart: by address if that recurs, and else
 * by their order. */
#ifndef MODEL_MATCHER_H
#define MODEL_MATCHER_H

#include "base/text.h"
#include "model/profile.h"

/* Start it as {.target = profile}. The target's functions must all come from the matcher. */
struct matcher {
    struct profile *target;
    struct interner keys;
    struct interner places; /* a key and an address */
    struct map by_key_and_rank, by_place;
    ARRAY(uint32_t) claimed_in; /* by target function: the latest source that matched it */
    uint32_t source_count;
    struct text key;
};

/* The target's number for each function that `source` uses, and 0 for the others, in an array
 * that the caller frees. NULL, with target->failure set, when memory runs out. */
function_id *matcher_match(struct matcher *matcher, const struct profile *source);

/* Call this after the last source. If any run knew a Java method only without its signature, its
 * overloads cannot be told apart, and each of them maps to that method. Any other function maps to
 * itself. */
function_id matcher_settle(struct matcher *matcher, function_id function);

void matcher_free(struct matcher *matcher);

#endif
