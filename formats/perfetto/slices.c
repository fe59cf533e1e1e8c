#include "formats/perfetto/slices.h"

/* How far down an end looks for its slice, which keeps the work linear. */
enum { MAX_SEARCH_DEPTH = 512 };
/* How many unfinished slices are resumed for a callee, for the same reason. */
enum { MAX_RESUMED_DEPTH = 64 };

/* No recording lasts for a year. */
#define MAX_SLICE_NS (UINT64_C(1000000000) * 3600 * 24 * 365)

/* An entry into a slice, or an exit from one. */
struct move {
    uint64_t time;
    uint32_t lane, name, peer, is_entry;
};

enum { WALL, CALLS, METRIC_COUNT };

uint32_t slices_add_lane(struct slices *slices, struct lane lane)
{
    bool ok = profile_check(slices->trace->profile, ARRAY_PUSH(&slices->lanes, lane));
    return ok ? (uint32_t)slices->lanes.count : 0;
}

static struct lane *lane_at(const struct slices *slices, uint32_t number)
{
    return &slices->lanes.items[number - 1];
}

static bool may_be_frames(const struct slices *slices, const struct lane *lane)
{
    return lane->thread != 0 && !shows_samples(slices->trace);
}

static void add_move(struct slices *slices, struct move move)
{
    struct perfetto_trace *trace = slices->trace;
    struct lane *lane = lane_at(slices, move.lane);
    lane->last_time = move.time;
    if (!may_be_frames(slices, lane))
        return;
    slices->move_count++;
    trace->session.slice_count += move.is_entry;
    trace->session.method_count += move.is_entry && lane->is_methods;
    spool_append(&slices->moves, &move, sizeof move, &trace->profile->failure);
}

static void add_mark(struct slices *slices, const struct lane *lane, const struct slice *slice,
                     uint64_t end)
{
    struct perfetto_trace *trace = slices->trace;
    bool is_frame = may_be_frames(slices, lane) &&
                    lane->is_methods == (trace->reading->options->source == SOURCE_METHODS);
    if (!is_frame && label_matches_during(&trace->labels, slice->name))
        profile_add_mark(trace->profile,
                         (struct mark){.kind = MARK_DURING,
                                       .start = timeline_time(trace, slice->start),
                                       .end = timeline_time(trace, end) + (end == NEVER),
                                       .is_unfinished = end == NEVER,
                                       .name = label_text(&trace->labels, slice->name)});
}

static void pop_to(struct slices *slices, uint32_t number, size_t depth, uint64_t time)
{
    struct lane *lane = lane_at(slices, number);
    for (; lane->stack.count > depth; lane->stack.count--) {
        add_mark(slices, lane, &ARRAY_LAST(&lane->stack), time);
        add_move(slices, (struct move){.time = time, .lane = number});
    }
}

static uint32_t bound_of(const struct lane *lane)
{
    return lane->stack.count > 0 ? ARRAY_LAST(&lane->stack).bound : 0;
}

/* Pops the slices whose end has come, and with them any that are still open above them. */
static void catch_up(struct slices *slices, uint32_t number, uint64_t time)
{
    const struct lane *lane = lane_at(slices, number);
    for (uint32_t depth; (depth = bound_of(lane)) > 0;) {
        uint64_t end = lane->stack.items[depth - 1].end;
        if (end > time || (end == time && depth < lane->stack.count))
            return;
        if (lane->thread != 0)
            slices->trace->session.losses[LOSS_END_MISSING].count += lane->stack.count - depth;
        pop_to(slices, number, depth - 1, end);
    }
}

void slices_cut(struct slices *slices, uint32_t number, uint64_t time)
{
    if (number == 0)
        return;
    const struct lane *lane = lane_at(slices, number);
    time = MAX_OF(time, lane->last_time);
    catch_up(slices, number, time);
    /* A slice whose length is given needs no end, so it stays, with its callers. */
    pop_to(slices, number, bound_of(lane), time);
}

static void meet_gaps(struct slices *slices, uint32_t number)
{
    struct lane *lane = lane_at(slices, number);
    if (UNLIKELY(lane->gaps_seen < slices->gaps.count)) {
        slices_cut(slices, number, slices->gaps.items[lane->gaps_seen]);
        lane->gaps_seen = slices->gaps.count;
    }
}

