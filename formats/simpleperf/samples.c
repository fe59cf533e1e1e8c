/* Puts the samples that were set aside into the profile, with the time spent off the CPU. */
#include <inttypes.h>

#include "base/proto_message.h"
#include "formats/simpleperf/report.h"
#include "model/builder.h"
#include "symbols/java/java_symbols.h"
#include "symbols/java/managed_code.h"

#define SWITCH_EVENT "sched:sched_switch"
#define NO_FILE_PATH "unknown"

enum { FRAME_ADDRESS = 1, FRAME_FILE, FRAME_SYMBOL, FRAME_EXECUTION };
enum { EXECUTION_INTERPRETED = 1, EXECUTION_JIT };

/* simpleperf writes samples with incomplete stacks late, so they are sorted by thread and time. */
struct placed_sample {
    uint64_t tid, time, count;
    node_id node;
    uint32_t event;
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
    struct external_sort placed; /* of struct placed_sample, unless their order does not matter */
    struct cpu_return next_return;
    bool has_next_return;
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
    struct proto_message fields;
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

/* How long the thread was off the CPU. It is 0 if the thread's next sample, or the end of the
 * recording, comes before any return. Samples must come in order. */
static uint64_t time_off_cpu(struct sampler *sampler, const struct placed_sample *sample,
                             const struct placed_sample *next)
{
    struct cpu_return *back = &sampler->next_return;
    while (sampler->has_next_return &&
           (back->tid != sample->tid ? back->tid < sample->tid : back->time < sample->time))
        sampler->has_next_return = external_sort_next(&sampler->report->returns, back);
    if (!sampler->has_next_return || back->tid != sample->tid ||
        (next && next->tid == sample->tid && next->time < back->time))
        return 0;
    if (time_bounds_allows(&sampler->report->times, back->time))
        return back->time - sample->time;
    sampler->report->bad_records++;
    return 0;
}

/* `next` is the sample that follows in order, or NULL. */
static void add_sample(struct sampler *sampler, const struct placed_sample *sample,
                       const struct placed_sample *next)
{
    struct profile *profile = sampler->profile;
    const struct node *node = node_at(profile, sample->node);
    size_t metric = sampler->event_metrics[sample->event];
    uint64_t weights[LIMIT_METRICS] = {sample->event == sampler->main_event};
    sampler->first_time = MIN_OF(sampler->first_time, sample->time);
    sampler->last_time = MAX_OF(sampler->last_time, sample->time);
    if (metric != NO_METRIC)
        weights[metric] = metric == sampler->switches_metric ? 1 : sample->count;
    if (metric == sampler->switches_metric && sampler->off_cpu_metric != NO_METRIC)
        weights[sampler->off_cpu_metric] = time_off_cpu(sampler, sample, next);
    if (node->depth == 0) {
        sampler->empty_stacks += weights[0];
        builder_add_loss(profile, node->thread, sample->time, weights[0]);
    } else {
        builder_add_sample(profile, sample->node, sample->time, weights);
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
        else if (field.number == 0) /* a stretch of zeros */
            return false;
        else if (field.number < COUNT_OF(values))
            values[field.number] = field.number == SAMPLE_FAILURE ? 1 : field.value;
    }
    size_t event_count = MIN_OF(MAX_OF(sampler->report->event_types.count, 1), LIMIT_METRICS);
    if (in.overrun || values[SAMPLE_EVENT] >= event_count || values[SAMPLE_COUNT] > LIMIT_WEIGHT ||
        values[SAMPLE_TIME] > INT64_MAX ||
        !time_bounds_allows(&sampler->report->times, values[SAMPLE_TIME]))
        return false;
    sampler->broken_stacks += values[SAMPLE_FAILURE];
    thread_id id = report_thread(sampler->report, values[SAMPLE_TID]);
    struct placed_sample sample = {values[SAMPLE_TID], values[SAMPLE_TIME], values[SAMPLE_COUNT],
                                   find_node(sampler, id, values[SAMPLE_TIME]),
                                   (uint32_t)values[SAMPLE_EVENT]};
    if (sampler->profile->timeline.is_kept || sampler->off_cpu_metric != NO_METRIC)
        external_sort_add(&sampler->placed, &sample);
    else
        add_sample(sampler, &sample, NULL);
    return true;
}

static void read_samples(struct sampler *sampler)
{
    struct sample_report *report = sampler->report;
    struct input stored;
    spool_read(&report->samples, 0, &stored);
    for (struct span length; !profile_failed(sampler->profile) &&
                             (length = input_take(&stored, LENGTH_BYTES)).size == LENGTH_BYTES;)
        report->bad_samples +=
            !read_sample(sampler, input_take(&stored, load_le32((const uint8_t *)length.data)));
    report->bad_records += report->bad_samples;
    thread_at(sampler->profile, 0)->lost_samples += report->bad_samples;
    error_forward(&sampler->profile->failure, &stored.failure);
    input_close(&stored);
}

static void add_sorted_samples(struct sampler *sampler)
{
    struct placed_sample next;
    bool has_next = external_sort_next(&sampler->placed, &next);
    sampler->has_next_return = sampler->off_cpu_metric != NO_METRIC &&
                               external_sort_next(&sampler->report->returns, &sampler->next_return);
    while (has_next && !profile_failed(sampler->profile)) {
        struct placed_sample sample = next;
        has_next = external_sort_next(&sampler->placed, &next);
        add_sample(sampler, &sample, has_next ? &next : NULL);
    }
    external_sort_close(&sampler->placed, &sampler->profile->failure);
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
                     format_count(sampler->empty_stacks).text);
    if (sampler->broken_stacks > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "simpleperf-unwinding-failed",
                                   .count = sampler->broken_stacks},
                     "Stacks that could not be unwound to their root, so that outer callers' "
                     "totals are too low: %s.",
                     format_count(sampler->broken_stacks).text);
}

void report_add_samples(struct sample_report *report)
{
    struct sampler sampler = {.report = report,
                              .profile = report->profile,
                              .placed = {.record_bytes = sizeof(struct placed_sample)},
                              .first_time = UINT64_MAX};
    add_metrics(&sampler);
    read_samples(&sampler);
    add_sorted_samples(&sampler);
    describe(&sampler);
    interner_free(&sampler.encoded_frames);
    ARRAY_FREE(&sampler.frames);
    ARRAY_FREE(&sampler.stack);
}
