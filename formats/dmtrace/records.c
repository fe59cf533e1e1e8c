/* The records of fixed size in versions 1 to 3, and the names that streaming puts between them. */
#include "base/cursor.h"
#include "formats/dmtrace/method_log.h"

enum { INSERT_METHOD = 1, INSERT_THREAD = 2, INSERT_KEY = 3 };

/* Times are 32 bits of microseconds. */
#define WRAP_US (UINT64_C(1) << 32)
#define MINUTE_US UINT64_C(60000000)

static bool is_long(const struct method_log *log)
{
    return log->options.elapsed_ns / NS_PER_US >= WRAP_US || log->latest_tick >= WRAP_US;
}

/* A time that is less than the one before has wrapped, or has gone back. Half the clock's range
 * tells the two apart, except where the recording is known to be long: there a thread may sleep for
 * more. */
static NOINLINE uint64_t turn_after_fall(const struct method_log *log, uint64_t fall_us)
{
    return fall_us > (is_long(log) ? MINUTE_US : WRAP_US / 2) ? WRAP_US : 0;
}

static inline uint64_t unwrap(const struct method_log *log, uint32_t time_us, uint64_t before_us)
{
    uint64_t now_us = (before_us & ~(WRAP_US - 1)) | time_us;
    return UNLIKELY(now_us < before_us) ? now_us + turn_after_fall(log, before_us - now_us)
                                        : now_us;
}

/* A thread that starts after the wall clock has wrapped joins the others. */
static NOINLINE void begin_thread(const struct method_log *log, struct log_thread *thread,
                                  uint32_t time_us)
{
    uint64_t turns = (log->latest_tick + WRAP_US / 2 - time_us) / WRAP_US;
    if (log->options.clock != LOG_CLOCK_CPU && log->latest_tick > time_us)
        thread->clocks[log->clock_count - 1] = turns * WRAP_US;
    thread->has_begun = true;
}

/* `fields` is what follows the thread's number. */
static inline void read_clocks(const struct method_log *log, const struct log_thread *thread,
                               const uint8_t *fields, uint64_t clocks[MAX_CLOCKS])
{
    clocks[0] = unwrap(log, load_le32(fields + 4), thread->clocks[0]);
    clocks[1] = log->clock_count > 1 ? unwrap(log, load_le32(fields + 8), thread->clocks[1]) : 0;
}

/* The held record has to be taken first, since the next one's time is unwrapped from it. */
static NOINLINE void release_before(struct method_log *log, struct log_thread *thread,
                                    const uint8_t *fields)
{
    uint64_t clocks[MAX_CLOCKS];
    read_clocks(log, thread, fields, clocks);
    /* A wrap between the two is no sign of damage. */
    for (size_t i = 0; i < log->clock_count; i++) {
        uint64_t held_us = thread->held.clocks[i];
        uint64_t after_us = unwrap(log, (uint32_t)clocks[i], held_us);
        if (after_us >= held_us && (is_long(log) || after_us - held_us < MINUTE_US))
            clocks[i] = after_us;
    }
    log_release_record(log, thread, clocks);
}

static inline void read_record(struct method_log *log, struct log_thread *thread,
                               const uint8_t *fields)
{
    uint32_t word = load_le32(fields);
    struct log_record record = {.action = (enum log_action)(word & ACTION_MASK),
                                .frame = log_method(log, word & ~(uint32_t)ACTION_MASK)};
    if (UNLIKELY(!thread->has_begun))
        begin_thread(log, thread, load_le32(fields + 4 * log->clock_count));
    if (UNLIKELY(thread->is_holding))
        release_before(log, thread, fields);
    read_clocks(log, thread, fields, record.clocks);
    log_event(log, thread, &record);
}

/* A program mostly does what it did the last time that it had this stack. With no timeline to keep,
 * a record that does so needs no look-up, and no branch between entry and exit. */
static inline bool follow_prediction(struct method_log *log, struct log_thread *thread,
                                     const uint8_t *fields)
{
    struct profile *profile = log->profile;
    size_t last = log->clock_count - 1;
    uint32_t word = load_le32(fields);
    uint32_t is_exit = word & ACTION_EXIT;
    node_id from = thread->stack.node;
    if (UNLIKELY(from == thread->indexed))
        return false;
    const node_id callees[] = {log->predictions.items[thread->last_callee].next[thread->has_left],
                               from};
    node_id callee = callees[is_exit];
    const struct prediction *prediction = &log->predictions.items[callee];
    const node_id origins[] = {prediction->caller, callee, prediction->caller};
    int64_t first_us = (int64_t)load_le32(fields + 4) - (uint32_t)thread->clocks[0];
    int64_t last_us = (int64_t)load_le32(fields + 4 + 4 * last) - (uint32_t)thread->clocks[last];
    if (UNLIKELY(prediction->method != word - is_exit || origins[is_exit] != from ||
                 (uint64_t)(first_us | last_us) >= thread->unchecked_ticks))
        return false;
    uint64_t *weights = node_weights(profile, from);
    weights[0] += (uint64_t)first_us * NS_PER_US;
    thread->clocks[0] += (uint64_t)first_us;
    if (last > 0) {
        weights[1] += (uint64_t)last_us * NS_PER_US;
        thread->clocks[1] += (uint64_t)last_us;
    }
    node_weights(profile, callee)[profile->calls_metric] += !is_exit;
    thread->stack.node = origins[is_exit + 1];
    thread->last_callee = callee;
    thread->has_left = is_exit;
    log->latest_tick = MAX_OF(log->latest_tick, thread->clocks[last]);
    log->records++;
    return true;
}

