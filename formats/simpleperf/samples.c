/* Puts the samples that were set aside into the profile, with the time spent off the CPU. */
#include <inttypes.h>

#include "base/message.h"
#include "formats/simpleperf/report.h"
#include "model/builder.h"
#include "symbols/java/java_symbols.h"
#include "symbols/java/managed_code.h"

#define SWITCH_EVENT "sched:sched_switch"
#define NO_FILE_PATH "unknown"

enum { SAMPLE_TIME = 1, SAMPLE_TID, SAMPLE_FRAME, SAMPLE_COUNT, SAMPLE_EVENT, SAMPLE_FAILURE };
enum { FRAME_ADDRESS = 1, FRAME_FILE, FRAME_SYMBOL, FRAME_EXECUTION };
enum { SWITCH_IS_ON = 1, SWITCH_TIME, SWITCH_TID };
enum { EXECUTION_INTERPRETED = 1, EXECUTION_JIT };

struct sampled_thread {
    uint64_t latest_time;
    /* Where and when it left the CPU. The sample waits to learn for how long. */
    node_id off_node;
    uint64_t off_time;
};

struct sampler {
    struct sample_report *report;
    struct profile *profile;
    size_t main_event;
    size_t event_metrics[LIMIT_METRICS]; /* what each type's counts add to, or NO_METRIC */
    size_t switches_metric, off_cpu_metric;
    struct interner encoded_frames;
    frame_list frames; /* by the number in `encoded_frames`, less one */
    frame_list stack;
    ARRAY(struct sampled_thread) threads;
    uint64_t first_time, last_time;
    uint64_t empty_stacks, broken_stacks;
};

static bool is_clock(struct span event)
{
    return span_starts_with(event, "cpu-clock") || span_starts_with(event, "task-clock");
}

static size_t add_event_metric(struct sampler *sampler, size_t event)
{
    const char *name = sampler->report->event_types.items[event];
    struct metric metric = {*name ? name : "event", "events", ACCURACY_ESTIMATED};
    if (event == sampler->main_event && is_clock(span_of(name)))
        metric = (struct metric){METRIC_CPU, UNIT_NS, ACCURACY_ESTIMATED};
    else if (is_clock(span_of(name)))
        metric.unit = UNIT_NS;
    else if (event != sampler->main_event && strcmp(name, SWITCH_EVENT) == 0)
        return sampler->switches_metric = profile_add_metric(
                   sampler->profile, (struct metric){"switches", "switches", ACCURACY_EXACT});
    return profile_add_metric(sampler->profile, metric);
}

/* Only one type of event counts as `samples`: the types must not be added together. */
static void add_metrics(struct sampler *sampler)
{
    struct profile *profile = sampler->profile;
    const string_list *types = &sampler->report->event_types;
    profile_add_metric(profile, (struct metric){METRIC_SAMPLES, UNIT_SAMPLES, ACCURACY_SAMPLED});
    sampler->main_event = types->count > 1 && strcmp(types->items[0], SWITCH_EVENT) == 0;
    sampler->switches_metric = sampler->off_cpu_metric = NO_METRIC;
    for (size_t event = 0; event < LIMIT_METRICS; event++)
        sampler->event_metrics[event] =
            event < types->count ? add_event_metric(sampler, event) : NO_METRIC;
    if (sampler->switches_metric != NO_METRIC && sampler->report->has_switches)
        sampler->off_cpu_metric =
            profile_add_metric(profile, (struct metric){"off-cpu", UNIT_NS, ACCURACY_EXACT});
    profile->timeline.kind = TIMELINE_SAMPLED;
}

/* Older files do not say how a frame was executed, but its file does. */
static enum tier find_tier(const char *path, uint64_t execution)
{
    if (execution == EXECUTION_JIT)
        return TIER_JIT;
    return execution == EXECUTION_INTERPRETED ? TIER_INTERPRETED : tier_of_module(path);
}

static struct report_file find_file(const struct sample_report *report, uint64_t id)
{
    uint32_t number = map_get(&report->file_numbers, id);
    if (number)
        return report->files.items[number - 1];
    char path[32];
    snprintf(path, sizeof path, "(file %" PRIu64 ")", id);
    return (struct report_file){.module = profile_module(report->profile, path, NULL)};
}