void slices_begin(struct slices *slices, uint32_t number, struct slice slice)
{
    if (number == 0)
        return;
    struct profile *profile = slices->trace->profile;
    struct lane *lane = lane_at(slices, number);
    meet_gaps(slices, number);
    catch_up(slices, number, slice.start);
    slice.move = slices->move_count;
    slice.bound = bound_of(lane);
    if (slice.end != NEVER) {
        if (slice.bound > 0)
            slice.end = MIN_OF(slice.end, lane->stack.items[slice.bound - 1].end);
        slice.bound = (uint32_t)lane->stack.count + 1;
    }
    if (lane->stack.count == LIMIT_STACK_FRAMES)
        error_record(&profile->failure, ERROR_INPUT,
                     "slices nest more than %u deep, which is the limit", LIMIT_STACK_FRAMES);
    else if (profile_check(profile, ARRAY_PUSH(&lane->stack, slice)))
        add_move(slices, (struct move){slice.start, number, slice.name, slice.peer, true});
}

void slices_end(struct slices *slices, uint32_t number, const struct event *event, bool is_top_only)
{
    if (number == 0)
        return;
    const struct lane *lane = lane_at(slices, number);
    meet_gaps(slices, number);
    catch_up(slices, number, event->time);
    if (UNLIKELY(event->time - lane->last_time > MAX_SLICE_NS) && lane->stack.count > 0) {
        slices->trace->session.losses[LOSS_TIME_IMPOSSIBLE].count++;
        slices_cut(slices, number, 0);
    }
    size_t reach = MIN_OF(lane->stack.count, is_top_only ? 1U : MAX_SEARCH_DEPTH);
    for (size_t depth = lane->stack.count; reach > 0; reach--) {
        const struct slice *slice = &lane->stack.items[--depth];
        if (slice->end == NEVER && (event->category == 0 || event->category == slice->category) &&
            (event->name == 0 || slice->name == 0 || event->name == slice->name)) {
            pop_to(slices, number, depth, event->time);
            return;
        }
    }
}

bool slices_are_open(const struct slices *slices, uint32_t number)
{
    return number != 0 && lane_at(slices, number)->stack.count > 0;
}

/* Jetpack names a method "package.Class.method: descriptor". */
static frame_id make_frame(struct perfetto_trace *trace, const struct move *move, bool is_method,
                           bool is_unfinished)
{
    struct profile *profile = trace->profile;
    struct span name = span_of(move->name ? label_text(&trace->labels, move->name) : "(no name)");
    size_t colon = span_find(name, ": (");
    struct function function = {.kind = is_method ? FUNCTION_JAVA : FUNCTION_SLICE};
    if (is_method && colon != SPAN_ABSENT) {
        function.signature = name.data + colon + strlen(": ");
        name.size = colon;
    }
    text_clear(&trace->scratch);
    text_append(&trace->scratch, name);
    text_add(&trace->scratch, is_unfinished ? UNFINISHED_SUFFIX : "");
    function.name = text_string(&trace->scratch);
    struct frame frame = {.function = profile_function(profile, function)};
    if (move->peer != 0) {
        const struct roster_process *peer = &trace->session.roster.processes.items[move->peer];
        text_clear(&trace->scratch);
        text_printf(&trace->scratch, "pid %d", peer->pid);
        frame.peer =
            peer->name ? label_text(&trace->labels, peer->name) : text_string(&trace->scratch);
    }
    return profile_frame(profile, frame);
}

static frame_id find_frame(struct slices *slices, struct lane *lane, const struct move *move,
                           uint64_t move_number)
{
    struct perfetto_trace *trace = slices->trace;
    if (lane->unfinished_met < lane->stack.count &&
        lane->stack.items[lane->unfinished_met].move == move_number) {
        lane->unfinished_met++;
        trace->unfinished_slices++;
        return make_frame(trace, move, lane->is_methods, true);
    }
    uint64_t key = map_pair(move->peer, move->name);
    frame_id frame = map_get(&slices->frames, key);
    if (frame == 0 && (frame = make_frame(trace, move, lane->is_methods, false)) != 0)
        profile_check(trace->profile, map_put(&slices->frames, key, frame));
    return frame;
}

