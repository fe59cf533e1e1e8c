/* Encodes intervals into their spools and reads them back, with each start stored as a delta from
 * the one before. Stored intervals are never edited, but copied through a rule into a new store. */
#include "model/intervals.h"

#include "base/cursor.h"
#include "model/profile.h"

/* An interval is stored as a row of varints, most of which take one byte. */
enum { STORED_FIELDS = 10, STORED_MAX_BYTES = STORED_FIELDS * VARINT_MAX_BYTES };

void interval_store_add(struct interval_store *store, const struct interval *interval,
                        struct error *failure)
{
    struct interval_spool *spool = &store->kinds[interval->kind];
    uint8_t *out = spool_reserve(&spool->bytes, STORED_MAX_BYTES, failure);
    if (!out)
        return;
    out = store_varint(out, zigzag_encode(interval->start - spool->last_start));
    out = store_varint(out, interval_length(interval));
    out = store_varint(out, interval->flags);
    out = store_varint(out, interval->thread);
    out = store_varint(out, interval->link);
    out = store_varint(out, interval->name);
    out = store_varint(out, interval->detail);
    out = store_varint(out, zigzag_encode((uint64_t)interval->number));
    out = store_varint(out, zigzag_encode((uint64_t)interval->amount));
    spool_commit(&spool->bytes, store_varint(out, interval->code));
    spool->last_start = interval->start;
    spool->count++;
}

void interval_store_drop(struct interval_store *store, enum interval_kind kind)
{
    spool_free(&store->kinds[kind].bytes);
    store->kinds[kind] = (struct interval_spool){0};
}

void interval_store_free(struct interval_store *store)
{
    for (enum interval_kind kind = 0; kind < INTERVAL_KIND_COUNT; kind++)
        interval_store_drop(store, kind);
}

void intervals_open(struct interval_reader *reader, const struct interval_store *store,
                    enum interval_kind kind)
{
    *reader = (struct interval_reader){.kind = kind};
    spool_read(&store->kinds[kind].bytes, 0, &reader->stored);
}

bool intervals_next(struct interval_reader *reader, struct interval *interval)
{
    struct span ahead = input_peek(&reader->stored, STORED_MAX_BYTES);
    struct cursor in = cursor_over(ahead);
    interval->kind = reader->kind;
    interval->start = reader->last_start += zigzag_decode(cursor_varint(&in));
    interval->end = interval->start + cursor_varint(&in);
    interval->flags = (unsigned)cursor_varint(&in);
    interval->thread = (thread_id)cursor_varint(&in);
    interval->link = (thread_id)cursor_varint(&in);
    interval->name = (string_id)cursor_varint(&in);
    interval->detail = (string_id)cursor_varint(&in);
    interval->number = (int64_t)zigzag_decode(cursor_varint(&in));
    interval->amount = (int64_t)zigzag_decode(cursor_varint(&in));
    interval->code = (uint32_t)cursor_varint(&in);
    input_consume(&reader->stored, ahead.size - cursor_left(&in));
    return !in.overrun;
}

bool intervals_close(struct interval_reader *reader, struct error *error)
{
    bool ok = error_forward(error, &reader->stored.failure);
    input_close(&reader->stored);
    return ok;
}

void intervals_copy(struct profile *profile, const struct interval_store *store,
                    interval_rule *rule, void *context)
{
    for (enum interval_kind kind = 0; kind < INTERVAL_KIND_COUNT; kind++) {
        if (store->kinds[kind].count == 0)
            continue;
        struct interval_reader reader;
        struct interval interval;
        intervals_open(&reader, store, kind);
        while (!profile_failed(profile) && intervals_next(&reader, &interval))
            rule(profile, interval, context);
        intervals_close(&reader, &profile->failure);
    }
}

void intervals_rewrite(struct profile *profile, interval_rule *rule, void *context)
{
    struct interval_store old = profile->intervals;
    profile->intervals = (struct interval_store){0};
    intervals_copy(profile, &old, rule, context);
    interval_store_free(&old);
}

const char *interval_kind_name(enum interval_kind kind)
{
    static const char *const names[INTERVAL_KIND_COUNT] = {
        [INTERVAL_STATE] = "state",
        [INTERVAL_SLICE] = "slice",
        [INTERVAL_ASYNC_SLICE] = "async-slice",
        [INTERVAL_BINDER_CALL] = "binder-call",
        [INTERVAL_EXPECTED_FRAME] = "expected-frame",
        [INTERVAL_ACTUAL_FRAME] = "actual-frame",
        [INTERVAL_FRAME] = "frame",
        [INTERVAL_STARTUP] = "startup",
        [INTERVAL_STARTUP_TIME] = "startup-time",
        [INTERVAL_LOCK_WAIT] = "lock-wait",
        [INTERVAL_TEST] = "test",
    };
    return names[kind];
}
