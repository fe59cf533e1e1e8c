/* The lines and instructions that have a cost, in the order of a listing. */
#ifndef ANALYSIS_SPOTS_H
#define ANALYSIS_SPOTS_H

#include "analysis/tally.h"

/* A line of one function, or one of the instructions of that line. */
struct spot {
    function_id function;
    const char *file;
    uint32_t line; /* 0 for all that has none */
    struct tally tally;
    bool is_instruction;
    struct instruction instruction; /* the sum over threads and recordings */
};

typedef ARRAY(struct spot) spot_list;

/* Sorted by function, file and line; a line comes before its instructions, and those by address.
 * False when memory runs out. */
bool spots_gather(const struct profile *profile, size_t metric, spot_list *spots);

#endif
