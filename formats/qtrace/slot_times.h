/* qtrace.insn: when each slot started, stored as the gaps between those times. Entries are matched
 * to executions by time and not by counting, since an instruction that Thumb's IT skips has none.
 */
#ifndef FORMATS_QTRACE_SLOT_TIMES_H
#define FORMATS_QTRACE_SLOT_TIMES_H

#include "formats/qtrace/blocks.h"

enum {
    GAP_CAPACITY = 4096,
    GAP_READ_AHEAD = 16, /* bytes that can be loaded from any place up to gaps[end] */
    GAP_SPARE_BYTES = 64 + GAP_READ_AHEAD,
};

/* Starts as {0}, with `file` then opened. */
struct slot_times {
    struct qtrace_file file;
    uint64_t next; /* the time of the next entry: 0 at first, and UINT64_MAX after the last */
    /* The cycles from each entry to the one after it: gaps[at..end), then `left` times `period`.
     * No gap is 0, but gaps[end] is. */
    size_t at, end;
    uint64_t period, left;
    uint8_t gaps[GAP_CAPACITY + GAP_SPARE_BYTES];
};

/* Stores the times of the first `capacity` entries in [start, end), and passes over all others
 * before `end`. Returns how many there were in all: 0 once the file has ended. */
size_t slot_times_take(struct slot_times *times, uint64_t start, uint64_t end, uint64_t *starts,
                       size_t capacity);

/* Passes over the entries before `time`, and counts them. */
uint64_t slot_times_skip(struct slot_times *times, uint64_t time);

/* Whether the buffer holds one gap for each slot from `gaps` on, and they add up to `cycles`. */
static inline bool slot_times_fit(const struct slot_times *times, const uint8_t *gaps,
                                  uint32_t slot_count, uint32_t cycles)
{
    if (slot_count > (size_t)(times->gaps + times->end - gaps))
        return false;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < slot_count; i++)
        sum += gaps[i];
    return sum == cycles;
}

/* The usual execution has one entry for each slot, from times->next on. This takes them and returns
 * each slot's cycles, valid until the next call. For any other execution it returns NULL: see
 * slot_times_schedule(). */
static inline const uint8_t *slot_times_take_usual(struct slot_times *times, uint32_t slot_count,
                                                   uint64_t start, uint32_t cycles)
{
    const uint8_t *gaps = times->gaps + times->at;
    if (times->next != start || !slot_times_fit(times, gaps, slot_count, cycles))
        return NULL;
    times->at += slot_count;
    times->next += cycles;
    return gaps;
}

/* There are hundreds of millions of slots to add up, but a block nearly always spends its cycles as
 * it did the time before. So its gaps are compared with those, and the execution is only counted.
 */
struct gap_pattern {
    uint64_t gaps[GAP_READ_AHEAD / sizeof(uint64_t)], mask[GAP_READ_AHEAD / sizeof(uint64_t)];
    uint32_t cycles; /* the sum of the gaps; 0 if there are none yet */
    uint32_t slot_count;
    uint64_t repeats;
};

/* Starts a pattern from a usual execution of at most GAP_READ_AHEAD slots, and counts it as the
 * first repeat. */
static inline void gap_pattern_begin(struct gap_pattern *pattern, const uint8_t *gaps,
                                     uint32_t slot_count, uint32_t cycles)
{
    *pattern = (struct gap_pattern){.cycles = cycles, .slot_count = slot_count, .repeats = 1};
    memcpy(pattern->gaps, gaps, sizeof pattern->gaps);
    memset(pattern->mask, UINT8_MAX, slot_count);
}

/* A pattern cannot match past the last gap, since a 0 follows that. */
static inline bool gap_pattern_matches(const struct gap_pattern *pattern, const uint8_t *gaps,
                                       uint32_t cycles)
{
    uint64_t words[COUNT_OF(pattern->gaps)];
    memcpy(words, gaps, sizeof words);
    return (((words[0] ^ pattern->gaps[0]) & pattern->mask[0]) |
            ((words[1] ^ pattern->gaps[1]) & pattern->mask[1]) | (cycles ^ pattern->cycles)) == 0;
}

/* One execution, slot by slot. */
struct slot_schedule {
    uint32_t count;     /* of the slots that were reached */
    size_t entry_count; /* in qtrace.insn */
    bool agrees;        /* the entries are the ones that these slots should have */
    /* Slot i lasts from starts[i] to starts[i + 1], which is no time at all if it was skipped. */
    uint64_t starts[QTRACE_PAGE_BYTES + 1];
};

/* Times the first `slot_count` slots of a block that ran during [start, end). */
void slot_times_schedule(struct slot_times *times, const struct block_table *table,
                         const struct block *block, uint32_t slot_count, uint64_t start,
                         uint64_t end, struct slot_schedule *schedule);

#endif
