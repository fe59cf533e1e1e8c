/* Expands the run-length pairs of qtrace.insn, and matches them with the slots of a block. */
#include "formats/qtrace/slot_times.h"

enum {
    /* Entries in one pair. */
    USUAL_RUN = 16,
    LONG_RUN = 4 * USUAL_RUN,
    HANDFUL = 32,
    /* More IT instructions than this in one block are not searched. */
    MOST_IT_GROUPS = 10,
};

_Static_assert(GAP_SPARE_BYTES >= LONG_RUN + GAP_READ_AHEAD, "the last pairs must fit");

static bool read_pair(struct slot_times *times)
{
    struct qtrace_file *file = &times->file;
    if (file->state != FILE_READING)
        return false;
    struct cursor cursor = qtrace_file_peek(file, 2 * QTRACE_VARINT_MAX_BYTES);
    if (cursor_left(&cursor) == 0)
        return qtrace_file_end(file, *file->input.damage ? FILE_CUT : FILE_COMPLETE);
    uint64_t period = qtrace_unsigned(&cursor);
    uint64_t repeats = qtrace_unsigned(&cursor);
    if (!cursor.overrun && period == 0)
        return qtrace_file_refuse(file, "time stands still");
    if (period > INT32_MAX || repeats > UINT32_MAX || times->next > INT64_MAX)
        return qtrace_file_refuse(file, "a time or a count is impossible");
    if (!qtrace_file_accept(file, &cursor))
        return false;
    times->period = period;
    times->left = repeats + 1;
    file->record_count++;
    return true;
}

/* Whether the four pairs in these bytes each have a period from 1 to 127, and at most USUAL_RUN
 * entries. Taking one from a period of 0 sets its top bit. */
static inline bool are_usual_pairs(uint64_t bytes)
{
    const uint64_t each_pair = UINT64_C(0x0001000100010001);
    const uint64_t too_large = (0x100U - USUAL_RUN) << 8 | 0x80;
    return ((bytes | (bytes - each_pair)) & too_large * each_pair) == 0;
}

/* A store of a fixed size, which the next pair partly overwrites, needs no branch on the length. */
static inline uint8_t *expand_usual_pair(uint8_t *out, const uint8_t *pair)
{
    size_t count = (size_t)pair[1] + 1;
    uint64_t eight = pair[0] * UINT64_C(0x0101010101010101);
    memcpy(out, &eight, sizeof eight);
    memcpy(out + sizeof eight, &eight, sizeof eight);
    return out + count;
}

/* Nearly all pairs are two single bytes, and most stand for only a few entries. */
static void expand_small_pairs(struct slot_times *times)
{
    struct cursor cursor = qtrace_file_peek(&times->file, 0);
    const uint8_t *in = cursor.at;
    const uint8_t *end = in + cursor_left(&cursor);
    uint8_t *out = times->gaps + times->end;
    while (end - in >= 8 && out < times->gaps + GAP_CAPACITY) {
        if (are_usual_pairs(load_le64(in))) {
            out = expand_usual_pair(out, in);
            out = expand_usual_pair(out, in + 2);
            out = expand_usual_pair(out, in + 4);
            out = expand_usual_pair(out, in + 6);
            in += 8;
        } else if (in[0] > 0 && in[0] < 0x80 && in[1] < LONG_RUN) {
            memset(out, in[0], LONG_RUN);
            out += in[1] + 1;
            in += 2;
        } else {
            break;
        }
    }
    times->end = (size_t)(out - times->gaps);
    times->file.record_count += (size_t)(in - cursor.at) / 2;
    input_consume(&times->file.input, (size_t)(in - cursor.at));
}

/* Stops early at a period that does not fit in a byte. */
static void refill(struct slot_times *times)
{
    times->at = times->end = 0;
    while (times->end < GAP_CAPACITY && (times->left > 0 || read_pair(times)) &&
           times->period <= UINT8_MAX) {
        size_t count = (size_t)MIN_OF(times->left, GAP_CAPACITY - times->end);
        memset(times->gaps + times->end, (int)times->period, count);
        times->end += count;
        times->left -= count;
        if (times->left == 0)
            expand_small_pairs(times);
    }
    times->gaps[times->end] = 0;
}

static void pass_last_entry(struct slot_times *times)
{
    times->file.time = times->next;
    times->next = UINT64_MAX;
}

static inline void advance(struct slot_times *times)
{
    if (UNLIKELY(times->at == times->end))
        refill(times);
    if (times->at < times->end) {
        times->next += times->gaps[times->at++];
    } else if (times->left > 0) {
        times->next += times->period;
        times->left--;
    } else {
        pass_last_entry(times);
    }
}

/* skip_gaps() and the next function pass over entries before `time`, and count them. They take
 * HANDFUL entries at a time where they can, which compilers vectorize. */
static uint64_t skip_gaps(struct slot_times *times, uint64_t time)
{
    const uint8_t *first = times->gaps + times->at;
    const uint8_t *end = times->gaps + times->end;
    const uint8_t *gap = first;
    uint64_t next = times->next;
    for (; end - gap >= HANDFUL && time - next > HANDFUL; gap += HANDFUL) {
        uint16_t cycles = 0;
        for (size_t i = 0; i < HANDFUL; i++)
            cycles = (uint16_t)(cycles + gap[i]);
        if (cycles > time - next)
            break;
        next += cycles;
    }
    while (next < time && gap < end)
        next += *gap++;
    times->next = next;
    times->at += (size_t)(gap - first);
    return (uint64_t)(gap - first);
}