static frame_id decode_frame(const struct sample_report *report, struct span encoded)
{
    struct profile *profile = report->profile;
    struct message fields;
    message_read(&fields, encoded);
    uint64_t symbol = message_number(&fields, FRAME_SYMBOL);
    struct report_file file = find_file(report, message_number(&fields, FRAME_FILE));
    struct span path = span_of(module_at(profile, file.module)->path);
    struct frame frame = {.address = message_number(&fields, FRAME_ADDRESS),
                          .tier = find_tier(path.data, message_number(&fields, FRAME_EXECUTION))};
    struct function function = {.module = file.module};
    if (frame.tier != TIER_UNKNOWN)
        function.kind = FUNCTION_JAVA;
    else if (span_starts_with(path, "[kernel.") || span_ends_with(path, ".ko"))
        function.kind = FUNCTION_KERNEL;
    if (symbol < file.symbol_count)
        function.name = report->symbols.items[file.first_symbol + symbol];
    frame.function = function.name ? profile_function(profile, function)
                                   : profile_unnamed_function(profile, file.module, frame.address,
                                                              function.kind);
    return profile_frame(profile, frame);
}

static void push_frame(struct sampler *sampler, struct span encoded)
{
    uint32_t number = interner_add(&sampler->encoded_frames, encoded);
    bool is_known =
        number != 0 && (number <= sampler->frames.count ||
                        ARRAY_PUSH(&sampler->frames, decode_frame(sampler->report, encoded)));
    profile_check(sampler->profile,
                  is_known && ARRAY_PUSH(&sampler->stack, sampler->frames.items[number - 1]));
}

/* Only a frame in no file, or in JIT code, keeps the address that it had in its process. */
static frame_id ask_jit_maps(const struct sampler *sampler, frame_id id, thread_id thread,
                             uint64_t time)
{
    struct profile *profile = sampler->profile;
    const struct frame *frame = frame_at(profile, id);
    const struct function *function = function_at(profile, frame->function);
    if (!function->is_unnamed ||
        (frame->tier != TIER_JIT &&
         strcmp(module_at(profile, function->module)->path, NO_FILE_PATH) != 0))
        return id;
    struct jit_query query = {
        .pid = thread_at(profile, thread)->pid, .address = frame->address, .monotonic_ns = time};
    query.module = profile_module(profile, JIT_MODULE_PATH, NULL);
    frame_id named = java_jit_frame(sampler->report->java, profile, &query);
    return named ? named : id;
}

static node_id find_node(const struct sampler *sampler, thread_id thread, uint64_t time)
{
    bool has_jit_maps = java_has_jit_maps(sampler->report->java);
    node_id node = thread_at(sampler->profile, thread)->root;
    for (size_t i = sampler->stack.count; i-- > 0;) {
        frame_id frame = sampler->stack.items[i];
        node = tree_child(sampler->profile, node,
                          has_jit_maps ? ask_jit_maps(sampler, frame, thread, time) : frame);
    }
    return node;
}

/* Adds the sample at which a thread left the CPU, given when it came back, or 0 if unknown. */
static void end_absence(struct sampler *sampler, struct sampled_thread *thread, uint64_t time)
{
    if (thread->off_node == 0)
        return;
    uint64_t weights[LIMIT_METRICS] = {0};
    weights[sampler->switches_metric] = 1;
    weights[sampler->off_cpu_metric] = time - MIN_OF(time, thread->off_time);
    builder_add_sample(sampler->profile, thread->off_node, thread->off_time, weights);
    thread->off_node = 0;
}

static void add_sample(struct sampler *sampler, thread_id id, const uint64_t *values)
{
    struct profile *profile = sampler->profile;
    struct sampled_thread *thread = &sampler->threads.items[id];
    /* Samples are nearly in order. One that is late takes the time of the one before. */
    uint64_t time = thread->latest_time = MAX_OF(thread->latest_time, values[SAMPLE_TIME]);
    sampler->first_time = MIN_OF(sampler->first_time, time);
    sampler->last_time = MAX_OF(sampler->last_time, time);
    end_absence(sampler, thread, 0);

    node_id node = find_node(sampler, id, time);
    size_t metric = sampler->event_metrics[values[SAMPLE_EVENT]];
    uint64_t weights[LIMIT_METRICS] = {values[SAMPLE_EVENT] == sampler->main_event};
    if (metric != NO_METRIC)
        weights[metric] = metric == sampler->switches_metric ? 1 : values[SAMPLE_COUNT];
    if (sampler->stack.count == 0) {
        sampler->empty_stacks += weights[0];
        builder_add_loss(profile, id, time, weights[0]);
    } else if (metric == sampler->switches_metric && sampler->off_cpu_metric != NO_METRIC) {
        *thread = (struct sampled_thread){time, node, time};
    } else {
        builder_add_sample(profile, node, time, weights);
    }
}

