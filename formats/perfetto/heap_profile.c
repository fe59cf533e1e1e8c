/* Reads heapprofd's packets into the latest totals of each allocation site, and adds those to the
 * call tree at the end. A dump can span several packets, so its stacks are resolved after the
 * last. */
#include "formats/perfetto/heap_profile.h"

#include "formats/perfetto/losses.h"
#include "model/builder.h"

enum {
    PROFILE_STRING = 1,
    PROFILE_FRAME = 2,
    PROFILE_CALLSTACK = 3,
    PROFILE_MAPPING = 4,
    PROFILE_DUMP = 5,
    PROFILE_IS_CONTINUED = 6,
    PROFILE_INDEX = 7,
};
enum {
    DUMP_PID = 1,
    DUMP_SAMPLE = 2,
    DUMP_WAS_REJECTED = 4,
    DUMP_WAS_DISCONNECTED = 6,
    DUMP_OVERRAN = 7,
    DUMP_WAS_CORRUPTED = 8,
    DUMP_HIT_GUARDRAIL = 10,
    DUMP_HEAP_NAME = 11,
    DUMP_ORIGINAL_INTERVAL = 13,
    DUMP_CLIENT_ERROR = 14,
};
enum {
    SAMPLE_CALLSTACK = 1,
    SAMPLE_ALLOCATED = 2,
    SAMPLE_FREED = 3,
    SAMPLE_ALLOCATIONS = 5,
    SAMPLE_PEAK = 8,
    SAMPLE_PEAK_COUNT = 9,
};
enum { LIVE, ALLOCATED, ALLOCATIONS, METRIC_COUNT };

#define JAVA_HEAP "com.android.art"
/* Android 10 profiles only this heap, and does not name it. */
#define DEFAULT_HEAP "libc.malloc"

struct heap {
    int32_t pid;
    const char *name;
    uint64_t time;    /* of its first dump */
    thread_id thread; /* 0 until it is in the profile */
};

/* One call stack in one heap. */
struct allocation_site {
    uint32_t heap;
    uint64_t callstack_id;
    size_t first_frame, frame_count;
    bool is_resolved;
    uint64_t weights[METRIC_COUNT];
};

/* Android 10 defines its stacks in the packet itself, with one table for all strings. */
static void define_own_tables(struct perfetto_trace *trace, struct span bytes)
{
    struct sequence *sequence = trace->session.sequence;
    struct cursor in = cursor_over(bytes);
    bool ok = true;
    for (struct proto_field field; ok && proto_next(&in, &field);) {
        if (field.number == PROFILE_STRING)
            ok = sequence_define(sequence, INTERNED_FUNCTION_NAMES, field.bytes) &&
                 sequence_define(sequence, INTERNED_PATH_PARTS, field.bytes) &&
                 sequence_define(sequence, INTERNED_BUILD_IDS, field.bytes);
        else if (field.number == PROFILE_FRAME)
            ok = sequence_define(sequence, INTERNED_FRAMES, field.bytes);
        else if (field.number == PROFILE_CALLSTACK)
            ok = sequence_define(sequence, INTERNED_CALLSTACKS, field.bytes);
        else if (field.number == PROFILE_MAPPING)
            ok = sequence_define(sequence, INTERNED_MAPPINGS, field.bytes);
    }
    profile_check(trace->profile, ok);
}

/* Heaps and sites are numbered from 1. A look-up returns 0 when memory runs out. */
static uint32_t find_heap(struct perfetto_trace *trace, const struct proto_message *dump)
{
    struct heap_profile *heaps = &trace->session.heap_profile;
    struct span name = message_bytes(dump, DUMP_HEAP_NAME);
    const struct heap heap = {
        message_id(dump, DUMP_PID),
        profile_string(trace->profile, name.size ? name : span_of(DEFAULT_HEAP)),
        trace->session.time, 0};
    const uint64_t key[] = {(uint32_t)heap.pid, (uintptr_t)heap.name};
    uint32_t number = interner_add(&heaps->heap_keys, INTERNER_KEY(key));
    if (number > heaps->heaps.count) {
        number = ARRAY_PUSH(&heaps->heaps, heap) ? number : 0;
        importer_add(&trace->session.importer, EVENT_PROCESS_HINT, FROM_PROGRAM,
                     (struct event){.time = heap.time, .pid = heap.pid});
    }
    return profile_check(trace->profile, number != 0) ? number : 0;
}

static uint32_t find_site(struct perfetto_trace *trace, uint32_t heap, uint64_t callstack_id)
{
    struct heap_profile *heaps = &trace->session.heap_profile;
    const uint64_t key[] = {trace->session.sequence->id, heap, callstack_id};
    const struct allocation_site site = {.heap = heap, .callstack_id = callstack_id};
    uint32_t number = interner_add(&heaps->site_keys, INTERNER_KEY(key));
    bool ok =
        number != 0 && (number <= heaps->sites.count || ARRAY_PUSH(&heaps->sites, site)) &&
        (heaps->sites.items[number - 1].is_resolved || ARRAY_PUSH(&heaps->unresolved, number));
    return profile_check(trace->profile, ok) ? number : 0;
}

