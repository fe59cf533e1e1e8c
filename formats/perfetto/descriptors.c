/* Packets that describe processes, threads and tracks. */
#include "formats/perfetto/trace.h"

enum { TREE_PROCESS = 1, TREE_THREAD = 2 };
enum { PROCESS_PID = 1, PROCESS_PARENT = 2, PROCESS_COMMAND = 3 };
enum { THREAD_TID = 1, THREAD_NAME = 2, THREAD_PID = 3 };
enum { DESCRIBED_PID = 1, DESCRIBED_COMMAND = 2, DESCRIBED_PROCESS_NAME = 6 };
enum { DESCRIBED_TID = 2, DESCRIBED_THREAD_NAME = 5, DESCRIBED_REFERENCE_US = 6 };
enum {
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_IS_APART = 9,
    TRACK_STATIC_NAME = 10,
    TRACK_ATRACE_NAME = 13,
};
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
        event.name = label_of(&trace->labels, process_name(process, parent));
        event.value = (uint32_t)parent;
        if (event.name != 0)
            add_event(trace, EVENT_PROCESS, FROM_PACKET, event);
    }
    in = cursor_over(bytes);
    event.value = RANK_PROCESS_TREE;
    for (struct span thread; next_bytes(&in, TREE_THREAD, &thread);) {
        message_read(&fields, thread);
        event.tid = message_id(&fields, THREAD_TID);
        event.pid = message_id(&fields, THREAD_PID);
        event.name = label_of(&trace->labels, message_bytes(&fields, THREAD_NAME));
        add_event(trace, EVENT_THREAD, FROM_PACKET, event);
    }
}

void read_process_descriptor(struct perfetto_trace *trace, struct span bytes)
{
    struct proto_message fields;
    message_read(&fields, bytes);
    struct span name = message_bytes(&fields, DESCRIBED_PROCESS_NAME);
    name = name.size > 0 ? name : first_bytes(bytes, DESCRIBED_COMMAND);
    add_event(trace, EVENT_PROCESS_HINT, FROM_PACKET,
              (struct event){.time = trace->session.time,
                             .pid = message_id(&fields, DESCRIBED_PID),
                             .name = label_of(&trace->labels, name)});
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
        .name = label_of(&trace->labels, message_bytes(&fields, DESCRIBED_THREAD_NAME)),
        .value = RANK_DESCRIPTOR};
    add_event(trace, EVENT_THREAD, FROM_PACKET, event);
    if (!sequence->is_valid)
        return;
    sequence->has_thread = true;
    sequence->pid = event.pid;
    sequence->tid = event.tid;
    sequence->has_reference_time = message_has(&fields, DESCRIBED_REFERENCE_US);
    sequence->reference_ns = message_number(&fields, DESCRIBED_REFERENCE_US) * NS_PER_US;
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
    track.name = label_of(&trace->labels, name);
    return track;
}

void read_track_descriptor(struct perfetto_trace *trace, struct span bytes)
{
    struct proto_message fields;
    message_read(&fields, bytes);
    uint32_t number = track_number(trace, message_number(&fields, TRACK_UUID));
    if (number == 0)
        return;
    struct track *track = &trace->session.tracks.items[number - 1];
    if (!track->is_described) {
        *track = describe_track(trace, &fields);
        add_event(trace, EVENT_TRACK, FROM_PACKET,
                  (struct event){.time = trace->session.time, .tid = (int32_t)number});
    }
    if (message_has(&fields, TRACK_THREAD))
        read_thread_descriptor(trace, message_bytes(&fields, TRACK_THREAD));
    else if (message_has(&fields, TRACK_PROCESS))
        read_process_descriptor(trace, message_bytes(&fields, TRACK_PROCESS));
}