static uint64_t skip_small_pairs(struct slot_times *times, uint64_t time)
{
    uint64_t skipped_count = 0;
    for (struct span ahead; (ahead = input_peek(&times->file.input, 0)).size >= 2 * HANDFUL;) {
        const uint8_t *pairs = (const uint8_t *)ahead.data;
        uint32_t cycles = 0;
        uint16_t count = 0;
        uint8_t top_bits = 0;
        for (size_t i = 0; i < HANDFUL; i++) {
            uint8_t period = pairs[2 * i];
            uint8_t repeats = pairs[2 * i + 1];
            top_bits |= period | repeats | (uint8_t)(period - 1);
            cycles += (uint16_t)(period * (repeats + 1));
            count = (uint16_t)(count + repeats + 1);
        }
        if (top_bits >= 0x80 || cycles >= time - times->next)
            break;
        times->next += cycles;
        times->file.record_count += HANDFUL;
        input_consume(&times->file.input, 2 * HANDFUL);
        skipped_count += count;
    }
    return skipped_count;
}

uint64_t slot_times_skip(struct slot_times *times, uint64_t time)
{
    uint64_t count = times->next < time ? skip_gaps(times, time) : 0;
    while (times->next < time) {
        if (times->left == 0)
            count += skip_small_pairs(times, time);
        if (times->left == 0 && !read_pair(times)) {
            pass_last_entry(times);
            return count + 1;
        }
        uint64_t steps = MIN_OF(times->left, (time - 1 - times->next) / times->period + 1);
        times->next += steps * times->period;
        times->left -= steps;
        count += steps;
    }
    return count;
}

size_t slot_times_take(struct slot_times *times, uint64_t start, uint64_t end, uint64_t *starts,
                       size_t capacity)
{
    slot_times_skip(times, MAX_OF(start, 1));
    size_t count = 0;
    for (; count < capacity && times->next < end; advance(times))
        starts[count++] = times->next;
    return count + (size_t)slot_times_skip(times, end);
}

static bool is_it(uint32_t halfword)
{
    return (halfword & 0xFF00) == 0xBF00 && (halfword & 0xF) != 0;
}

/* Marks the slots that are skipped if the nth IT finds its condition as bit n of `failures` says,
 * and counts them. `group_count` gets the number of IT instructions. */
static uint32_t mark_skipped(const uint32_t *slots, uint32_t count, unsigned failures,
                             bool *is_skipped, unsigned *group_count)
{
    uint32_t skipped_count = 0;
    /* As in the processor: bit 4 tells "then" from "else", and the low bits run out at the end. */
    uint32_t state = 0;
    uint32_t running_side = 0;
    *group_count = 0;
    for (uint32_t i = 0; i < count;) {
        uint32_t halfword = slots[i];
        bool skips = (state & 0xF) != 0 && (state >> 4 & 1) != running_side;
        uint32_t after = MIN_OF(count, i + 1 + thumb_opens_pair(halfword));
        for (; i < after; i++) {
            is_skipped[i] = skips;
            skipped_count += skips;
        }
        state = state << 1 & 0x1F;
        if (is_it(halfword)) {
            state = halfword & 0x1F;
            running_side = (state >> 4 ^ failures) & 1;
            failures >>= 1;
            ++*group_count;
        }
    }
    return skipped_count;
}

/* The trace does not say which instructions were skipped, only how many slots. This takes the
 * first outcome of the conditions that explains the number. */
static bool spread_over_it_groups(const uint32_t *slots, struct slot_schedule *schedule)
{
    bool is_skipped[QTRACE_PAGE_BYTES];
    size_t entry = schedule->entry_count;
    unsigned group_count = 0;
    unsigned failures = 0;
    while (mark_skipped(slots, schedule->count, failures, is_skipped, &group_count) !=
           schedule->count - entry)
        if (++failures >> MIN_OF(group_count, MOST_IT_GROUPS) != 0)
            return false;
    for (uint32_t i = schedule->count; i-- > 0;)
        schedule->starts[i] = schedule->starts[is_skipped[i] ? i + 1 : --entry];
    return true;
}

void slot_times_schedule(struct slot_times *times, const struct block_table *table,
                         const struct block *block, uint32_t slot_count, uint64_t start,
                         uint64_t end, struct slot_schedule *schedule)
{
    uint64_t *starts = schedule->starts;
    size_t found = slot_times_take(times, start, end, starts, slot_count);
    schedule->count = slot_count;
    schedule->entry_count = found;
    schedule->agrees = found >= slot_count && found <= block->slot_count;
    starts[slot_count] = end;
    if (found == 0) {
        /* The file has no end mark, so only an execution can show that it ended too soon. */
        if (times->next == UINT64_MAX && times->file.state == FILE_COMPLETE && slot_count > 0)
            times->file.state = FILE_CUT;
        for (uint32_t i = 0; i < slot_count; i++)
            starts[i] = start;
    } else if (found < slot_count) {
        schedule->agrees =
            block->is_thumb && spread_over_it_groups(block_slots(table, block), schedule);
        /* Otherwise an exception cut the block short, and its record is lost. */
        schedule->count = schedule->agrees ? slot_count : (uint32_t)found;
        starts[schedule->count] = end;
    }
    schedule->agrees &= starts[0] == start;
    starts[0] = start;
}
