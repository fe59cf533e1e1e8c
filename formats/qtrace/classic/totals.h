/* The counts that post_trace adds to the header of qtrace.static. */
#ifndef FORMATS_QTRACE_CLASSIC_TOTALS_H
#define FORMATS_QTRACE_CLASSIC_TOTALS_H

#include "formats/qtrace/trace.h"

enum { CLASSIC_PID_COUNT = 32768 };

/* Instructions are slots as stored, so stale ones count too. */
struct totals {
    uint64_t static_blocks, static_instructions, executed_blocks, executed_instructions;
    uint32_t dropped_slot_count; /* from the last block, after an instruction that ends the run */
    bool has_run[CLASSIC_PID_COUNT];
};

/* Call these on a trace that was just opened, for each of its runs, and after its end. */
void totals_begin(struct totals *totals, struct trace *trace);
void totals_add(struct totals *totals, const struct trace *trace, const struct run *run);
void totals_end(struct totals *totals, const struct trace *trace);

void totals_make_header(const struct totals *totals, const struct trace *trace,
                        uint8_t header[QTRACE_HEADER_BYTES]);

/* Replaces qtrace.static in one step, unless it is already as it should be. */
bool totals_store(const struct totals *totals, const struct trace *trace, struct error *error);

#endif
