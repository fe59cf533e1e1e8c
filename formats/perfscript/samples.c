/* Puts each sample's stack into the call tree at once, and adds the weights at the end. By then it
 * is known whether most samples have times and periods, and so whether one without is damaged. */
#include "formats/perfscript/samples.h"

#include "formats/perfscript/frames.h"
#include "model/builder.h"

static thread_id find_thread(struct script_samples *samples, const struct script_header *header)
{
    struct profile *profile = samples->profile;
    string_id name = profile_string_id(profile, header->name);
    uint64_t key = header->tid == NO_TASK_ID
                       ? map_pair(name, UINT32_MAX)
                       : map_pair((uint32_t)header->pid, (uint32_t)header->tid);
    thread_id thread = map_get(&samples->threads, key);
    if (thread == 0) {
        thread = profile_add_thread(profile, header->pid, header->tid);
        profile_check(profile, thread != 0 && map_put(&samples->threads, key, thread));
    }
    if (thread != 0)
        thread_at(profile, thread)->name = string_at(profile, name);
    return thread;
}

static uint32_t find_event(struct script_samples *samples, const struct script_header *header)
{
    uint32_t number =
        interner_add(&samples->event_names, header->event.size ? header->event : span_of("events"));
    if (number > samples->events.list.count) {
        struct perf_event event =
            perf_event_named(interner_get(&samples->event_names, number).data);
        event.period = header->period;
        number = ARRAY_PUSH(&samples->events.list, event) ? number : 0;
    }
    return profile_check(samples->profile, number != 0) ? number - 1 : 0;
}

bool script_samples_begin(struct script_samples *samples, const struct script_header *header,
                          struct script_sample *sample)
{
    thread_id thread = find_thread(samples, header);
    *sample = (struct script_sample){.time = header->has_time ? header->time : NO_SAMPLE_TIME,
                                     .period = header->has_period ? header->period : NO_PERIOD,
                                     .node = thread_at(samples->profile, thread)->root,
                                     .event = find_event(samples, header)};
    return !header->has_period || header->period <= LIMIT_WEIGHT;
}

void script_samples_add(struct script_samples *samples, struct script_sample sample,
                        const frame_list *frames)
{
    struct profile *profile = samples->profile;
    if (profile_failed(profile))
        return;
    for (size_t i = frames->count; i-- > 0;)
        sample.node = script_frame_descend(profile, sample.node, frames->items[i], samples->is_raw);
    if (frames->count == 0) {
        const struct function unknown = {.name = "(unknown stack)", .kind = FUNCTION_MARKER};
        sample.node = tree_child(profile, sample.node,
                                 profile_plain_frame(profile, profile_function(profile, unknown)));
    }
    struct perf_event *event = &samples->events.list.items[sample.event];
    event->sample_count++;
    event->period = event->period == sample.period ? event->period : 0;
    samples->period_count += sample.period != NO_PERIOD;
    if (sample.time != NO_SAMPLE_TIME)
        time_bounds_add(&samples->times, sample.time);
    sample.number = samples->count++;
    external_sort_add(&samples->sorter, &sample);
}

/* The text names only threads, and a process is called after its main thread. */
static void name_processes(const struct script_samples *samples)
{
    const struct profile *profile = samples->profile;
    for (thread_id id = 1; id < profile->threads.count; id++) {
        struct thread *thread = thread_at(profile, id);
        thread_id main_thread =
            map_get(&samples->threads, map_pair((uint32_t)thread->pid, (uint32_t)thread->pid));
        if (thread->pid != NO_TASK_ID && main_thread != 0)
            thread->process = thread_at(profile, main_thread)->name;
    }
}

/* Where most samples have a time or a period, one that has none is damaged. */
static uint64_t place_samples(struct script_samples *samples, bool has_times, bool has_periods)
{
    struct profile *profile = samples->profile;
    struct recording *recording = latest_recording(profile);
    uint64_t placed_count = 0, damaged_count = 0;
    struct script_sample sample;
    while (!profile_failed(profile) && external_sort_next(&samples->sorter, &sample)) {
        const struct perf_event *event = &samples->events.list.items[sample.event];
        if ((has_periods && sample.period == NO_PERIOD) ||
            (has_times && (sample.time == NO_SAMPLE_TIME ||
                           !time_bounds_allows(&samples->times, sample.time)))) {
            damaged_count++;
            continue;
        }
        uint64_t weights[LIMIT_METRICS] = {event->is_primary};
        if (event->metric != NO_METRIC && event->metric != 0)
            weights[event->metric] = has_periods ? sample.period : 1;
        if (has_times) {
            recording->start = placed_count++ == 0 ? sample.time : recording->start;
            recording->end = sample.time;
            builder_add_sample(profile, sample.node, sample.time, weights);
        } else {
            builder_add_weights(profile, sample.node, weights);
        }
    }
    return damaged_count;
}

uint64_t script_samples_finish(struct script_samples *samples)
{
    struct profile *profile = samples->profile;
    bool has_times = samples->times.count > samples->count / 2;
    samples->events.lacks_periods = samples->period_count <= samples->count / 2;
    time_bounds_finish(&samples->times);
    perf_add_metrics(&samples->events, profile);
    profile->timeline.kind = has_times ? TIMELINE_SAMPLED : TIMELINE_NONE;
    uint64_t damaged_count = place_samples(samples, has_times, !samples->events.lacks_periods);
    name_processes(samples);
    external_sort_close(&samples->sorter, &profile->failure);
    interner_free(&samples->event_names);
    perf_events_free(&samples->events);
    map_free(&samples->threads);
    return damaged_count;
}
