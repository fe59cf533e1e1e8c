/* Matches the sending and receiving of binder transactions by id, in a table of fixed size. A call
 * is reference-counted, and becomes an interval once both its client and its server have ended. */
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
    unsigned ref_count; /* the client's slice, and the transaction or else the server's slice */
    bool is_incomplete; /* the end of one of its slices is unknown */
    /* The rest is for a call under the lock. A side is twice the call's number, plus 1 for the
     * server. */
    uint32_t outer_sides[2]; /* what was open before on the client's stack, and on the server's */
    uint64_t received;
    size_t gaps_seen;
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

/* Generated stubs wrap a call in a slice such as "AIDL::java::IWindowSession::relayout::server".
 * Its last word tells the side, and a client's slice inside a reply is that of a further call. */
static bool names_method(const struct binder_tracker *tracker, const struct slice *slice,
                         bool is_server)
{
    struct span name = span_of(string_at(tracker->threads->profile, slice->name));
    return (span_starts_with(name, "AIDL::") || span_starts_with(name, "HIDL::")) &&
           (span_ends_with(name, is_server ? "::server" : "::client") ||
            span_ends_with(name, is_server ? "Server" : "Client"));
}

/* Returns the number of the call, or 0 if calls are not wanted. */
static uint32_t open_call(struct binder_tracker *tracker, uint32_t stack, const struct event *event)
{
    if (!tracker->intervals)
        return 0;
    const struct slice *caller = slice_tracker_top(tracker->slices, stack, event->time);
    bool is_in_stub = caller && names_method(tracker, caller, false);
    struct binder_call call = {
        .interval = {.kind = INTERVAL_BINDER_CALL,
                     .start = event->time,
                     .thread = slice_stack_at(tracker->slices, stack)->thread,
                     .name = is_in_stub ? caller->name : 0},
        .ref_count = 2,
        .gaps_seen = tracker->slices->gap_starts.count};
    if (tracker->unused_calls.count > 0) {
        uint32_t number = tracker->unused_calls.items[--tracker->unused_calls.count];
        *call_at(tracker, number) = call;
        return number;
    }
    bool ok = profile_check(tracker->threads->profile, ARRAY_PUSH(&tracker->calls, call));
    return ok ? (uint32_t)tracker->calls.count : 0;
}

/* A server that took longer than its client waited shows that some event is missing. */
static void release_call(struct binder_tracker *tracker, uint32_t number)
{
    struct profile *profile = tracker->threads->profile;
    struct binder_call *call = call_at(tracker, number);
    if (--call->ref_count > 0)
        return;
    if (!call->is_incomplete && call->interval.link != 0 &&
        (uint64_t)call->interval.amount <= interval_length(&call->interval))
        interval_store_add(tracker->intervals, &call->interval, &profile->failure);
    profile_check(profile, ARRAY_PUSH(&tracker->unused_calls, number));
}

/* Ends the stack's innermost side, if it is of that kind. NEVER means that its end is missing. */
static void end_side(struct binder_tracker *tracker, uint32_t stack, bool is_server, uint64_t time)
{
    uint32_t side = map_get(&tracker->sides_by_stack, stack);
    if (side == 0 || side % 2 != is_server)
        return;
    struct binder_call *call = call_at(tracker, side / 2);
    map_remove(&tracker->sides_by_stack, stack);
    if (call->outer_sides[is_server] != 0)
        profile_check(tracker->threads->profile,
                      map_put(&tracker->sides_by_stack, stack, call->outer_sides[is_server]));
    call->is_incomplete |= time == NEVER || call->gaps_seen != tracker->slices->gap_starts.count;
    if (is_server)
        call->interval.amount = (int64_t)(time - call->received);
    else
        call->interval.end = time;
    release_call(tracker, side / 2);
}

/* Opens a side of the call, if the event is under the lock. A thread cannot call while it waits, or
 * receive while it serves, so an open side of the same kind has lost its end. */
static bool begin_side(struct binder_tracker *tracker, uint32_t stack, const struct event *event,
                       uint32_t number)
{
    struct profile *profile = tracker->threads->profile;
    const struct slice *top = slice_tracker_top(tracker->slices, stack, event->time);
    if (!top || strcmp(string_at(profile, top->name), BINDER_LOCK_HELD) != 0)
        return false;
    bool is_server = event->kind == EVENT_BINDER_RECEIVED;
    end_side(tracker, stack, is_server, NEVER);
    call_at(tracker, number)->received = event->time;
    call_at(tracker, number)->outer_sides[is_server] = map_get(&tracker->sides_by_stack, stack);
    profile_check(profile, map_put(&tracker->sides_by_stack, stack, 2 * number + is_server));
    return true;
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
    if (!is_received && slot->call != 0)
        release_call(tracker, slot->call);
    if (sent.kind == EVENT_BINDER_CALL) {
        if (!is_received)
            sent.call = open_call(tracker, stack, event);
        else if (sent.call != 0)
            call_at(tracker, sent.call)->interval.link =
                slice_stack_at(tracker->slices, stack)->thread;
        bool is_under_lock = sent.call != 0 && begin_side(tracker, stack, event, sent.call);
        begin_slice(tracker, stack, event, is_received ? NAME_REPLY : NAME_CALL,
                    is_under_lock ? 0 : sent.call);
    } else if (sent.kind == EVENT_BINDER_ONE_WAY) {
        begin_slice(tracker, stack, event, is_received ? NAME_ONE_WAY_RECEIVED : NAME_ONE_WAY, 0);
    } else if (sent.kind == EVENT_BINDER_REPLY) {
        const struct event end = {
            .kind = EVENT_END, .time = event->time, .category = tracker->names[NAME_CATEGORY]};
        slice_tracker_end(tracker->slices, stack, &end, NO_CPU_TIME);
        end_side(tracker, stack, !is_received, event->time);
    }
    *slot = is_received ? (struct binder_transaction){0} : sent;
}

void binder_tracker_end_slice(struct binder_tracker *tracker, const struct slice_stack *stack,
                              uint64_t end)
{
    const struct slice *slice = &ARRAY_LAST(&stack->slices);
    if (stack->slices.count > 1) {
        const struct slice *caller = slice - 1;
        if (caller->binder_call != 0 && caller->name == tracker->names[NAME_REPLY] &&
            names_method(tracker, slice, true))
            call_at(tracker, caller->binder_call)->interval.name = slice->name;
    }
    if (slice->binder_call == 0)
        return;
    struct binder_call *call = call_at(tracker, slice->binder_call);
    call->is_incomplete |= end == NEVER || slice->is_cut;
    if (slice->name == tracker->names[NAME_CALL])
        call->interval.end = end;
    else
        call->interval.amount = (int64_t)(end - slice->start);
    release_call(tracker, slice->binder_call);
}

void binder_tracker_free(struct binder_tracker *tracker)
{
    free(tracker->transactions);
    map_free(&tracker->sides_by_stack);
    ARRAY_FREE(&tracker->calls);
    ARRAY_FREE(&tracker->unused_calls);
}
