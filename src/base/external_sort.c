/* Implements an external merge sort. Each full batch is sorted in memory and spooled as a run, and
 * the runs are merged through a binary heap as the records are read. */
#include "base/external_sort.h"

#include <limits.h>

enum { DEFAULT_BATCH_BYTES = 4 << 20, SPOOL_PIECE_BYTES = 256 << 10 };

static bool has_failed(const struct external_sort *sorter)
{
    return sorter->failure.kind != ERROR_NONE;
}

static size_t record_words(const struct external_sort *sorter)
{
    return sorter->record_bytes / sizeof(uint64_t);
}

static bool precedes(const uint64_t *a, const uint64_t *b)
{
    return a[0] != b[0] ? a[0] < b[0] : a[1] < b[1];
}

/* Where the records from `at` on stop being in order. */
static uint64_t *end_of_run(uint64_t *at, const uint64_t *end, size_t words)
{
    for (at += words; at < end && !precedes(at, at - words);)
        at += words;
    return at;
}

/* How many of `count` records in order come no later than `record`. */
static size_t count_up_to(const uint64_t *records, size_t count, const uint64_t *record,
                          size_t words)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (precedes(record, records + middle * words))
            count = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Only the part in which the two stretches overlap is moved. */
static void merge(uint64_t *out, const uint64_t *middle, const uint64_t *end, uint64_t *spare,
                  size_t words)
{
    out += words * count_up_to(out, (size_t)(middle - out) / words, middle, words);
    const uint64_t *left = memcpy(spare, out, (size_t)(middle - out) * sizeof *out);
    const uint64_t *left_end = left + (middle - out);
    for (const uint64_t *right = middle; left < left_end && right < end; out += words) {
        bool is_right = precedes(right, left);
        const uint64_t *least = is_right ? right : left;
        for (size_t i = 0; i < words; i++)
            out[i] = least[i];
        right += is_right ? words : 0;
        left += is_right ? 0 : words;
    }
    memcpy(out, left, (size_t)(left_end - left) * sizeof *out);
}

/* A natural merge sort, since recorders write long stretches that are in order already. As in a
 * binary counter, two stretches are merged whenever they have come through the same number of
 * merges. */
static void sort_batch(struct external_sort *sorter)
{
    size_t words = record_words(sorter);
    if (sorter->batch.count == 0)
        return;
    if (!ARRAY_RESERVE(&sorter->spare, sorter->batch.count)) {
        error_no_memory(&sorter->failure);
        return;
    }
    uint64_t *starts[CHAR_BIT * sizeof(size_t)];
    uint64_t *at = sorter->batch.items, *end = at + sorter->batch.count;
    for (size_t depth = 0, count = 1; at < end; count++) {
        starts[depth++] = at;
        at = end_of_run(at, end, words);
        for (size_t bits = count; depth > 1 && (bits % 2 == 0 || at == end); bits /= 2, depth--)
            merge(starts[depth - 2], starts[depth - 1], at, sorter->spare.items, words);
    }
}

static void spill_batch(struct external_sort *sorter)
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

void external_sort_add(struct external_sort *sorter, const void *record)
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

static void sift_down(struct external_sort *sorter, size_t at)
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

static void begin_reading(struct external_sort *sorter)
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
static bool advance(struct external_sort *sorter, struct sorted_run *run)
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

bool external_sort_next(struct external_sort *sorter, void *record)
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

bool external_sort_close(struct external_sort *sorter, struct error *error)
{
    for (size_t i = 0; i < sorter->runs.count; i++)
        close_run(&sorter->runs.items[i]);
    ARRAY_FREE(&sorter->batch);
    ARRAY_FREE(&sorter->spare);
    ARRAY_FREE(&sorter->runs);
    spool_free(&sorter->spool);
    return error_forward(error, &sorter->failure);
}
