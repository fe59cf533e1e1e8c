/* Shares the cycles of executions among their lines and instructions, by the times in qtrace.insn.
 *
 * This is inference/line_attribution.h for instructions that differ in cost: a block's executions
 * are only counted while they have one caller and one pattern of times. */
#ifndef FORMATS_QTRACE_TIMED_LINES_H
#define FORMATS_QTRACE_TIMED_LINES_H

#include "formats/qtrace/slot_times.h"
#include "formats/qtrace/trace.h"
#include "inference/inference.h"

/* The executions of a block that have not yet been shared among its parts. */
struct block_backlog {
    struct block_lines lines;
    struct gap_pattern pattern;
    bool is_in_kernel;
};

struct timed_lines {
    struct inference *inference;
    const struct block_table *table;
    struct slot_times times;
    struct slot_schedule *schedule;
    ARRAY(struct block_backlog) backlogs; /* by block */
    uint64_t untimed_count;               /* executions that qtrace.insn does not account for */
};

/* Close `timed` even after a failure. A zeroed one can be finished and closed too. */
bool timed_lines_open(struct timed_lines *timed, struct inference *inference,
                      const struct qtrace *trace, struct error *error);

/* Moves the clock past a run, and charges its lines. */
void timed_lines_add(struct timed_lines *timed, struct same_frame_run run);

/* Charges all that is left, and notes what is only estimated. */
void timed_lines_finish(struct timed_lines *timed, struct profile *profile);
void timed_lines_close(struct timed_lines *timed);

#endif
