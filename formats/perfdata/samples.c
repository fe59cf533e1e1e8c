/* Puts the spooled samples into the call tree and, in order of time, into the timeline. */
#include "formats/perfdata/perfdata.h"
#include "model/builder.h"
#include "symbols/java/java_symbols.h"

/* Records are out of order only by what the CPUs' buffers hold, which is far fewer samples. */
enum { REORDER_WINDOW = 1 << 18 };

struct placed_sample {
    uint64_t time, period;
    node_id node;
    uint32_t event;
};

struct placer {
    struct perfdata *perf;
    ARRAY(struct placed_sample) waiting;
    uint64_t latest_time; /* of the samples that have been added */
};

static node_id find_node(struct perfdata *perf, const struct spooled_sample *sample,
                         const uint8_t *addresses)
{
    struct perf_tasks *tasks = &perf->tasks;
    const struct address_space *process = perf_space_at(tasks, sample->pid, sample->moment);
    const struct address_space *kernel = perf_space_at(tasks, KERNEL_PID, sample->moment);
    bool has_jit_maps = java_has_jit_maps(perf->symbols->java) || perf->symbol_maps.count > 0;
    thread_id thread = perf_thread_at(tasks, sample->pid, sample->tid, sample->moment);
    node_id node = thread_at(perf->profile, thread)->root;
    for (size_t i = sample->address_count; i-- > 0;) {
        uint64_t address = load_le64(addresses + i * sizeof address);
        bool is_kernel = i < sample->kernel_count;
        struct perf_region *region =
            perf_region_at(tasks, is_kernel ? kernel : process, address, sample->moment);
        frame_id frame = perf_frame(perf, region, address, is_kernel);
        if (has_jit_maps && !is_kernel)
            frame = perf_jit_frame(perf, sample, address, frame);
        node = tree_child(perf->profile, node, frame);
    }
    return node;
}

static void add_sample(struct perfdata *perf, struct placed_sample sample)
{
    const struct perf_event *event = &perf->events.list.items[sample.event];
    uint64_t weights[LIMIT_METRICS] = {event->is_primary};
    weights[event->metric] += sample.period;
    builder_add_sample(perf->profile, sample.node, sample.time, weights);
}

static int compare_samples(const void *left, const void *right)
{
    const struct placed_sample *a = left, *b = right;
    if (a->time != b->time)
        return COMPARE(a->time, b->time);
    if (a->node != b->node)
        return COMPARE(a->node, b->node);
    return a->event != b->event ? COMPARE(a->event, b->event) : COMPARE(a->period, b->period);
}

static void add_earliest(struct placer *placer, size_t count)
{
    if (count == 0)
        return;
    ARRAY_SORT(&placer->waiting, compare_samples);
    struct placed_sample *samples = placer->waiting.items;
    for (size_t i = 0; i < count; i++) {
        placer->perf->troubles.late_samples += samples[i].time < placer->latest_time;
        samples[i].time = placer->latest_time = MAX_OF(samples[i].time, placer->latest_time);
        add_sample(placer->perf, samples[i]);
    }
    placer->waiting.count -= count;
    memmove(samples, samples + count, placer->waiting.count * sizeof *samples);
}

static void place(struct placer *placer, const struct spooled_sample *spooled,
                  const uint8_t *addresses)
{
    struct perfdata *perf = placer->perf;
    if (perf->events.list.items[spooled->event].metric == NO_METRIC)
        return;
    struct placed_sample sample = {spooled->time, spooled->period,
                                   find_node(perf, spooled, addresses), spooled->event};
    if (!perf->profile->timeline.is_kept)
        add_sample(perf, sample);
    else if (profile_check(perf->profile, ARRAY_PUSH(&placer->waiting, sample)) &&
             placer->waiting.count == 2 * (size_t)REORDER_WINDOW)
        add_earliest(placer, REORDER_WINDOW);
}

void perf_add_samples(struct perfdata *perf)
{
    struct placer placer = {.perf = perf};
    struct spooled_sample sample;
    struct input spooled;
    spool_read(&perf->samples, 0, &spooled);
    for (struct span bytes; !profile_failed(perf->profile) &&
                            (bytes = input_take(&spooled, sizeof sample)).size == sizeof sample;) {
        memcpy(&sample, bytes.data, sizeof sample);
        bytes = input_take(&spooled, sample.address_count * sizeof(uint64_t));
        if (error_forward(&perf->profile->failure, &spooled.failure))
            place(&placer, &sample, (const uint8_t *)bytes.data);
    }
    add_earliest(&placer, placer.waiting.count);
    error_forward(&perf->profile->failure, &spooled.failure);
    input_close(&spooled);
    ARRAY_FREE(&placer.waiting);
}