static uint64_t amount_in(const struct proto_message *sample, unsigned field)
{
    return MIN_OF(message_number(sample, field), LIMIT_WEIGHT);
}

/* A dump at the peak has only what was live then. The runtime does not report collected objects, so
 * the frees that are written for the Java heap mean nothing. */
static void read_sample(struct perfetto_trace *trace, uint32_t heap, struct span bytes,
                        bool has_peak_counts)
{
    struct heap_profile *heaps = &trace->session.heap_profile;
    struct proto_message sample;
    trace->session.sequence->malformed_count += !message_read_whole(&sample, bytes);
    uint32_t number = find_site(trace, heap, message_number(&sample, SAMPLE_CALLSTACK));
    if (number == 0)
        return;
    uint64_t *weights = heaps->sites.items[number - 1].weights;
    bool is_peak = message_has(&sample, SAMPLE_PEAK);
    bool has_frees = !is_peak && strcmp(heaps->heaps.items[heap - 1].name, JAVA_HEAP) != 0;
    uint64_t freed = has_frees ? amount_in(&sample, SAMPLE_FREED) : 0;
    weights[ALLOCATED] = amount_in(&sample, is_peak ? SAMPLE_PEAK : SAMPLE_ALLOCATED);
    weights[ALLOCATIONS] = amount_in(&sample, is_peak ? SAMPLE_PEAK_COUNT : SAMPLE_ALLOCATIONS);
    if (is_peak && !has_peak_counts) {
        weights[ALLOCATIONS] = 0;
        heaps->lacks_peak_counts = true;
    }
    weights[LIVE] = weights[ALLOCATED] - MIN_OF(freed, weights[ALLOCATED]);
}

static void read_dump(struct perfetto_trace *trace, struct span bytes)
{
    static const unsigned failures[] = {DUMP_WAS_REJECTED,  DUMP_WAS_DISCONNECTED,
                                        DUMP_OVERRAN,       DUMP_WAS_CORRUPTED,
                                        DUMP_HIT_GUARDRAIL, DUMP_CLIENT_ERROR};
    struct proto_message dump;
    trace->session.sequence->malformed_count += !message_read_whole(&dump, bytes);
    bool is_incomplete = false;
    for (size_t i = 0; i < COUNT_OF(failures); i++)
        is_incomplete |= message_number(&dump, failures[i]) != 0;
    trace->session.heap_profile.incomplete_dump_count += is_incomplete;
    uint32_t heap = find_heap(trace, &dump);
    /* The versions of heapprofd that lack this field also count wrongly at the peak. */
    bool has_peak_counts = message_number(&dump, DUMP_ORIGINAL_INTERVAL) > 0;
    struct cursor in = cursor_over(bytes);
    for (struct span sample; heap != 0 && next_bytes(&in, DUMP_SAMPLE, &sample);)
        read_sample(trace, heap, sample, has_peak_counts);
}

static void resolve_stacks(struct perfetto_trace *trace)
{
    struct heap_profile *heaps = &trace->session.heap_profile;
    for (size_t i = 0; i < heaps->unresolved.count; i++) {
        struct allocation_site *site = &heaps->sites.items[heaps->unresolved.items[i] - 1];
        int32_t pid = heaps->heaps.items[site->heap - 1].pid;
        if (site->is_resolved || !interned_stack_frames(trace, pid, site->callstack_id))
            continue;
        site->first_frame = heaps->frames.count;
        for (size_t at = 0; at < trace->frames.count; at++)
            profile_check(trace->profile, ARRAY_PUSH(&heaps->frames, trace->frames.items[at]));
        site->frame_count = heaps->frames.count - site->first_frame;
        site->is_resolved = true;
    }
    heaps->unresolved.count = 0;
}

/* The profiler numbers its packets from 0. */
static void count_missing_packets(struct perfetto_trace *trace, uint32_t index)
{
    struct heap_profile *heaps = &trace->session.heap_profile;
    uint32_t sequence = trace->session.sequence->id;
    uint32_t expected = map_get(&heaps->next_indices, sequence);
    heaps->missing_packet_count += index > expected ? index - expected : 0;
    profile_check(trace->profile, map_put(&heaps->next_indices, sequence, MAX_OF(index + 1, 1)));
}

void read_heap_profile(struct perfetto_trace *trace, struct span bytes)
{
    int source = trace->reading->options->source;
    trace->session.heap_profile.dump_count++;
    if (source != SOURCE_HEAP && (source != SOURCE_DEFAULT || trace->has_samples))
        return;
    struct proto_message fields;
    trace->session.sequence->malformed_count += !message_read_whole(&fields, bytes);
    count_missing_packets(trace, (uint32_t)message_number(&fields, PROFILE_INDEX));
    define_own_tables(trace, bytes);
    struct cursor in = cursor_over(bytes);
    for (struct span dump; next_bytes(&in, PROFILE_DUMP, &dump);)
        read_dump(trace, dump);
    if (!message_number(&fields, PROFILE_IS_CONTINUED))
        resolve_stacks(trace);
}