static NOINLINE void update_prediction(struct method_log *log, struct log_thread *thread,
                                       const uint8_t *fields)
{
    if (UNLIKELY(thread->is_holding))
        release_before(log, thread, fields);
    node_id from = thread->stack.node;
    read_record(log, thread, fields);
    node_id to = thread->stack.node;
    if (UNLIKELY(MAX_OF(from, to) >= log->predictions.count) &&
        !profile_check(log->profile, ARRAY_EXTEND(&log->predictions, (size_t)MAX_OF(from, to) + 1)))
        return;
    /* A child has a higher number than its parent. */
    if (to > from) {
        log->predictions.items[to].method = load_le32(fields);
        log->predictions.items[to].caller = from;
        log->predictions.items[thread->last_callee].next[thread->has_left] = to;
    }
    thread->last_callee = MAX_OF(from, to);
    thread->has_left = to <= from;
}

/* A record of thread 0 is a stretch of zeros, unless the key lists such a thread. */
static NOINLINE bool skip_zeroed(struct method_log *log, size_t size)
{
    if (id_cache_get(&log->thread_numbers, 0) != 0)
        return false;
    if (log->options.record_count > 0 && log->records >= log->options.record_count) {
        log->stray_bytes += size;
    } else {
        log->records++;
        log->bad_records++;
    }
    return true;
}

/* Reads the whole records in `ahead`, up to any insert. Returns how many bytes they took. */
static size_t read_run(struct method_log *log, struct span ahead, struct record_layout layout)
{
    bool predicts = !log->profile->timeline.is_kept && !log->has_reused_ids;
    size_t at = 0;
    for (; ahead.size - at >= layout.size; at += layout.size) {
        const uint8_t *record = (const uint8_t *)ahead.data + at;
        uint64_t number = load_le16(record) & log->thread_mask;
        if (UNLIKELY(number == 0)) {
            if (layout.is_streaming)
                break;
            if (skip_zeroed(log, layout.size))
                continue;
        }
        struct log_thread *thread = log_thread(log, number);
        if (!thread)
            break;
        const uint8_t *fields = record + layout.thread_bytes;
        if (!predicts)
            read_record(log, thread, fields);
        else if (follow_prediction(log, thread, fields))
            continue;
        else
            update_prediction(log, thread, fields);
        if (profile_failed(log->profile))
            break;
    }
    return at;
}

static bool take_number(struct input *input, size_t size, uint64_t *value)
{
    struct cursor bytes = cursor_over(input_take(input, size));
    *value = cursor_le(&bytes, size);
    return !bytes.overrun;
}

/* Returns whether more may follow. */
static bool read_insert(struct method_log *log, struct input *input)
{
    uint64_t zero, kind, thread = 0, size;
    if (!take_number(input, 2, &zero) || !take_number(input, 1, &kind) || kind < INSERT_METHOD ||
        kind > INSERT_KEY || (kind == INSERT_THREAD && !take_number(input, 2, &thread)) ||
        !take_number(input, kind == INSERT_KEY ? 4 : 2, &size) || size > LIMIT_RECORD_BYTES)
        return false;
    struct span body = input_take(input, size);
    if (kind == INSERT_KEY)
        log_read_closing_key(log, body);
    if (body.size < size)
        return false;
    if (kind == INSERT_METHOD)
        log_read_method_line(log, span_take_field(&body, '\n'));
    else if (kind == INSERT_THREAD)
        log_name_thread(log, thread, body);
    log->is_cut = kind != INSERT_KEY;
    return log->is_cut;
}

void log_read_records(struct method_log *log, struct input *input, struct record_layout layout)
{
    log->is_cut = layout.is_streaming;
    for (bool goes_on = true; goes_on && !profile_failed(log->profile);) {
        struct span ahead = input_peek(input, layout.size);
        log->end_offset = input_offset(input);
        if (layout.is_streaming && ahead.size >= 2 && load_le16((const uint8_t *)ahead.data) == 0) {
            goes_on = read_insert(log, input);
        } else {
            input_consume(input, read_run(log, ahead, layout));
            goes_on = ahead.size >= layout.size;
            log->stray_bytes += goes_on ? 0 : ahead.size;
        }
    }
    ARRAY_FREE(&log->predictions);
}
