/* Collects a session's events, and plays them in time order into the roster and the slices. */
#include "formats/perfetto/slices.h"

enum { KIND_BITS = 8, PLACE_BITS = 42 };
enum { MAX_TRACK_DEPTH = 16 };
/* The kernel numbers transactions in order, so this many can be on their way at once. */
enum { TRANSACTION_SLOTS = 1 << 16 };

struct transaction {
    uint32_t id;
    enum event_kind kind;
};

struct player {
    struct perfetto_trace *trace;
    struct roster *roster;
    struct slices slices;
    struct transaction *transactions;
};

void add_event(struct perfetto_trace *trace, enum event_kind kind, uint32_t source,
               struct event event)
{
    struct trace_session *session = &trace->session;
    event.order = ((uint64_t)source << PLACE_BITS | session->event_count++) << KIND_BITS | kind;
    external_sort_add(&session->events, &event);
}

uint32_t track_number(struct perfetto_trace *trace, uint64_t uuid)
{
    struct trace_session *session = &trace->session;
    uint32_t number = map_get(&session->track_numbers, uuid);
    if (number != 0)
        return number;
    number = (uint32_t)session->tracks.count + 1;
    bool ok =
        ARRAY_EXTEND(&session->tracks, number) && map_put(&session->track_numbers, uuid, number);
    return profile_check(trace->profile, ok) ? number : 0;
}

void name_profile_thread(struct perfetto_trace *trace, thread_id id, uint32_t thread)
{
    const struct roster *roster = &trace->session.roster;
    struct thread *named = thread_at(trace->profile, id);
    const char *name = label_text(&trace->labels, roster->threads.items[thread].name);
    named->name = profile_copy(trace->profile, named->tid == 0 && !*name ? "swapper" : name);
    named->process = profile_copy(
        trace->profile, label_text(&trace->labels, roster_process_of(roster, thread)->name));
}

/* A second track for a thread or a process means that its number has been reused. */
static void resolve_owner(struct player *player, struct track *track)
{
    struct roster *roster = player->roster;
    if (track->is_resolved)
        return;
    track->is_resolved = true;
    if (track->is_thread) {
        track->thread = roster_find_thread(roster, track->tid, track->pid);
        if (!track->is_apart && roster->threads.items[track->thread].has_track) {
            roster_end_thread(roster, track->tid);
            track->thread = roster_find_thread(roster, track->tid, track->pid);
        }
        roster->threads.items[track->thread].has_track |= !track->is_apart;
    } else if (track->is_process) {
        uint32_t process = roster_find_process(roster, track->pid);
        if (roster->processes.items[process].has_track)
            process = roster_start_process(roster, track->pid);
        roster->processes.items[process].has_track = true;
    }
}

static uint32_t thread_lane(struct player *player, uint32_t thread)
{
    uint32_t *lane = &player->roster->threads.items[thread].lane;
    if (*lane == 0)
        *lane = slices_add_lane(&player->slices, (struct lane){.thread = thread});
    return *lane;
}

static uint32_t track_lane(struct player *player, struct track *track)
{
    const struct trace_session *session = &player->trace->session;
    if (track->lane != 0)
        return track->lane;
    struct track *owner = track;
    for (int depth = 0; depth < MAX_TRACK_DEPTH && !owner->is_thread && owner->parent_uuid;
         depth++) {
        uint32_t parent = map_get(&session->track_numbers, owner->parent_uuid);
        owner = parent ? &session->tracks.items[parent - 1] : owner;
    }
    resolve_owner(player, owner);
    struct lane lane = {
        .thread = owner->thread, .name = track->name, .is_methods = track->is_methods};
    if (track->is_thread && !track->is_apart)
        track->lane = thread_lane(player, track->thread);
    else if (lane.thread != 0 || player->trace->reading->options->during.source)
        track->lane = slices_add_lane(&player->slices, lane);
    return track->lane;
}

static uint32_t lane_of(struct player *player, const struct event *event)
{
    if (event->pid == ON_TRACK)
        return track_lane(player, &player->trace->session.tracks.items[event->tid - 1]);
    return thread_lane(player, roster_find_thread(player->roster, event->tid, event->pid));
}

/* A process that has another parent has only been adopted, unless it has another name too. */
static void play_process(struct roster *roster, const struct event *event)
{
    uint32_t number = roster_find_process(roster, event->pid);
    const struct roster_process *known = &roster->processes.items[number];
    int32_t parent = (int32_t)event->value;
    if (known->parent_pid != 0 && known->parent_pid != parent && known->name != event->name)
        number = roster_start_process(roster, event->pid);
    roster->processes.items[number].parent_pid = parent;
    roster->processes.items[number].name = event->name;
}

static void play_task(struct player *player, enum event_kind kind, const struct event *event)
{
    struct roster *roster = player->roster;
    if (kind == EVENT_NEW_PROCESS)
        roster_start_process(roster, event->tid);
    else if (kind == EVENT_NEW_THREAD)
        roster_start_thread(roster, event->tid,
                            roster_find_thread(roster, (int32_t)event->value, 0));
    uint32_t thread = roster_find_thread(roster, event->tid, event->pid);
    roster_name_thread(roster, thread, event->name,
                       kind == EVENT_THREAD ? (enum name_rank)event->value : RANK_FTRACE);
    uint32_t process = roster->threads.items[thread].process;
    if (kind != EVENT_THREAD && process != 0 && roster->processes.items[process].pid == event->tid)
        roster->processes.items[process].name = event->name;
}

