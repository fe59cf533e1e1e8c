/* Packets that describe processes, threads and tracks, or rename slices. */
#include "formats/perfetto/trace.h"

enum { TREE_PROCESS = 1, TREE_THREAD = 2 };
enum { PROCESS_PID = 1, PROCESS_PARENT = 2, PROCESS_COMMAND = 3, PROCESS_UID = 5 };
enum { THREAD_TID = 1, THREAD_NAME = 2, THREAD_PID = 3 };
enum { DESCRIBED_PID = 1, DESCRIBED_COMMAND = 2, DESCRIBED_PROCESS_NAME = 6 };
enum { DESCRIBED_TID = 2, DESCRIBED_THREAD_NAME = 5 };
enum { DESCRIBED_REFERENCE_US = 6, DESCRIBED_REFERENCE_CPU_US = 7 };
enum { COUNTER_TYPE = 1, COUNTER_UNIT = 4, COUNTER_IS_INCREMENTAL = 5, TYPE_THREAD_TIME = 1 };
enum {
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
    TRACK_IS_APART = 9,
    TRACK_STATIC_NAME = 10,
    TRACK_ATRACE_NAME = 13,
};
enum { TABLE_SLICE_NAMES = 4, SLICE_NAMES_ENTRY = 1, ENTRY_OLD = 1, ENTRY_NEW = 2 };
enum { KERNEL_THREADS_PARENT = 2 };

#define METHOD_TRACK_SUFFIX " (Method Trace)"

static struct span process_name(struct span process, int32_t parent)
{
    struct cursor in = cursor_over(process);
    struct span name = span_of("");
    struct span argument;
    if (next_bytes(&in, PROCESS_COMMAND, &name) && !next_bytes(&in, PROCESS_COMMAND, &argument))
        name = span_first(name, span_find(name, " "));
    /* A kernel worker's name ends with whatever it is working on. */
    if (parent == KERNEL_THREADS_PARENT && span_starts_with(name, "kworker/"))
        name = span_first(name, MIN_OF(span_find(name, "+"), span_find(name, "-")));
    return name;
}

void read_process_tree(struct perfetto_trace *trace, struct span bytes)
{
    struct proto_message fields;
    struct event event = {.time = trace->session.time};
    struct cursor in = cursor_over(bytes);
    for (struct span process; next_bytes(&in, TREE_PROCESS, &process);) {
        message_read(&fields, process);
        int32_t parent = message_id(&fields, PROCESS_PARENT);
        event.pid = message_id(&fields, PROCESS_PID);
        event.name = profile_string_id(trace->profile, process_name(process, parent));
        event.value = (uint32_t)parent;
        installed_packages_add_process(&trace->session.installed_packages, trace->profile,
                                       event.pid, message_number(&fields, PROCESS_UID));
        if (event.name != 0)
            importer_add(&trace->session.importer, EVENT_PROCESS, FROM_PROGRAM, event);
    }
    in = cursor_over(bytes);
    event.value = RANK_PROCESS_LIST;
    for (struct span thread; next_bytes(&in, TREE_THREAD, &thread);) {
        message_read(&fields, thread);
        event.tid = message_id(&fields, THREAD_TID);
        event.pid = message_id(&fields, THREAD_PID);
        event.name = profile_string_id(trace->profile, message_bytes(&fields, THREAD_NAME));
        importer_add(&trace->session.importer, EVENT_THREAD, FROM_PROGRAM, event);
    }
}

void read_process_descriptor(struct perfetto_trace *trace, struct span bytes)
{
    struct proto_message fields;
    message_read(&fields, bytes);
    struct span name = message_bytes(&fields, DESCRIBED_PROCESS_NAME);
    name = name.size > 0 ? name : first_bytes(bytes, DESCRIBED_COMMAND);
    importer_add(&trace->session.importer, EVENT_PROCESS_HINT, FROM_PROGRAM,
                 (struct event){.time = trace->session.time,
                                .pid = message_id(&fields, DESCRIBED_PID),
                                .name = profile_string_id(trace->profile, name)});
}

