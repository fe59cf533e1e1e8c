/* qtrace.bb: which block ran when.
 *
 * One record stands for a series of executions of one block at a fixed period, and series
 * interleave: a loop of blocks A and B is the two records "A at 10, 15, 20" and "B at 12, 17, 22".
 * They are put in order a window of time at a time. Every series marks its executions in a bitmap
 * with one bit for each cycle, which is then read from left to right. That is far cheaper than a
 * heap. */
#ifndef FORMATS_QTRACE_ORDERING_H
#define FORMATS_QTRACE_ORDERING_H

#include "base/array.h"
#include "formats/qtrace/file.h"
#include "model/code.h"

enum { WINDOW_CYCLES = 1 << 15, BATCH_CAPACITY = 2 * WINDOW_CYCLES };

/* Executions that follow one another. */
struct execution_batch {
    uint64_t start, end;
    uint64_t file_offset; /* how far the file has been read */
    size_t count;
    struct execution items[BATCH_CAPACITY];
};

struct series {
    uint64_t time, period; /* of its next execution */
    uint32_t block, repeats;
};

struct ordering {
    struct qtrace_file *file;
    size_t block_count;
    /* The block at which reading stopped because qtrace.static lacks it, or 0. */
    uint32_t unknown_block;

    struct series ahead; /* the latest record, if it is beyond the window */
    bool has_ahead, is_finished;
    ARRAY(struct series) pending;
    /* The latest execution, which waits for the next one to tell how long it took. */
    uint32_t held_block;
    uint64_t held_time;
    uint64_t marks[WINDOW_CYCLES / 64];
    uint32_t blocks[WINDOW_CYCLES];
};

/* Fills the next batch of a zeroed ordering that has `file` and `block_count`. False at the end:
 * at the closing record, or where nothing more can be trusted, which the file's state tells. */
bool ordering_next(struct ordering *ordering, struct execution_batch *batch);
/* Frees an ordering that came from calloc(). NULL is allowed. */
void ordering_free(struct ordering *ordering);

#endif
