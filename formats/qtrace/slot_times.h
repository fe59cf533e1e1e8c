/* qtrace.insn: when each slot started. Entries are matched to executions by time and not by
 * counting, since an instruction that Thumb's IT skips has none. */
#ifndef FORMATS_QTRACE_SLOT_TIMES_H
#define FORMATS_QTRACE_SLOT_TIMES_H

#include "formats/qtrace/file.h"

/* Starts as {0}, with `file` then opened. */
struct slot_times {
    struct qtrace_file file;
    /* The next `left` entries are `period` apart, and the first of them is at `next`. */
    uint64_t next, period, left;
};

/* Stores the times of the first `capacity` entries in [start, end), and passes over all others
 * before `end`. Returns how many there were in all: 0 once the file has ended. */
size_t slot_times_take(struct slot_times *times, uint64_t start, uint64_t end, uint64_t *starts,
                       size_t capacity);

#endif