static void add_thread(struct perfetto_trace *trace, struct lane *lane)
{
    const struct roster *roster = &trace->session.roster;
    thread_id id = profile_add_thread(trace->profile, roster_process_of(roster, lane->thread)->pid,
                                      roster->threads.items[lane->thread].tid);
    name_profile_thread(trace, id, lane->thread);
    if (lane->name != 0)
        thread_at(trace->profile, id)->name =
            profile_copy(trace->profile, label_text(&trace->labels, lane->name));
    lane->live = stack_begin(trace->profile, id);
}

/* Slices that never end are always the outermost of their stack. */
static bool is_in_unfinished(const struct perfetto_trace *trace, const struct lane *lane)
{
    return lane->unfinished_met > 0 &&
           stack_depth(trace->profile, &lane->live) == lane->unfinished_met;
}

/* A timeline has gaps only where a stack begins anew. So that a callee keeps its place in time, the
 * slices that never end are resumed for it. */
static void resume_unfinished(struct perfetto_trace *trace, struct lane *lane)
{
    if (!is_in_unfinished(trace, lane) || lane->unfinished_met > MAX_RESUMED_DEPTH)
        return;
    struct profile *profile = trace->profile;
    struct live_stack empty = stack_begin(profile, node_at(profile, lane->live.node)->thread);
    empty.has_changed = true;
    stack_finish(profile, &empty, lane->since);
    lane->live.fresh = (uint32_t)lane->unfinished_met;
}

static void spend_until(struct perfetto_trace *trace, struct lane *lane, uint64_t time)
{
    if (is_in_unfinished(trace, lane))
        stack_finish(trace->profile, &lane->live, lane->since);
    else if (time > lane->since)
        stack_spend(trace->profile, &lane->live, lane->since,
                    (const uint64_t[METRIC_COUNT]){[WALL] = time - lane->since});
    lane->since = time;
}

static void build_frames(struct slices *slices, bool of_methods)
{
    struct perfetto_trace *trace = slices->trace;
    struct profile *profile = trace->profile;
    struct input moves;
    struct move move;
    spool_read(&slices->moves, 0, &moves);
    for (uint64_t number = 0; !profile_failed(profile); number++) {
        struct span bytes = input_take(&moves, sizeof move);
        if (bytes.size < sizeof move)
            break;
        memcpy(&move, bytes.data, sizeof move);
        struct lane *lane = lane_at(slices, move.lane);
        if (lane->is_methods != of_methods)
            continue;
        if (lane->live.node == 0)
            add_thread(trace, lane);
        spend_until(trace, lane, timeline_time(trace, move.time));
        if (move.is_entry) {
            resume_unfinished(trace, lane);
            stack_call(profile, &lane->live, find_frame(slices, lane, &move, number));
        } else {
            stack_leave(profile, &lane->live, lane->since);
        }
    }
    error_forward(&profile->failure, &moves.failure);
    input_close(&moves);
}

void add_slice_metrics(struct profile *profile)
{
    profile_add_metric(profile, (struct metric){METRIC_WALL, UNIT_NS, ACCURACY_EXACT});
    profile_add_metric(profile, (struct metric){METRIC_CALLS, METRIC_CALLS, ACCURACY_EXACT});
}

void slices_finish(struct slices *slices)
{
    struct perfetto_trace *trace = slices->trace;
    const struct trace_session *session = &trace->session;
    for (uint32_t number = 1; number <= slices->lanes.count; number++) {
        const struct lane *lane = lane_at(slices, number);
        catch_up(slices, number, NEVER);
        for (size_t depth = 0; depth < lane->stack.count; depth++)
            add_mark(slices, lane, &lane->stack.items[depth], NEVER);
    }
    int source = trace->reading->options->source;
    trace->has_methods |= session->method_count > 0;
    if (session->slice_count > 0) {
        add_slice_metrics(trace->profile);
        build_frames(slices,
                     source == SOURCE_METHODS || (source == SOURCE_DEFAULT &&
                                                  session->method_count == session->slice_count));
    }
    for (size_t i = 0; i < slices->lanes.count; i++) {
        struct lane *lane = &slices->lanes.items[i];
        if (lane->live.node != 0 && !profile_failed(trace->profile)) {
            spend_until(trace, lane, timeline_time(trace, NEVER));
            stack_finish(trace->profile, &lane->live, lane->since);
        }
        ARRAY_FREE(&lane->stack);
    }
    ARRAY_FREE(&slices->lanes);
    ARRAY_FREE(&slices->gaps);
    spool_free(&slices->moves);
    map_free(&slices->frames);
}