static void begin_binder(struct player *player, const struct event *event, const char *name,
                         uint64_t end)
{
    struct perfetto_trace *trace = player->trace;
    int32_t server = (int32_t)(event->value >> 32);
    struct slice slice = {.start = event->time,
                          .end = end,
                          .name = label_of(&trace->labels, span_of(name)),
                          .category = label_of(&trace->labels, span_of(BINDER_CATEGORY))};
    if (server > 0 && (trace->reading->options->needs & NEED_PEERS))
        slice.peer = roster_find_process(player->roster, server);
    slices_begin(&player->slices, lane_of(player, event), slice);
}

static void play_binder(struct player *player, enum event_kind kind, struct event *event)
{
    if (!player->transactions)
        player->transactions = calloc(TRANSACTION_SLOTS, sizeof *player->transactions);
    if (!profile_check(player->trace->profile, player->transactions != NULL))
        return;
    struct transaction *slot = &player->transactions[event->value % TRANSACTION_SLOTS];
    bool is_received = kind == EVENT_BINDER_RECEIVED;
    if (is_received && slot->id != (uint32_t)event->value)
        return;
    kind = is_received ? slot->kind : kind;
    *slot =
        is_received ? (struct transaction){0} : (struct transaction){(uint32_t)event->value, kind};
    if (kind == EVENT_BINDER_CALL) {
        begin_binder(player, event, is_received ? "binder reply" : BINDER_CALL_NAME, NEVER);
    } else if (kind == EVENT_BINDER_ONE_WAY) {
        begin_binder(player, event, is_received ? "binder async rcv" : "binder transaction async",
                     event->time);
    } else if (kind == EVENT_BINDER_REPLY) {
        event->category = label_of(&player->trace->labels, span_of(BINDER_CATEGORY));
        slices_end(&player->slices, lane_of(player, event), event, false);
    }
}

static void play_slice(struct player *player, enum event_kind kind, const struct event *event)
{
    uint32_t lane = lane_of(player, event);
    struct slice slice = {.start = event->time,
                          .end = kind == EVENT_COMPLETE ? event->time + event->value : NEVER,
                          .name = event->name,
                          .category = event->category};
    if (kind == EVENT_END || kind == EVENT_END_TOP)
        slices_end(&player->slices, lane, event, kind == EVENT_END_TOP);
    else if (kind != EVENT_BEGIN_ONCE || !slices_are_open(&player->slices, lane))
        slices_begin(&player->slices, lane, slice);
}

static void play(struct player *player, enum event_kind kind, struct event *event)
{
    struct roster *roster = player->roster;
    roster->now = event->time;
    if (kind >= EVENT_BINDER_CALL) {
        play_binder(player, kind, event);
    } else if (kind >= EVENT_BEGIN) {
        play_slice(player, kind, event);
    } else if (kind == EVENT_TRACK_GAP) {
        slices_cut(&player->slices, lane_of(player, event), 0);
    } else if (kind == EVENT_KERNEL_GAP) {
        profile_check(player->trace->profile, ARRAY_PUSH(&player->slices.gaps, event->value));
    } else if (kind == EVENT_TRACK) {
        resolve_owner(player, &player->trace->session.tracks.items[event->tid - 1]);
    } else if (kind == EVENT_THREAD_END) {
        roster_end_thread(roster, event->tid);
    } else if (kind == EVENT_PROCESS) {
        play_process(roster, event);
    } else if (kind == EVENT_PROCESS_HINT) {
        uint32_t process = roster_find_process(roster, event->pid);
        if (roster->processes.items[process].name == 0)
            roster->processes.items[process].name = event->name;
    } else {
        play_task(player, kind, event);
    }
}

/* Only the kernel's events can be from long before the session. */
static bool is_possible(const struct trace_session *session, enum event_kind kind,
                        const struct event *event, bool is_from_kernel)
{
    uint64_t end = event->time + (kind == EVENT_COMPLETE ? event->value : 0);
    return end <= session->latest && (is_from_kernel || event->time >= session->earliest);
}

void play_events(struct perfetto_trace *trace)
{
    struct trace_session *session = &trace->session;
    struct player player = {trace, &session->roster, {.trace = trace}, NULL};
    /* The kernel's buffers can hold events from before the session. */
    uint64_t tasks_from = session->service.keeps_earlier_ftrace ? 0 : session->service.started;
    uint64_t slices_from = MAX_OF(tasks_from, session->ftrace.complete_from);
    uint64_t impossible_count = 0;
    struct event event;
    while (!profile_failed(trace->profile) && external_sort_next(&session->events, &event)) {
        enum event_kind kind = (enum event_kind)(event.order & ((1U << KIND_BITS) - 1));
        bool is_from_kernel = event.order >> (PLACE_BITS + KIND_BITS) != FROM_PACKET;
        bool is_slice = kind >= EVENT_KERNEL_GAP;
        if (UNLIKELY(is_slice && !is_possible(session, kind, &event, is_from_kernel))) {
            impossible_count++;
            continue;
        }
        if ((!is_from_kernel || event.time >= (is_slice ? slices_from : tasks_from)) &&
            (!is_slice || trace->wants_slices))
            play(&player, kind, &event);
    }
    uint64_t *known_count = &session->losses[LOSS_TIME_IMPOSSIBLE].count;
    *known_count = MAX_OF(*known_count, impossible_count);
    error_forward(&trace->profile->failure, &session->events.failure);
    slices_finish(&player.slices);
    free(player.transactions);
}
