/* Puts the spooled samples into the call tree and, in order of time, into the timeline. */
#include <unistd.h>

#include "base/external_sort.h"
#include "base/time_units.h"
#include "formats/perfdata/perfdata.h"
#include "model/builder.h"
#include "symbols/java/java_symbols.h"

enum { POSITION_BITS = 16 };

/* One event's share of a sample. */
struct placed_count {
    uint64_t time;
    uint64_t order; /* the sample's number, and in the low bits this count's position in it */
    uint64_t amount;
    node_id node;
    uint32_t event;
};

/* The parts of a sample that follow it in the spool. */
struct sample_parts {
    const uint8_t *addresses, *counts;
    struct raw_stack raw;
};

struct placer {
    struct perfdata *perf;
    address_list unwound;
    ARRAY(char) stack; /* the latest copy that was read from the file again */
    /* Each CPU writes its own samples, so for a timeline they wait here. */
    struct external_sort sorter;
    uint64_t sample_number;
};

/* A sample's way down the call tree, from its thread's root to its leaf. */
struct descent {
    struct perfdata *perf;
    const struct spooled_sample *sample;
    const struct perf_address_space *process, *kernel;
    bool has_jit_maps;
    node_id node;
};

static inline void descend(struct descent *descent, uint64_t address, bool is_kernel)
{
    struct perfdata *perf = descent->perf;
    struct perf_region *region =
        perf_region_at(&perf->tasks, is_kernel ? descent->kernel : descent->process, address,
                       descent->sample->moment);
    frame_id frame = perf_frame(perf, region, address, is_kernel);
    if (descent->has_jit_maps && !is_kernel)
        frame = perf_jit_frame(perf, descent->sample, address, frame);
    descent->node = tree_child(perf->profile, descent->node, frame);
}

static node_id find_node(struct placer *placer, const struct spooled_sample *sample,
                         const struct sample_parts *parts)
{
    struct perfdata *perf = placer->perf;
    struct perf_tasks *tasks = &perf->tasks;
    thread_id thread = perf_thread_at(tasks, sample->pid, sample->tid, sample->moment);
    struct descent descent = {.perf = perf,
                              .sample = sample,
                              .process = perf_space_at(tasks, sample->pid, sample->moment),
                              .kernel = perf_space_at(tasks, KERNEL_PID, sample->moment),
                              .has_jit_maps = java_has_jit_maps(perf->symbols->java) ||
                                              perf->symbol_maps.count > 0,
                              .node = thread_at(perf->profile, thread)->root};
    if (sample->register_bytes > 0) {
        perf_unwind(perf, sample, parts->raw, &placer->unwound);
        /* A sample of user code has its own, more precise, address for the leaf. */
        for (size_t i = placer->unwound.count; i-- > (sample->kernel_count == 0);)
            descend(&descent, placer->unwound.items[i], false);
    }
    for (size_t i = sample->address_count; i-- > 0;)
        descend(&descent, load_le64(parts->addresses + i * sizeof(uint64_t)),
                i < sample->kernel_count);
    return descent.node;
}

/* The first count of a sample is that of the event that was sampled. */
static void weigh(const struct perfdata *perf, struct placed_count count, bool is_first,
                  uint64_t *weights)
{
    const struct perf_event *event = &perf->events.list.items[count.event];
    weights[0] += is_first && event->is_primary;
    if (event->metric != NO_METRIC)
        weights[event->metric] += count.amount;
}

/* Linux perf writes each CPU's buffer in one piece, so a rare sample can be far in time from both
 * of its neighbours in the file, and still be right. */
static bool is_possible_time(const struct perfdata *perf, uint64_t time)
{
    const uint64_t longest_pause_ns = 3600 * NS_PER_SECOND;
    return time_bounds_allows(&perf->times, time) ||
           (!perf->is_simpleperf && time + longest_pause_ns >= perf->times.least &&
            time <= perf->times.most + longest_pause_ns);
}

