/* The kernel's events that make slices: atrace's markers, drivers' markers, binder, work queues
 * and function graphs. */
#include <inttypes.h>

#include "formats/perfetto/ftrace.h"
#include "import/atrace_marker.h"
#include "import/kernel_slices.h"

enum {
    FTRACE_RECLAIM_BEGIN = 46,
    FTRACE_RECLAIM_END = 47,
    FTRACE_BINDER_TRANSACTION = 50,
    FTRACE_BINDER_RECEIVED = 51,
    FTRACE_BINDER_LOCK = 53,
    FTRACE_BINDER_LOCKED = 54,
    FTRACE_BINDER_UNLOCK = 55,
    FTRACE_WORK_END = 57,
    FTRACE_WORK_START = 58,
    FTRACE_ZERO = 331,
    FTRACE_FENCE_WAIT_START = 417,
    FTRACE_FENCE_WAIT_END = 418,
    FTRACE_FUNCTION_ENTRY = 437,
    FTRACE_FUNCTION_EXIT = 438,
    FTRACE_BINDER_RETURN = 486,
};
enum { PRINT_TEXT = 2, WORK_FUNCTION = 2, RETURN_CODE = 1, ENTRY_FUNCTION = 2, EXIT_FUNCTION = 3 };
enum { BINDER_ID = 1, BINDER_SERVER = 3, BINDER_IS_REPLY = 5, BINDER_FLAGS = 7 };
enum { ZERO_BEGINS = 1, ZERO_ENDS = 2 };

/* A driver's event that acts like atrace, and the numbers of its fields. */
static const struct marker {
    uint16_t event;
    uint8_t letter, pid, name, begins;
} markers[] = {
    {FTRACE_ZERO, 1, 3, 2, 0},       {333, 3, 1, 2, 5} /* sde */,  {348, 5, 1, 4, 0} /* dpu */,
    {349, 5, 1, 4, 0} /* g2d */,     {350, 3, 2, 1, 0} /* mali */, {467, 2, 3, 4, 0} /* lwis */,
    {484, 4, 1, 2, 0} /* samsung */, {80, 0, 1, 2, 3} /* mdss */,
};

static void add_tracepoint(const struct bundle *bundle, enum tracepoint tracepoint)
{
    import_tracepoint(bundle->importer, bundle->source, bundle->event, tracepoint);
}

static void read_marker(const struct bundle *bundle, const struct marker *marker, struct span bytes)
{
    struct proto_message fields;
    message_read(&fields, bytes);
    uint64_t letter = message_number(&fields, marker->letter);
    if (marker->event == FTRACE_ZERO && (letter & (ZERO_BEGINS | ZERO_ENDS)))
        letter = letter & ZERO_BEGINS ? 'B' : 'E';
    else if (letter == 0 && marker->begins != 0)
        letter = message_number(&fields, marker->begins) ? 'B' : 'E';
    struct event event = bundle->event;
    event.pid = MAX_OF(message_id(&fields, marker->pid), 0);
    if (letter == 'B')
        importer_begin_slice(bundle->importer, bundle->source, event,
                             message_bytes(&fields, marker->name));
    else if (letter == 'E')
        importer_add(bundle->importer, EVENT_END, bundle->source, event);
}

static void read_binder(const struct bundle *bundle, uint32_t kind, struct span bytes)
{
    struct proto_message fields;
    message_read(&fields, bytes);
    struct event event = bundle->event;
    const struct binder_fields binder = {
        (uint32_t)message_number(&fields, BINDER_ID), message_id(&fields, BINDER_SERVER),
        message_number(&fields, BINDER_IS_REPLY) == 1, message_number(&fields, BINDER_FLAGS)};
    event.value = binder.id;
    if (kind == FTRACE_BINDER_RECEIVED)
        importer_add(bundle->importer, EVENT_BINDER_RECEIVED, bundle->source, event);
    else
        import_binder_transaction(bundle->importer, bundle->source, event, binder);
}

