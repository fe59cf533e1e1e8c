/* Works out settings from the rates that were measured. The sampling rate is lowered last. */
#include <math.h>

#include "formats/perfetto/losses.h"

enum {
    PAGE_BYTES = 4096,
    /* The kernel copies 64 KiB of stack, and the registers, for each sample that is to be unwound.
     */
    COPIED_SAMPLE_BYTES = 66000,
    PLAIN_SAMPLE_BYTES = 2048,
    READ_DELAY_MS = 200, /* how late a read of the ring may come on a busy device */
    MAX_RING_PAGES = 32768,
    SAFE_QUEUE_SAMPLES = 768, /* of the 1,024 that the unwinder's queue holds */
    MIN_READ_PERIOD_MS = 100,
    SAFE_DESCRIPTOR_TIMEOUT_MS = 2000,
    BUFFER_HEADROOM = 4, /* in write periods */
    MIN_BUFFER_KB = 1024,
    MAX_BUFFER_KB = 256 << 10,
    MIN_WRITE_PERIOD_MS = 100,
    SAFE_WRITE_PERIOD_MS = 5000,
    SAFE_CLEAR_PERIOD_MS = 5000,
    SAFE_FLUSH_PERIOD_MS = 10000,
};

static uint64_t power_of_two_from(double least)
{
    uint64_t power = 1;
    while ((double)power < least && power <= UINT32_MAX)
        power *= 2;
    return power;
}

/* 0 stands for never. */
static uint64_t at_most(uint64_t period_ms, uint64_t limit_ms)
{
    return period_ms == 0 ? limit_ms : MIN_OF(period_ms, limit_ms);
}

/* From the start to the last data, which is sooner than the end if a buffer has filled. */
static double active_seconds(const struct trace_session *session)
{
    uint64_t last = session->importer.start;
    for (size_t i = 0; i < session->sequences.count; i++)
        last = MAX_OF(last, session->sequences.items[i].used.last);
    last = last > session->importer.start ? last : session->importer.end;
    return MAX_OF((double)(last - session->importer.start) / 1e9, 0.1);
}

static double samples_taken(const struct trace_session *session)
{
    uint64_t count = session->losses[LOSS_KERNEL_RING].count;
    for (size_t i = 0; i < session->samples.threads.count; i++)
        count += session->samples.threads.items[i].times.count;
    return (double)count;
}

static void relieve_unwinder(const struct trace_session *session, struct sampler_config *sampler)
{
    double per_ms = samples_taken(session) / active_seconds(session) / 1000;
    uint64_t period_ms = (uint64_t)MIN_OF(SAFE_QUEUE_SAMPLES / per_ms, UINT32_MAX);
    period_ms = MAX_OF(period_ms - period_ms % MIN_READ_PERIOD_MS, (uint64_t)MIN_READ_PERIOD_MS);
    bool is_helped = period_ms < sampler->read_period_ms;
    sampler->read_period_ms = MIN_OF(period_ms, sampler->read_period_ms);
    uint64_t queue_kb = power_of_two_from(2 * per_ms * (double)sampler->read_period_ms *
                                          COPIED_SAMPLE_BYTES / 1024);
    if (sampler->queue_limit_kb > 0 && sampler->queue_limit_kb < queue_kb) {
        sampler->queue_limit_kb = queue_kb;
    } else if (!is_helped) {
        double dropped = (double)session->losses[LOSS_UNWINDER_BEHIND].count;
        double share = MAX_OF(0.8 * (1 - dropped / samples_taken(session)), 0.1);
        sampler->timebase.frequency = (uint64_t)ceil((double)sampler->timebase.frequency * share);
        sampler->timebase.period =
            (uint64_t)MIN_OF(ceil((double)sampler->timebase.period / share), (double)LIMIT_WEIGHT);
    }
}

/* Events come in bursts, so a timebase that is not time gets twice its average. */
static double samples_per_cpu_second(const struct trace_session *session)
{
    if (session->samples.timebase.interval_ns > 0)
        return 1e9 / (double)session->samples.timebase.interval_ns;
    return 2 * (samples_taken(session) + (double)session->samples.out_of_scope) /
           active_seconds(session) / (double)MAX_OF(session->samples.cpu_count, 1U);
}