static void place(struct placer *placer, const struct spooled_sample *sample,
                  const struct sample_parts *parts)
{
    struct perfdata *perf = placer->perf;
    struct recording *recording = latest_recording(perf->profile);
    if (!is_possible_time(perf, sample->time)) {
        perf->losses.impossible_times++;
        return;
    }
    recording->start = MIN_OF(recording->start, sample->time);
    recording->end = MAX_OF(recording->end, sample->time);
    if (perf->events.list.items[sample->event].metric == NO_METRIC)
        return;
    node_id node = find_node(placer, sample, parts);
    uint64_t weights[LIMIT_METRICS] = {0};
    bool waits = perf->profile->timeline.is_kept;
    placer->sample_number++;
    for (size_t i = 0; i <= sample->other_events; i++) {
        struct perf_count count = {sample->event, sample->period};
        if (i > 0)
            memcpy(&count, parts->counts + (i - 1) * sizeof count, sizeof count);
        struct placed_count placed = {sample->time, placer->sample_number << POSITION_BITS | i,
                                      count.amount, node, (uint32_t)count.event};
        if (waits)
            external_sort_add(&placer->sorter, &placed);
        else
            weigh(perf, placed, i == 0, weights);
    }
    if (!waits)
        builder_add_sample(perf->profile, node, sample->time, weights);
}

static void add_sorted(struct perfdata *perf, struct external_sort *sorter)
{
    struct placed_count next;
    bool has_next = external_sort_next(sorter, &next);
    while (has_next && !profile_failed(perf->profile)) {
        struct placed_count first = next;
        uint64_t weights[LIMIT_METRICS] = {0};
        do {
            weigh(perf, next, next.order == first.order, weights);
            has_next = external_sort_next(sorter, &next);
        } while (has_next && next.order >> POSITION_BITS == first.order >> POSITION_BITS);
        builder_add_sample(perf->profile, first.node, first.time, weights);
    }
}

static struct span read_stack_again(struct placer *placer, uint64_t offset, size_t size)
{
    struct profile *profile = placer->perf->profile;
    if (!profile_check(profile, ARRAY_RESERVE(&placer->stack, size + 1)))
        return (struct span){0};
    if (pread(placer->perf->descriptor, placer->stack.items, size, (off_t)offset) != (ssize_t)size)
        error_record(&profile->failure, ERROR_INPUT, "the file changed while it was being read");
    return (struct span){placer->stack.items, size};
}

static struct sample_parts take_parts(struct placer *placer, struct input *spooled,
                                      const struct spooled_sample *sample)
{
    size_t address_bytes = sample->address_count * sizeof(uint64_t);
    size_t count_bytes = sample->other_events * sizeof(struct perf_count);
    size_t size = address_bytes + count_bytes;
    uint64_t offset = 0;
    if (sample->register_bytes > 0) {
        size += sample->register_bytes + sizeof offset;
        struct cursor in = cursor_over(span_after(input_peek(spooled, size), size - sizeof offset));
        offset = cursor_le(&in, sizeof offset);
    }
    struct span bytes = input_take(spooled, size + (offset ? 0 : sample->stack_bytes));
    struct span counts = span_after(bytes, address_bytes);
    struct raw_stack raw = {span_first(span_after(counts, count_bytes), sample->register_bytes),
                            offset ? read_stack_again(placer, offset, sample->stack_bytes)
                                   : span_after(bytes, size)};
    return (struct sample_parts){(const uint8_t *)bytes.data, (const uint8_t *)counts.data, raw};
}

void perf_add_samples(struct perfdata *perf)
{
    struct profile *profile = perf->profile;
    struct placer placer = {.perf = perf, .sorter.record_bytes = sizeof(struct placed_count)};
    struct spooled_sample sample;
    struct input spooled;
    spool_read(&perf->samples, 0, &spooled);
    for (struct span bytes; !profile_failed(profile) &&
                            (bytes = input_take(&spooled, sizeof sample)).size == sizeof sample;) {
        memcpy(&sample, bytes.data, sizeof sample);
        struct sample_parts parts = take_parts(&placer, &spooled, &sample);
        if (error_forward(&profile->failure, &spooled.failure))
            place(&placer, &sample, &parts);
    }
    error_forward(&profile->failure, &spooled.failure);
    input_close(&spooled);
    add_sorted(perf, &placer.sorter);
    external_sort_close(&placer.sorter, &profile->failure);
    ARRAY_FREE(&placer.unwound);
    ARRAY_FREE(&placer.stack);
}