static bool read_sample(struct sampler *sampler, struct span bytes)
{
    struct cursor in = cursor_over(bytes);
    uint64_t values[SAMPLE_FAILURE + 1] = {0};
    sampler->stack.count = 0;
    for (struct proto_field field; proto_next(&in, &field);) {
        if (field.number == SAMPLE_FRAME)
            push_frame(sampler, field.bytes);
        else if (field.number < COUNT_OF(values))
            values[field.number] = field.number == SAMPLE_FAILURE ? 1 : field.value;
    }
    size_t event_count = MIN_OF(MAX_OF(sampler->report->event_types.count, 1), LIMIT_METRICS);
    if (in.overrun || values[SAMPLE_EVENT] >= event_count || values[SAMPLE_COUNT] > LIMIT_WEIGHT ||
        values[SAMPLE_TIME] > INT64_MAX)
        return false;
    sampler->broken_stacks += values[SAMPLE_FAILURE];
    thread_id id = report_thread(sampler->report, values[SAMPLE_TID]);
    if (profile_check(sampler->profile, ARRAY_EXTEND(&sampler->threads, (size_t)id + 1)))
        add_sample(sampler, id, values);
    return true;
}

static bool read_switch(struct sampler *sampler, struct span bytes)
{
    struct message fields;
    if (!message_read(&fields, bytes) || message_number(&fields, SWITCH_TIME) > INT64_MAX)
        return false;
    thread_id id = map_get(&sampler->report->threads, message_number(&fields, SWITCH_TID));
    if (message_number(&fields, SWITCH_IS_ON) && id < sampler->threads.count)
        end_absence(sampler, &sampler->threads.items[id], message_number(&fields, SWITCH_TIME));
    return true;
}

static void read_timed_records(struct sampler *sampler)
{
    struct input stored;
    struct span record;
    bool is_whole;
    spool_read(&sampler->report->timed, 0, &stored);
    while (!profile_failed(sampler->profile) && report_next_record(&stored, &record, &is_whole)) {
        struct cursor outer = cursor_over(record);
        struct proto_field field = {0};
        proto_next(&outer, &field);
        sampler->report->bad_records += field.number == RECORD_SAMPLE
                                            ? !read_sample(sampler, field.bytes)
                                            : !read_switch(sampler, field.bytes);
    }
    error_forward(&sampler->profile->failure, &stored.failure);
    input_close(&stored);
    for (size_t id = 0; id < sampler->threads.count; id++)
        end_absence(sampler, &sampler->threads.items[id], 0);
}

static void describe(const struct sampler *sampler)
{
    struct profile *profile = sampler->profile;
    struct recording *recording = latest_recording(profile);
    size_t cpu = profile_find_metric(profile, METRIC_CPU);
    uint64_t samples = profile_total(profile, 0);
    if (sampler->first_time <= sampler->last_time) {
        recording->start = sampler->first_time;
        recording->end = sampler->last_time + 1;
    }
    if (cpu != NO_METRIC && samples > 0)
        recording->sample_interval_ns = profile_total(profile, cpu) / samples;
    if (sampler->empty_stacks > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "simpleperf-empty-stacks",
                                   .count = sampler->empty_stacks,
                                   .counts_samples = true},
                     "Samples that have no frames are left out: %s.",
                     spell_count(sampler->empty_stacks).text);
    if (sampler->broken_stacks > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "simpleperf-unwinding-failed",
                                   .count = sampler->broken_stacks},
                     "Stacks that could not be unwound to their root, so that outer callers' "
                     "totals are too low: %s.",
                     spell_count(sampler->broken_stacks).text);
}

void report_add_samples(struct sample_report *report)
{
    struct sampler sampler = {
        .report = report, .profile = report->profile, .first_time = UINT64_MAX};
    add_metrics(&sampler);
    read_timed_records(&sampler);
    describe(&sampler);
    interner_free(&sampler.encoded_frames);
    ARRAY_FREE(&sampler.frames);
    ARRAY_FREE(&sampler.stack);
    ARRAY_FREE(&sampler.threads);
}
