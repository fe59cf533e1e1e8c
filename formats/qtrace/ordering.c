/* Decodes qtrace.bb into batches of executions. It runs on a thread of its own. */
#include "formats/qtrace/ordering.h"

enum {
    RECORD_MAX_BYTES = 4 * QTRACE_VARINT_MAX_BYTES,
    SHORT_RECORD_BYTES = 5,
    /* The emulator keeps at most 1024 series going. */
    MOST_PENDING = 1 << 14,
};

/* No period or gap comes near this, so times cannot overflow. */
#define LONGEST_CYCLES (UINT64_C(1) << 56)

struct cycle_window {
    uint64_t start, end;
    size_t mark_count;
    uint64_t last_time; /* the last time that can be trusted, or that of the closing record */
};

/* Marks the executions of a series that fall in the window. Returns whether it goes on past it. */
static inline bool mark(struct ordering *ordering, struct cycle_window *window,
                        struct series *series)
{
    uint64_t at = series->time - window->start;
    uint64_t left = (uint64_t)series->repeats + 1;
    for (; at < WINDOW_CYCLES && left > 0; at += series->period, left--) {
        ordering->marks[at / 64] |= UINT64_C(1) << at % 64;
        ordering->blocks[at] = series->block;
    }
    window->mark_count += (uint64_t)series->repeats + 1 - left;
    series->time = window->start + at;
    series->repeats = (uint32_t)(left - 1);
    return left > 0;
}

static void mark_pending(struct ordering *ordering, struct cycle_window *window)
{
    struct series *pending = ordering->pending.items;
    size_t count = ordering->pending.count;
    for (size_t i = 0; i < count;) {
        if (pending[i].time >= window->end || mark(ordering, window, &pending[i]))
            i++;
        else
            pending[i] = pending[--count];
    }
    ordering->pending.count = count;
}

static NOINLINE bool keep_pending(struct ordering *ordering, struct series series)
{
    if (ordering->pending.count == MOST_PENDING)
        return qtrace_file_refuse(ordering->file, "too many repeats are pending at once");
    if (ARRAY_PUSH(&ordering->pending, series))
        return true;
    error_no_memory(&ordering->file->input.failure);
    return qtrace_file_end(ordering->file, FILE_CUT);
}

static NOINLINE void end_file(struct qtrace_file *file, struct cursor cursor, uint64_t time_delta)
{
    if (cursor.overrun)
        qtrace_file_accept(file, &cursor);
    else if (time_delta == 0)
        qtrace_file_end(file, FILE_COMPLETE);
    else
        qtrace_file_refuse(file, "a time or a count is impossible");
}

/* Nearly every record is three single bytes and a period of up to two. Its length is worked out
 * without branches, since no processor can predict it. */
static inline bool read_short_record(struct cursor *cursor, struct series *record)
{
    const uint8_t *at = cursor->at;
    if (UNLIKELY(cursor_left(cursor) < SHORT_RECORD_BYTES))
        return false;
    uint32_t has_period = at[2] != 0;
    uint32_t is_wide = at[3] >> 7;
    uint32_t period = ((at[3] & 0x7FU) << 8 | at[4]) >> (8 - 8 * is_wide);
    if (UNLIKELY((at[0] | at[1] | at[2]) >= 0x80 || at[1] == 0 ||
                 (has_period & ((at[3] >= 0xC0) | (period == 0)))))
        return false;
    cursor->at += 3 + (has_period << is_wide);
    *record = (struct series){record->time + at[1], period, record->block + (at[0] ^ 0x40U) - 0x40,
                              at[2]};
    return true;
}

/* Turns `record`, which holds the one before, into the next. */
static inline bool read_record(struct qtrace_file *file, struct cursor *cursor,
                               struct series *record)
{
    if (read_short_record(cursor, record))
        return true;
    uint32_t block_delta = qtrace_signed(cursor);
    uint64_t time_delta = qtrace_unsigned(cursor);
    uint64_t repeats = qtrace_unsigned(cursor);
    uint64_t period = repeats > 0 ? qtrace_unsigned(cursor) : 1;
    if (UNLIKELY(cursor->overrun || time_delta == 0 || period == 0 || repeats > UINT32_MAX ||
                 (time_delta | period | record->time) >= LONGEST_CYCLES)) {
        end_file(file, *cursor, time_delta);
        return false;
    }
    *record = (struct series){record->time + time_delta, period, record->block + block_delta,
                              (uint32_t)repeats};
    return true;
}

