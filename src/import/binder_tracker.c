#include "import/binder_tracker.h"

/* The kernel numbers transactions in order, so this many can be on their way at once. */
enum { TRANSACTION_SLOTS = 1 << 16 };

enum { NAME_CATEGORY, NAME_CALL, NAME_REPLY, NAME_ONE_WAY, NAME_ONE_WAY_RECEIVED };

struct binder_transaction {
    uint32_t id;
    uint32_t call;
    enum event_kind kind;
};

struct binder_call {
    struct interval interval;
    uint32_t id;
    unsigned open_slice_count;
    bool is_spoiled; /* the end of one of its slices is unknown */
};

static bool begin_tracking(struct binder_tracker *tracker)
{
    static const char *const names[BINDER_NAME_COUNT] = {BINDER_CATEGORY, BINDER_CALL_NAME,
                                                         "binder reply", "binder transaction async",
                                                         "binder async rcv"};
    struct profile *profile = tracker->threads->profile;
    for (size_t i = 0; i < BINDER_NAME_COUNT; i++)
        tracker->names[i] = profile_string_id(profile, span_of(names[i]));
    tracker->transactions = calloc(TRANSACTION_SLOTS, sizeof *tracker->transactions);
    return profile_check(profile, tracker->transactions != NULL);
}

static struct binder_call *call_at(const struct binder_tracker *tracker, uint32_t number)
{
    return &tracker->calls.items[number - 1];
}

/* Generated stubs wrap a call in a slice such as "AIDL::java::IWindowSession::relayout::server". */
static bool names_method(const struct binder_tracker *tracker, const struct slice *slice)
{
    struct span name = span_of(string_at(tracker->threads->profile, slice->name));
    return span_starts_with(name, "AIDL::") || span_starts_with(name, "HIDL::");
}

/* Returns the number of the call, or 0 if calls are not wanted. */
static uint32_t open_call(struct binder_tracker *tracker, uint32_t stack, const struct event *event)
{
    if (!tracker->intervals)
        return 0;
    const struct slice *caller = slice_tracker_top(tracker->slices, stack, event->time);
    bool is_in_stub =
        caller && names_method(tracker, caller) &&
        span_ends_with(span_of(string_at(tracker->threads->profile, caller->name)), "::client");
    struct binder_call call = {
        .interval = {.kind = INTERVAL_BINDER_CALL,
                     .start = event->time,
                     .thread = slice_stack_at(tracker->slices, stack)->thread,
                     .name = is_in_stub ? caller->name : 0},
        .id = (uint32_t)event->value,
        .open_slice_count = 1};
    if (tracker->unused_calls.count > 0) {
        uint32_t number = tracker->unused_calls.items[--tracker->unused_calls.count];
        *call_at(tracker, number) = call;
        return number;
    }
    bool ok = profile_check(tracker->threads->profile, ARRAY_PUSH(&tracker->calls, call));
    return ok ? (uint32_t)tracker->calls.count : 0;
}

/* Returns the number of the call that the server has received, or 0 if its client has gone on. */
static uint32_t serve_call(struct binder_tracker *tracker, uint32_t stack,
                           struct binder_transaction sent)
{
    struct binder_call *call = sent.call ? call_at(tracker, sent.call) : NULL;
    if (!call || call->id != sent.id || call->open_slice_count == 0)
        return 0;
    call->interval.link = slice_stack_at(tracker->slices, stack)->thread;
    call->open_slice_count++;
    return sent.call;
}

static void begin_slice(struct binder_tracker *tracker, uint32_t stack, const struct event *event,
                        size_t name, uint32_t call)
{
    int32_t server_pid = (int32_t)(event->value >> 32);
    struct slice slice = {.start = event->time,
                          .end = name >= NAME_ONE_WAY ? event->time : NEVER,
                          .name = tracker->names[name],
                          .category = tracker->names[NAME_CATEGORY],
                          .binder_call = call,
                          .cpu_ns = NO_CPU_TIME};
    if (server_pid > 0 && tracker->keeps_peers)
        slice.peer = thread_tracker_find_process(tracker->threads, server_pid);
    slice_tracker_begin(tracker->slices, stack, &slice);
}

void binder_tracker_take(struct binder_tracker *tracker, uint32_t stack, const struct event *event)
{
    if (!tracker->transactions && !begin_tracking(tracker))
        return;
    uint32_t id = (uint32_t)event->value;
    struct binder_transaction *slot = &tracker->transactions[id % TRANSACTION_SLOTS];
    bool is_received = event->kind == EVENT_BINDER_RECEIVED;
    if (is_received && slot->id != id)
        return;
    struct binder_transaction sent =
        is_received ? *slot : (struct binder_transaction){.id = id, .kind = event->kind};
    if (sent.kind == EVENT_BINDER_CALL) {
        sent.call =
            is_received ? serve_call(tracker, stack, sent) : open_call(tracker, stack, event);
        begin_slice(tracker, stack, event, is_received ? NAME_REPLY : NAME_CALL, sent.call);
    } else if (sent.kind == EVENT_BINDER_ONE_WAY) {
        begin_slice(tracker, stack, event, is_received ? NAME_ONE_WAY_RECEIVED : NAME_ONE_WAY, 0);
    } else if (sent.kind == EVENT_BINDER_REPLY) {
        const struct event end = {
            .kind = EVENT_END, .time = event->time, .category = tracker->names[NAME_CATEGORY]};
        slice_tracker_end(tracker->slices, stack, &end, NO_CPU_TIME);
    }
    *slot = is_received ? (struct binder_transaction){0} : sent;
}

/* A server that took longer than its client waited shows that some event is missing. */
static void close_call(struct binder_tracker *tracker, uint32_t number)
{
    struct profile *profile = tracker->threads->profile;
    const struct binder_call *call = call_at(tracker, number);
    if (!call->is_spoiled && call->interval.link != 0 &&
        (uint64_t)call->interval.amount <= interval_length(&call->interval))
        interval_store_add(tracker->intervals, &call->interval, &profile->failure);
    profile_check(profile, ARRAY_PUSH(&tracker->unused_calls, number));
}

void binder_tracker_end_slice(struct binder_tracker *tracker, const struct slice_stack *stack,
                              uint64_t end)
{
    const struct slice *slice = &ARRAY_LAST(&stack->slices);
    const struct slice *caller = stack->slices.count > 1 ? slice - 1 : NULL;
    if (caller && caller->binder_call != 0 && caller->name == tracker->names[NAME_REPLY] &&
        names_method(tracker, slice))
        call_at(tracker, caller->binder_call)->interval.name = slice->name;
    if (slice->binder_call == 0)
        return;
    struct binder_call *call = call_at(tracker, slice->binder_call);
    call->is_spoiled |= end == NEVER || slice->is_cut;
    if (slice->name == tracker->names[NAME_CALL])
        call->interval.end = end;
    else
        call->interval.amount = (int64_t)(end - slice->start);
    if (--call->open_slice_count == 0)
        close_call(tracker, slice->binder_call);
}

void binder_tracker_free(struct binder_tracker *tracker)
{
    free(tracker->transactions);
    ARRAY_FREE(&tracker->calls);
    ARRAY_FREE(&tracker->unused_calls);
}
