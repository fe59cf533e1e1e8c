#include "base/sorter.h"

enum { DEFAULT_BATCH_BYTES = 4 << 20, SPOOL_PIECE_BYTES = 256 << 10 };

static bool has_failed(const struct sorter *sorter)
{
    return sorter->failure.kind != ERROR_NONE;
}

static size_t record_words(const struct sorter *sorter)
{
    return sorter->record_bytes / sizeof(uint64_t);
}

static bool precedes(const uint64_t *a, const uint64_t *b)
{
    return a[0] != b[0] ? a[0] < b[0] : a[1] < b[1];
}

/* Where the records from `at` on stop being in order. */
static const uint64_t *end_of_order(const uint64_t *at, const uint64_t *end, size_t words)
{
    if (at == end)
        return end;
    for (at += words; at < end && !precedes(at, at - words);)
        at += words;
    return at;
}

static void merge(const uint64_t *left, const uint64_t *middle, const uint64_t *end, uint64_t *out,
                  size_t words)
{
    const uint64_t *right = middle;
    while (left < middle && right < end) {
        const uint64_t **least = precedes(right, left) ? &right : &left;
        for (size_t i = 0; i < words; i++)
            *out++ = (*least)[i];
        *least += words;
    }
    memcpy(out, left, (size_t)(middle - left) * sizeof *out);
    memcpy(out + (middle - left), right, (size_t)(end - right) * sizeof *out);
}

/* A natural merge sort, since recorders write long stretches that are in order already. */
static void sort_batch(struct sorter *sorter)
{
    size_t words = record_words(sorter);
    while (sorter->batch.count > 0) {
        uint64_t *from = sorter->batch.items;
        const uint64_t *end = from + sorter->batch.count;
        if (end_of_order(from, end, words) == end)
            return;
        if (!ARRAY_RESERVE(&sorter->spare, sorter->batch.count)) {
            error_no_memory(&sorter->failure);
            return;
        }
        for (const uint64_t *left = from; left < end;) {
            const uint64_t *middle = end_of_order(left, end, words);
            const uint64_t *stop = end_of_order(middle, end, words);
            merge(left, middle, stop, sorter->spare.items + (left - from), words);
            left = stop;
        }
        size_t capacity = sorter->batch.capacity;
        sorter->batch.items = sorter->spare.items;
        sorter->batch.capacity = sorter->spare.capacity;
        sorter->spare.items = from;
        sorter->spare.capacity = capacity;
    }
}

static void spill_batch(struct sorter *sorter)
{
    sort_batch(sorter);
    struct span rest = {(const char *)sorter->batch.items, sorter->batch.count * sizeof(uint64_t)};
    struct sorted_run run = {.offset = spool_size(&sorter->spool)};
    memcpy(run.head, rest.data, sorter->record_bytes);
    for (rest = span_after(rest, sorter->record_bytes); rest.size > 0 && !has_failed(sorter);
         rest = span_after(rest, SPOOL_PIECE_BYTES))
        spool_append(&sorter->spool, rest.data, span_first(rest, SPOOL_PIECE_BYTES).size,
                     &sorter->failure);
    run.end = spool_size(&sorter->spool);
    if (!ARRAY_PUSH(&sorter->runs, run))
        error_no_memory(&sorter->failure);
    sorter->batch.count = 0;
}

void sorter_add(struct sorter *sorter, const void *record)
{
    size_t batch_bytes = sorter->batch_bytes ? sorter->batch_bytes : DEFAULT_BATCH_BYTES;
    size_t count = sorter->batch.count + record_words(sorter);
    if (has_failed(sorter) || !ARRAY_RESERVE(&sorter->batch, count)) {
        error_no_memory(&sorter->failure);
        return;
    }
    memcpy(sorter->batch.items + sorter->batch.count, record, sorter->record_bytes);
    sorter->batch.count = count;
    if (count * sizeof(uint64_t) + sorter->record_bytes > batch_bytes)
        spill_batch(sorter);
}

static void sift_down(struct sorter *sorter, size_t at)
{
    struct sorted_run *heap = sorter->runs.items;
    for (size_t child; (child = 2 * at + 1) < sorter->runs.count; at = child) {
        if (child + 1 < sorter->runs.count && precedes(heap[child + 1].head, heap[child].head))
            child++;
        if (!precedes(heap[child].head, heap[at].head))
            return;
        struct sorted_run parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

static void begin_reading(struct sorter *sorter)
{
    sorter->is_reading = true;
    if (sorter->runs.count == 0) {
        sort_batch(sorter);
        return;
    }
    if (sorter->batch.count > 0)
        spill_batch(sorter);
    ARRAY_FREE(&sorter->batch);
    ARRAY_FREE(&sorter->spare);
    for (size_t i = sorter->runs.count / 2; i-- > 0;)
        sift_down(sorter, i);
}

static void close_run(struct sorted_run *run)
{
    if (run->input)
        input_close(run->input);
    free(run->input);
    run->input = NULL;
}

/* False when the run is used up. */
static bool advance(struct sorter *sorter, struct sorted_run *run)
{
    if (run->offset == run->end)
        return false;
    if (!run->input) {
        run->input = malloc(sizeof *run->input);
        if (!run->input)
            return error_no_memory(&sorter->failure);
        spool_read(&sorter->spool, run->offset, run->input);
    }
    struct span bytes = input_take(run->input, sorter->record_bytes);
    if (bytes.size < sorter->record_bytes) {
        error_forward(&sorter->failure, &run->input->failure);
        return false;
    }
    memcpy(run->head, bytes.data, bytes.size);
    run->offset += bytes.size;
    return true;
}

bool sorter_next(struct sorter *sorter, void *record)
{
    if (!sorter->is_reading)
        begin_reading(sorter);
    if (has_failed(sorter))
        return false;
    if (sorter->taken_words < sorter->batch.count) {
        memcpy(record, sorter->batch.items + sorter->taken_words, sorter->record_bytes);
        sorter->taken_words += record_words(sorter);
        return true;
    }
    if (sorter->runs.count == 0)
        return false;
    struct sorted_run *least = sorter->runs.items;
    memcpy(record, least->head, sorter->record_bytes);
    if (!advance(sorter, least)) {
        close_run(least);
        *least = sorter->runs.items[--sorter->runs.count];
    }
    sift_down(sorter, 0);
    return true;
}

bool sorter_close(struct sorter *sorter, struct error *error)
{
    for (size_t i = 0; i < sorter->runs.count; i++)
        close_run(&sorter->runs.items[i]);
    ARRAY_FREE(&sorter->batch);
    ARRAY_FREE(&sorter->spare);
    ARRAY_FREE(&sorter->runs);
    spool_free(&sorter->spool);
    return error_forward(error, &sorter->failure);
}