/* Marks records from what is buffered, until one lies beyond the window. */
static void mark_buffered(struct ordering *ordering, struct cycle_window *window)
{
    struct qtrace_file *file = ordering->file;
    struct cursor cursor = qtrace_file_peek(file, RECORD_MAX_BYTES);
    const uint8_t *first = cursor.at;
    const uint8_t *consumed = first;
    struct series record = ordering->ahead;
    struct cycle_window local = *window;
    uint32_t last_block = (uint32_t)ordering->block_count - 1;
    uint64_t count = 0;
    bool ok;
    do {
        struct series series = record;
        if (UNLIKELY(series.block - 1 >= last_block) && ordering->has_ahead)
            local.last_time = MIN_OF(local.last_time, series.time);
        ok = (!ordering->has_ahead || !mark(ordering, &local, &series) ||
              keep_pending(ordering, series)) &&
             read_record(file, &cursor, &record);
        ordering->has_ahead = ok;
        consumed = ok ? cursor.at : consumed;
        count += ok;
    } while (ok && record.time < local.end && cursor_left(&cursor) >= RECORD_MAX_BYTES);
    input_consume(&file->input, (size_t)(consumed - first));
    file->record_count += count;
    file->time = record.time;
    ordering->ahead = record;
    *window = local;
}

/* The time of the next execution, or UINT64_MAX. */
static uint64_t next_time(const struct ordering *ordering)
{
    uint64_t time = ordering->has_ahead ? ordering->ahead.time : UINT64_MAX;
    for (size_t i = 0; i < ordering->pending.count; i++)
        time = MIN_OF(time, ordering->pending.items[i].time);
    return time;
}

static NOINLINE void finish_at(struct ordering *ordering, uint32_t block)
{
    ordering->is_finished = true;
    ordering->unknown_block = block;
    if (block == 0 && ordering->has_ahead)
        qtrace_file_refuse(ordering->file, "records follow the closing one");
}

static void unmark(struct ordering *ordering, struct cycle_window *window, uint64_t at)
{
    window->mark_count -= ordering->marks[at / 64] >> at % 64 & 1;
    ordering->marks[at / 64] &= ~(UINT64_C(1) << at % 64);
}

/* Appends the held execution and all marked ones except the last, which becomes the held one. If
 * two marks have collided, it does neither and returns false. */
static bool collect(struct ordering *ordering, struct cycle_window *window,
                    struct execution_batch *batch)
{
    struct execution *first = batch->items + batch->count;
    struct execution *out = first;
    uint32_t held_block = ordering->held_block;
    uint64_t held_at = ordering->held_time - window->start;
    if (held_block == 0) { /* nothing comes before the first of all */
        held_block = ordering->blocks[0];
        unmark(ordering, window, 0);
    }
    for (size_t word = 0; word < COUNT_OF(ordering->marks); word++) {
        for (uint64_t bits = ordering->marks[word]; bits != 0; bits &= bits - 1) {
            size_t at = word * 64 + (unsigned)__builtin_ctzll(bits);
            *out++ = (struct execution){held_block, (uint32_t)(at - held_at)};
            held_block = ordering->blocks[at];
            held_at = at;
        }
    }
    if ((size_t)(out - first) != window->mark_count)
        return false;
    batch->count += window->mark_count;
    ordering->held_block = held_block;
    ordering->held_time = window->start + held_at;
    if (held_block == 0 || held_block >= ordering->block_count)
        finish_at(ordering, held_block);
    return true;
}

static void order_window(struct ordering *ordering, uint64_t start, struct execution_batch *batch)
{
    struct qtrace_file *file = ordering->file;
    struct cycle_window window = {start, start + WINDOW_CYCLES, 0, UINT64_MAX};
    memset(ordering->marks, 0, sizeof ordering->marks);
    mark_pending(ordering, &window);
    while (ordering->has_ahead && ordering->ahead.time < window.end)
        mark_buffered(ordering, &window);
    /* Repeats can reach past the last whole record, but what ran between them is missing. */
    uint64_t last_time =
        MIN_OF(window.last_time, qtrace_file_is_damaged(file) ? file->time : UINT64_MAX);
    for (uint64_t time = window.end - 1; time >= start && time > last_time; time--)
        unmark(ordering, &window, time - start);
    if (!collect(ordering, &window, batch))
        qtrace_file_refuse(file, "two blocks run at one time");
    ordering->is_finished |= qtrace_file_is_damaged(file);
}

bool ordering_next(struct ordering *ordering, struct execution_batch *batch)
{
    struct qtrace_file *file = ordering->file;
    if (file->record_count == 0 && file->state == FILE_READING) {
        mark_buffered(ordering, &(struct cycle_window){0});
        ordering->held_time = ordering->ahead.time;
    }
    batch->count = 0;
    batch->start = ordering->held_time;
    while (!ordering->is_finished && batch->count + WINDOW_CYCLES < BATCH_CAPACITY) {
        uint64_t start = next_time(ordering);
        if (start != UINT64_MAX && start - ordering->held_time < INT32_MAX) {
            order_window(ordering, start, batch);
            continue;
        }
        ordering->is_finished = true;
        if (!qtrace_file_is_damaged(file))
            qtrace_file_refuse(file, start == UINT64_MAX ? "it ends without a closing record"
                                                         : "one block runs for too long");
    }
    batch->end = ordering->held_time;
    batch->file_offset = input_offset(&file->input);
    return batch->count > 0;
}

void ordering_free(struct ordering *ordering)
{
    if (ordering)
        ARRAY_FREE(&ordering->pending);
    free(ordering);
}