void read_thread_descriptor(struct perfetto_trace *trace, struct span bytes)
{
    struct sequence *sequence = trace->session.sequence;
    struct proto_message fields;
    message_read(&fields, bytes);
    struct event event = {
        .time = trace->session.time,
        .pid = message_id(&fields, DESCRIBED_PID),
        .tid = message_id(&fields, DESCRIBED_TID),
        .name = profile_string_id(trace->profile, message_bytes(&fields, DESCRIBED_THREAD_NAME)),
        .value = RANK_PROGRAM};
    importer_add(&trace->session.importer, EVENT_THREAD, FROM_PROGRAM, event);
    if (!sequence->is_valid)
        return;
    sequence->has_thread = true;
    sequence->pid = event.pid;
    sequence->tid = event.tid;
    sequence->has_reference_time = message_has(&fields, DESCRIBED_REFERENCE_US);
    sequence->reference_ns = message_number(&fields, DESCRIBED_REFERENCE_US) * NS_PER_US;
    sequence->reference_cpu_ns = message_number(&fields, DESCRIBED_REFERENCE_CPU_US) * NS_PER_US;
}

static struct track describe_track(struct perfetto_trace *trace, const struct proto_message *fields)
{
    struct track track = {.is_described = true,
                          .parent_uuid = message_number(fields, TRACK_PARENT),
                          .is_thread = message_has(fields, TRACK_THREAD),
                          .is_process = message_has(fields, TRACK_PROCESS),
                          .is_apart = message_number(fields, TRACK_IS_APART)};
    struct proto_message owner;
    message_read(&owner, message_bytes(fields, track.is_thread ? TRACK_THREAD : TRACK_PROCESS));
    track.pid = message_id(&owner, DESCRIBED_PID);
    track.tid = message_id(&owner, DESCRIBED_TID);
    struct span name = message_bytes(fields, TRACK_NAME);
    name = name.size > 0 ? name : message_bytes(fields, TRACK_STATIC_NAME);
    name = name.size > 0 ? name : message_bytes(fields, TRACK_ATRACE_NAME);
    track.is_methods = span_ends_with(name, METHOD_TRACK_SUFFIX);
    name.size -= track.is_methods ? strlen(METHOD_TRACK_SUFFIX) : 0;
    track.is_apart |= track.is_methods;
    track.name = profile_string_id(trace->profile, name);
    struct span counter = message_bytes(fields, TRACK_COUNTER);
    if (first_number(counter, COUNTER_TYPE) == TYPE_THREAD_TIME)
        track.cpu_unit_ns = MAX_OF(first_number(counter, COUNTER_UNIT), 1);
    track.is_incremental = first_number(counter, COUNTER_IS_INCREMENTAL);
    return track;
}

void read_track_descriptor(struct perfetto_trace *trace, struct span bytes)
{
    struct proto_message fields;
    message_read(&fields, bytes);
    uint32_t number =
        track_tracker_number(&trace->session.importer.tracks, message_number(&fields, TRACK_UUID));
    if (number == 0)
        return;
    struct track *track = track_at(&trace->session.importer.tracks, number);
    if (!track->is_described) {
        *track = describe_track(trace, &fields);
        importer_add(&trace->session.importer, EVENT_TRACK, FROM_PROGRAM,
                     (struct event){.time = trace->session.time, .tid = (int32_t)number});
    }
    if (message_has(&fields, TRACK_THREAD))
        read_thread_descriptor(trace, message_bytes(&fields, TRACK_THREAD));
    else if (message_has(&fields, TRACK_PROCESS))
        read_process_descriptor(trace, message_bytes(&fields, TRACK_PROCESS));
}

void read_translations(struct perfetto_trace *trace, struct span table)
{
    struct cursor in = cursor_over(first_bytes(table, TABLE_SLICE_NAMES));
    for (struct span entry; next_bytes(&in, SLICE_NAMES_ENTRY, &entry);)
        slice_names_translate(&trace->session.importer.names, first_bytes(entry, ENTRY_OLD),
                              first_bytes(entry, ENTRY_NEW));
}
