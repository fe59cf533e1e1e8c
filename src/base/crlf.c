/* Detects and removes the CRs that a terminal has added. A suspect input is copied to a spool, so
 * that the caller's test can read it both ways even if it comes from a pipe. */
#include "base/crlf.h"

#include "base/spool.h"

enum { HEAD_BYTES = 64 << 10, MOST_RETURNS = 2 };

/* What the line ends of a stream have in common. It starts as {.returns = MOST_RETURNS}. */
struct line_ends {
    unsigned returns; /* every LF follows at least this many CRs */
    /* Line ends between the same two bytes count once, since a clean file can repeat a number. */
    unsigned count;
    bool is_counted[UINT8_MAX + 1];
    unsigned latest_returns;
    uint8_t latest_other; /* the latest byte that was neither CR nor LF */
    bool is_after_end;
};

static void scan(struct line_ends *ends, struct span bytes)
{
    for (size_t i = 0; i < bytes.size && ends->returns > 0; i++) {
        uint8_t byte = (uint8_t)bytes.data[i];
        if (ends->is_after_end || (byte == '\n' && ends->count == 0)) {
            uint8_t place = (uint8_t)(ends->latest_other * 31 + byte);
            ends->count += !ends->is_counted[place];
            ends->is_counted[place] = true;
        }
        if (byte == '\n')
            ends->returns = MIN_OF(ends->returns, ends->latest_returns);
        else if (byte != '\r')
            ends->latest_other = byte;
        ends->is_after_end = byte == '\n';
        ends->latest_returns = byte == '\r' ? ends->latest_returns + 1 : 0;
    }
}

bool crlf_is_suspected(struct input *input)
{
    struct span head = span_first(input_peek(input, HEAD_BYTES), HEAD_BYTES);
    const char *first = memchr(head.data, '\n', head.size);
    if (!first || first == head.data || first[-1] != '\r')
        return false;
    struct line_ends ends = {.returns = MOST_RETURNS};
    scan(&ends, head);
    return ends.returns > 0;
}

static size_t read_without_returns(struct input *input, char *buffer, size_t size)
{
    size_t returns = *(const unsigned *)input->source.context;
    struct span ahead = input_peek(input->inner, returns + 1);
    struct span rest = span_first(ahead, size);
    size_t count = 0;
    for (const char *end; (end = memchr(rest.data, '\n', rest.size));) {
        size_t line_bytes = (size_t)(end - rest.data);
        memcpy(buffer + count, rest.data, line_bytes - returns);
        count += line_bytes - returns;
        buffer[count++] = '\n';
        rest = span_after(rest, line_bytes + 1);
    }
    /* The last bytes wait for the next call, since an LF may follow them. */
    size_t waiting = ahead.size > returns ? MIN_OF(rest.size, returns) : 0;
    memcpy(buffer + count, rest.data, rest.size - waiting);
    input_consume(input->inner, MIN_OF(ahead.size, size) - waiting);
    return count + rest.size - waiting;
}

/* Adds a layer that drops `returns` CRs before each LF. Every LF must follow that many. */
static void drop_returns(struct input *input, unsigned returns)
{
    unsigned *context = malloc(sizeof *context);
    if (context)
        *context = returns;
    input->had_added_returns = true;
    input_push(input, (struct input_source){read_without_returns, free, context});
}

/* A copy of the input, since a pipe can be read only once. */
struct copy {
    struct spool spool;
    struct input bytes;
};

static size_t read_copy(struct input *input, char *buffer, size_t size)
{
    return input_pass_on(input, &((struct copy *)input->source.context)->bytes, buffer, size);
}

static void close_copy(void *context)
{
    struct copy *copy = context;
    input_close(&copy->bytes);
    spool_free(&copy->spool);
    free(copy);
}

static enum soundness try_reading(const struct copy *copy, unsigned returns, struct input *original,
                                  struct crlf_test test)
{
    if (!test.judge)
        return SOUNDNESS_PARTIAL;
    struct input input;
    spool_read(&copy->spool, 0, &input);
    input.depth = original->depth;
    input.archive_bytes = input_stored_bytes(original);
    input.is_on_trial = true;
    if (returns > 0)
        drop_returns(&input, returns);
    enum soundness soundness = test.judge(&input);
    if (input.failure.kind == ERROR_MEMORY)
        error_no_memory(&original->failure);
    input_close(&input);
    return soundness;
}

static bool reads_better_without(const struct copy *copy, const struct line_ends *ends,
                                 struct input *original, struct crlf_test test)
{
    enum soundness with = try_reading(copy, 0, original, test);
    if (with == SOUNDNESS_PROVEN)
        return false;
    enum soundness without = try_reading(copy, ends->returns, original, test);
    /* A clean file does not stay whole when bytes are taken out, but a damaged one can seem so. */
    return without > with || without == SOUNDNESS_WHOLE ||
           (without == with && with == SOUNDNESS_PARTIAL && ends->count >= test.convincing_count);
}

void crlf_undo(struct input *input, struct crlf_test test)
{
    if (input->is_on_trial || !crlf_is_suspected(input))
        return;
    struct copy *copy = calloc(1, sizeof *copy);
    struct line_ends ends = {.returns = MOST_RETURNS};
    for (struct span bytes; copy && (bytes = input_peek(input, 1)).size > 0 &&
                            spool_append(&copy->spool, bytes.data, bytes.size, &input->failure);) {
        scan(&ends, bytes);
        input_consume(input, bytes.size);
    }
    bool drops = copy && input->failure.kind == ERROR_NONE && ends.returns > 0 &&
                 reads_better_without(copy, &ends, input, test);
    if (copy)
        spool_read(&copy->spool, 0, &copy->bytes);
    input_push(input, (struct input_source){read_copy, close_copy, copy});
    if (drops)
        drop_returns(input, ends.returns);
}