static thread_id thread_of(struct perfetto_trace *trace, struct heap *heap)
{
    struct thread_tracker *threads = &trace->session.importer.threads;
    uint64_t until;
    if (heap->thread != 0)
        return heap->thread;
    heap->thread = thread_tracker_add_copy(
        threads, thread_tracker_thread_at(threads, heap->pid, heap->pid, heap->time, &until));
    thread_at(trace->profile, heap->thread)->tid = NO_TASK_ID;
    thread_at(trace->profile, heap->thread)->name = heap->name;
    return heap->thread;
}

/* Bytes without a stack stay in the totals, under a frame that says so. */
static void add_site(struct perfetto_trace *trace, const struct allocation_site *site)
{
    struct profile *profile = trace->profile;
    struct heap_profile *heaps = &trace->session.heap_profile;
    node_id node = thread_at(profile, thread_of(trace, &heaps->heaps.items[site->heap - 1]))->root;
    if (site->frame_count > 0) {
        node =
            tree_descend(profile, node, &heaps->frames.items[site->first_frame], site->frame_count);
    } else {
        const struct function unknown = {.name = "(unknown stack)", .kind = FUNCTION_MARKER};
        node = tree_child(profile, node,
                          profile_plain_frame(profile, profile_function(profile, unknown)));
    }
    if (!profile_failed(profile))
        builder_add_weights(profile, node, site->weights);
}

static void add_notes(struct perfetto_trace *trace)
{
    const struct heap_profile *heaps = &trace->session.heap_profile;
    struct note note = {.kind = NOTE_LOSS,
                        .code = "heap-profile-incomplete",
                        .advice = "In heapprofd_config, raise shmem_size_bytes or "
                                  "sampling_interval_bytes, or set block_client: true. For missing "
                                  "packets, make the trace's buffer larger."};
    uint64_t unresolved_count = 0;
    for (size_t i = 0; i < heaps->sites.count; i++)
        unresolved_count += !heaps->sites.items[i].is_resolved;
    if (heaps->incomplete_dump_count + heaps->missing_packet_count + unresolved_count > 0)
        profile_note(trace->profile, note,
                     "The heap profile is incomplete. Dumps of a process that the profiler had "
                     "lost or could not follow: %s. Missing packets: %s. Undefined stacks: %s.",
                     format_count(heaps->incomplete_dump_count).text,
                     format_count(heaps->missing_packet_count).text,
                     format_count(unresolved_count).text);
    set_reach_of_losses(trace, CONTENT_ALL);
    if (heaps->lacks_peak_counts)
        profile_note(trace->profile,
                     (struct note){.kind = NOTE_CAVEAT, .code = "heap-peak-has-no-counts"},
                     "This version of heapprofd counts allocations wrongly in a dump at the peak, "
                     "so the metric allocations leaves those out. The bytes are right.");
    note =
        (struct note){.kind = NOTE_CAVEAT,
                      .code = "java-heap-has-no-frees",
                      .advice = "Choose one heap with --thread, as in --thread " DEFAULT_HEAP "."};
    for (size_t i = 0; i < heaps->heaps.count; i++)
        if (strcmp(heaps->heaps.items[i].name, JAVA_HEAP) == 0 &&
            !profile_find_note(trace->profile, note.code))
            profile_note(trace->profile, note,
                         "The runtime does not tell which Java objects were collected, so in the "
                         "heap " JAVA_HEAP " all that was allocated counts as live.");
}

void add_heap_profile(struct perfetto_trace *trace)
{
    static const struct metric metrics[METRIC_COUNT] = {
        [LIVE] = {"live", "bytes", ACCURACY_ESTIMATED},
        [ALLOCATED] = {"allocated", "bytes", ACCURACY_ESTIMATED},
        [ALLOCATIONS] = {"allocations", "allocations", ACCURACY_SAMPLED},
    };
    const struct heap_profile *heaps = &trace->session.heap_profile;
    for (size_t i = 0; i < METRIC_COUNT; i++)
        profile_add_metric(trace->profile, metrics[i]);
    trace->shows_heap = true;
    for (size_t i = 0; i < heaps->sites.count && !profile_failed(trace->profile); i++)
        add_site(trace, &heaps->sites.items[i]);
    add_notes(trace);
}

void heap_profile_free(struct heap_profile *heap_profile)
{
    interner_free(&heap_profile->heap_keys);
    interner_free(&heap_profile->site_keys);
    ARRAY_FREE(&heap_profile->heaps);
    ARRAY_FREE(&heap_profile->sites);
    ARRAY_FREE(&heap_profile->unresolved);
    ARRAY_FREE(&heap_profile->frames);
    map_free(&heap_profile->next_indices);
}
