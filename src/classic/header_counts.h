/* The counts that post_trace adds to the header of qtrace.static. */
#ifndef CLASSIC_HEADER_COUNTS_H
#define CLASSIC_HEADER_COUNTS_H

#include "formats/qtrace/trace.h"

enum { CLASSIC_PID_COUNT = 32768 };

/* Instructions are slots as stored, so stale ones count too. */
struct header_counts {
    uint64_t static_blocks, static_instructions, executed_blocks, executed_instructions;
    uint32_t dropped_slot_count; /* from the last block, after an instruction that ends the run */
    bool has_run[CLASSIC_PID_COUNT];
};

/* Call these on a trace that was just opened, for each of its runs, and after its end. */
void header_counts_begin(struct header_counts *counts, struct qtrace *trace);
void header_counts_add(struct header_counts *counts, const struct qtrace *trace,
                       const struct execution_run *run);
void header_counts_end(struct header_counts *counts, const struct qtrace *trace);

void header_counts_make_header(const struct header_counts *counts, const struct qtrace *trace,
                               uint8_t header[QTRACE_HEADER_BYTES]);

/* Replaces qtrace.static in one step, unless it is already as it should be. */
bool header_counts_store(const struct header_counts *counts, const struct qtrace *trace,
                         struct error *error);

#endif
