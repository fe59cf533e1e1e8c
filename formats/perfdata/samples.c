/* Puts the spooled samples into the call tree and, in order of time, into the timeline. */
#include "base/external_sort.h"
#include "formats/perfdata/perfdata.h"
#include "model/builder.h"
#include "symbols/java/java_symbols.h"

struct placed_sample {
    uint64_t time, period;
    node_id node;
    uint32_t event;
};

static node_id find_node(struct perfdata *perf, const struct spooled_sample *sample,
                         const uint8_t *addresses)
{
    struct perf_tasks *tasks = &perf->tasks;
    const struct perf_address_space *process = perf_space_at(tasks, sample->pid, sample->moment);
    const struct perf_address_space *kernel = perf_space_at(tasks, KERNEL_PID, sample->moment);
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

/* Each CPU writes its own samples, so for a timeline they wait in `sorter`. */
static void place(struct perfdata *perf, const struct spooled_sample *spooled,
                  const uint8_t *addresses, struct external_sort *sorter)
{
    struct recording *recording = latest_recording(perf->profile);
    if (!time_bounds_allows(&perf->times, spooled->time)) {
        perf->losses.impossible_times++;
        return;
    }
    recording->start = MIN_OF(recording->start, spooled->time);
    recording->end = MAX_OF(recording->end, spooled->time);
    if (perf->events.list.items[spooled->event].metric == NO_METRIC)
        return;
    struct placed_sample sample = {spooled->time, spooled->period,
                                   find_node(perf, spooled, addresses), spooled->event};
    if (perf->profile->timeline.is_kept)
        external_sort_add(sorter, &sample);
    else
        add_sample(perf, sample);
}

void perf_add_samples(struct perfdata *perf)
{
    struct profile *profile = perf->profile;
    struct external_sort sorter = {.record_bytes = sizeof(struct placed_sample)};
    struct spooled_sample sample;
    struct input spooled;
    spool_read(&perf->samples, 0, &spooled);
    for (struct span bytes; !profile_failed(profile) &&
                            (bytes = input_take(&spooled, sizeof sample)).size == sizeof sample;) {
        memcpy(&sample, bytes.data, sizeof sample);
        bytes = input_take(&spooled, sample.address_count * sizeof(uint64_t));
        if (error_forward(&profile->failure, &spooled.failure))
            place(perf, &sample, (const uint8_t *)bytes.data, &sorter);
    }
    error_forward(&profile->failure, &spooled.failure);
    input_close(&spooled);
    for (struct placed_sample placed;
         !profile_failed(profile) && external_sort_next(&sorter, &placed);)
        add_sample(perf, placed);
    external_sort_close(&sorter, &profile->failure);
}