struct span kernel_function_name(const struct bundle *bundle, uint64_t id_or_address)
{
    struct perfetto_trace *trace = bundle->trace;
    struct span name;
    text_clear(&trace->scratch);
    if (sequence_string(trace->session.sequence, INTERNED_KERNEL_SYMBOLS, id_or_address, &name))
        text_append(&trace->scratch, name);
    else
        text_printf(&trace->scratch, "%#" PRIx64, id_or_address);
    return text_span(&trace->scratch);
}

/* The kernel's function graph tracer reports every entry and exit. An exit names its function, so
 * that one whose entry was not recorded ends nothing else. */
static void read_function_graph(const struct bundle *bundle, enum event_kind kind,
                                uint64_t function)
{
    struct event event = bundle->event;
    event.name = profile_string_id(bundle->trace->profile, kernel_function_name(bundle, function));
    importer_add(bundle->importer, kind, bundle->source, event);
}

/* The kernel's text ends at its first zero, so text that holds a run of them is damaged. */
static void read_print(struct bundle *bundle, struct span text)
{
    const char *zero = memchr(text.data, 0, text.size);
    if (UNLIKELY(zero && zero + 1 < text.data + text.size && zero[1] == 0)) {
        bundle->is_damaged = true;
        bundle_end_gap(bundle, bundle->event.time);
    } else {
        import_atrace_marker(bundle->importer, bundle->source, bundle->event, text);
    }
}

void read_slice_event(struct bundle *bundle, uint32_t kind, struct span bytes)
{
    switch (kind) {
    case FTRACE_PRINT:
        read_print(bundle, first_bytes(bytes, PRINT_TEXT));
        break;
    case FTRACE_BINDER_TRANSACTION:
    case FTRACE_BINDER_RECEIVED:
        read_binder(bundle, kind, bytes);
        break;
    case FTRACE_BINDER_RETURN:
        import_binder_return(bundle->importer, bundle->source, bundle->event,
                             first_number(bytes, RETURN_CODE));
        break;
    case FTRACE_BINDER_LOCK:
        add_tracepoint(bundle, TRACEPOINT_BINDER_LOCK);
        break;
    case FTRACE_BINDER_LOCKED:
        add_tracepoint(bundle, TRACEPOINT_BINDER_LOCKED);
        break;
    case FTRACE_BINDER_UNLOCK:
        add_tracepoint(bundle, TRACEPOINT_BINDER_UNLOCK);
        break;
    case FTRACE_WORK_START:
        import_work_start(bundle->importer, bundle->source, bundle->event,
                          kernel_function_name(bundle, first_number(bytes, WORK_FUNCTION)));
        break;
    case FTRACE_WORK_END:
        add_tracepoint(bundle, TRACEPOINT_WORK_END);
        break;
    case FTRACE_FUNCTION_ENTRY:
        read_function_graph(bundle, EVENT_BEGIN, first_number(bytes, ENTRY_FUNCTION));
        break;
    case FTRACE_FUNCTION_EXIT:
        read_function_graph(bundle, EVENT_END, first_number(bytes, EXIT_FUNCTION));
        break;
    case FTRACE_RECLAIM_BEGIN:
        add_tracepoint(bundle, TRACEPOINT_RECLAIM_BEGIN);
        break;
    case FTRACE_RECLAIM_END:
        add_tracepoint(bundle, TRACEPOINT_RECLAIM_END);
        break;
    case FTRACE_FENCE_WAIT_START:
        add_tracepoint(bundle, TRACEPOINT_FENCE_WAIT_START);
        break;
    case FTRACE_FENCE_WAIT_END:
        add_tracepoint(bundle, TRACEPOINT_FENCE_WAIT_END);
        break;
    default:
        for (size_t i = 0; i < COUNT_OF(markers); i++)
            if (markers[i].event == kind)
                read_marker(bundle, &markers[i], bytes);
    }
}