static void enlarge_ring(const struct trace_session *session, struct sampler_config *sampler)
{
    double pages_per_ms = samples_per_cpu_second(session) / 1000 / PAGE_BYTES *
                          (sampler->copies_stacks ? COPIED_SAMPLE_BYTES : PLAIN_SAMPLE_BYTES);
    uint64_t pages =
        power_of_two_from(MAX_OF(pages_per_ms * (double)(sampler->read_period_ms + READ_DELAY_MS),
                                 2 * (double)sampler->ring_pages));
    if (pages > MAX_RING_PAGES) {
        pages = MAX_OF(sampler->ring_pages, (uint64_t)MAX_RING_PAGES);
        double fits_ms = MIN_OF((double)pages / pages_per_ms, (double)sampler->read_period_ms);
        sampler->read_period_ms = MAX_OF((uint64_t)fits_ms / 2, 10U);
    }
    sampler->ring_pages = pages;
}

static double buffer_bytes_per_second(const struct trace_session *session, size_t index)
{
    const struct buffer_config *buffer = &session->config.buffers[index];
    double bytes = (double)session->service.buffers[index].written_bytes;
    /* The statistics of a session that did not end are stale. */
    if ((buffer->holds_samples || buffer->holds_slices) && !session->service.has_final_read)
        bytes = MAX_OF(bytes, (double)session->packet_bytes);
    double written = samples_taken(session) - (double)session->losses[LOSS_KERNEL_RING].count;
    if (buffer->holds_samples && written > 0)
        bytes *= samples_taken(session) / written;
    return MIN_OF(bytes / active_seconds(session), UINT32_MAX);
}

static void size_buffers(const struct trace_session *session, struct suggested_settings *suggested)
{
    const struct trace_config *config = &session->config;
    for (size_t i = 0; i < config->buffer_count; i++) {
        double rate = buffer_bytes_per_second(session, i);
        double fits_ms = MAX_BUFFER_KB * 1024.0 * 1000 / BUFFER_HEADROOM / MAX_OF(rate, 1);
        suggested->bytes_per_second += (uint64_t)rate;
        suggested->write_period_ms =
            at_most(suggested->write_period_ms, (uint64_t)MAX_OF(fits_ms, MIN_WRITE_PERIOD_MS));
    }
    for (size_t i = 0; i < config->buffer_count; i++) {
        const struct buffer_stats *stats = &session->service.buffers[i];
        uint64_t kb =
            power_of_two_from(buffer_bytes_per_second(session, i) / 1024 *
                              (double)suggested->write_period_ms / 1000 * BUFFER_HEADROOM);
        bool has_overflowed = stats->overwritten_chunks > 0 || stats->discarded_chunks > 0;
        if (has_overflowed && config->writes_into_file)
            kb = MAX_OF(kb, 2 * config->buffers[i].size_kb);
        if (has_overflowed || kb > config->buffers[i].size_kb)
            kb = MAX_OF(kb, (uint64_t)MIN_BUFFER_KB);
        suggested->buffer_kb[i] = MAX_OF(kb, config->buffers[i].size_kb);
    }
}

struct suggested_settings suggest_settings(const struct perfetto_trace *trace)
{
    const struct trace_session *session = &trace->session;
    const struct trace_config *config = &session->config;
    struct suggested_settings suggested = {
        .sampler = config->sampler,
        .write_period_ms = at_most(config->write_period_ms, SAFE_WRITE_PERIOD_MS),
        .clear_period_ms = at_most(config->clear_period_ms, SAFE_CLEAR_PERIOD_MS),
        .flush_period_ms = at_most(config->flush_period_ms, SAFE_FLUSH_PERIOD_MS),
    };
    struct sampler_config *sampler = &suggested.sampler;
    if (session->samples.has_timebase)
        sampler->timebase = session->samples.timebase;
    if (session->losses[LOSS_UNWINDER_BEHIND].count > 0)
        relieve_unwinder(session, sampler);
    if (session->losses[LOSS_KERNEL_RING].count > 0)
        enlarge_ring(session, sampler);
    if (session->losses[LOSS_PROCESS_UNREADABLE].count > 0)
        sampler->descriptor_timeout_ms =
            MAX_OF(sampler->descriptor_timeout_ms, (uint64_t)SAFE_DESCRIPTOR_TIMEOUT_MS);
    if (session->losses[LOSS_PROFILER_STOPPED].count > 0)
        sampler->memory_limit_kb *= 2;
    size_buffers(session, &suggested);
    return suggested;
}
