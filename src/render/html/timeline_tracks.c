/* Turns losses, startups, frames and thread states into labelled, coloured bars. Where a kind of
 * interval has too many, the shortest are left out, and the page says so. */
#include "render/html/timeline_tracks.h"

#include "android/summary.h"
#include "render/html/track_writer.h"

enum {
    LOSS_CELLS = 4096,
    MOST_STATES = 100000,
    /* Threads without stacks have their own limit, so that they take no detail from the others. */
    MOST_BARE_STATES = 50000,
    MOST_FRAMES = 30000,
    MOST_STARTUPS = 1000,
    LENGTH_CLASSES = 65, /* by the number of bits in a length */
};

enum {
    STARTUP_FILL = 0xC9A8F0,
    PLAIN_FRAME_FILL = 0xB4BBC4,
    SMOOTH_FRAME_FILL = 0x8FD6A8,
    JANK_OF_OTHERS_FILL = 0xF7D36B
};

static const struct {
    const char *name;
    colour fill;
} state_looks[STATE_COUNT] = {
    [STATE_RUNNING] = {"Running", 0x3FB56B},
    [STATE_RUNNABLE] = {"Runnable", 0x5B9CF2},
    [STATE_PREEMPTED] = {"Runnable", 0x5B9CF2},
    [STATE_SLEEPING] = {"Sleeping", 0xC4C9D0},
    [STATE_UNINTERRUPTIBLE] = {"Uninterruptible", 0xE0844F},
    [STATE_IO] = {"I/O", 0xF5C13D},
    [STATE_OTHER] = {"Other", 0xB9A5D6},
};

/* The state for choosing which intervals become bars. `omissions` tells the reader which were left
 * out. */
struct choice {
    struct track_writer writer;
    const enum lane *lanes;
    struct text omissions;
};

/* False if the interval gets no bar. Its times and its thread are already in `bar`. */
typedef bool bar_maker(const struct choice *choice, const struct interval *interval,
                       struct bar *bar);

struct interval_track {
    enum interval_kind kind;
    bar_maker *make_bar;
    size_t most_bars;
    const char *noun;
};

/* Samples can be lost by the million, so those that lie close together make one bar. */
static bool add_lost_samples(struct track_writer *writer, bool *has_any, struct error *error)
{
    const struct profile *profile = writer->profile;
    uint64_t origin = profile_start(profile);
    uint64_t cell_length = (MAX_OF(profile_end(profile), origin) - origin) / LOSS_CELLS + 1;
    struct bar *cells = calloc(LOSS_CELLS, sizeof *cells);
    if (!cells)
        return error_no_memory(error);
    struct input losses;
    spool_read(&profile->timeline.losses, 0, &losses);
    for (struct loss loss; timeline_next_loss(&losses, &loss); *has_any = true) {
        uint64_t index = (MAX_OF(loss.time, origin) - origin) / cell_length;
        struct bar *cell = &cells[MIN_OF(index, (uint64_t)LOSS_CELLS - 1)];
        *cell = (struct bar){.kind = TRACK_LOSSES,
                             .start = cell->label ? MIN_OF(cell->start, loss.time) : loss.time,
                             .end = MAX_OF(cell->end, loss.time),
                             .label = "Samples lost:",
                             .fill = COLOUR_BAD,
                             .number = cell->number + loss.count};
    }
    for (size_t i = 0; i < LOSS_CELLS; i++)
        if (cells[i].number > 0)
            track_writer_add(writer, &cells[i]);
    free(cells);
    bool ok = error_forward(error, &losses.failure);
    input_close(&losses);
    return ok;
}

static bool add_losses(struct track_writer *writer, struct error *error)
{
    bool has_lost_samples = false;
    if (!add_lost_samples(writer, &has_lost_samples, error))
        return false;
    for (size_t i = 0; i < MIN_OF(writer->profile->notes.count, (size_t)LOSS_CELLS); i++) {
        const struct note *note = &writer->profile->notes.items[i];
        /* A note has only the times of its first and its last loss. */
        const char *label = note->count > 1 && note->end > note->start ? "Lost in places" : "Lost";
        if (note->kind == NOTE_LOSS && note->has_time &&
            !(note->counts_samples && has_lost_samples))
            track_writer_add(writer, &(struct bar){TRACK_LOSSES, 0, note->start, note->end, label,
                                                   note->code, COLOUR_BAD, 0});
    }
    return true;
}

static const char *state_name(const struct profile *profile, enum thread_state state)
{
    bool may_be_runnable = state == STATE_SLEEPING && !profile_scheduling(profile).has_wakeups;
    return may_be_runnable ? "Sleeping or runnable" : state_looks[state].name;
}

static bool describe_state(const struct profile *profile, const struct interval *interval,
                           struct bar *bar)
{
    if (interval->state >= STATE_COUNT)
        return false;
    bar->kind = TRACK_STATES;
    bar->label = state_name(profile, (enum thread_state)interval->state);
    bar->detail = string_at(profile, interval->detail);
    bar->fill = state_looks[interval->state].fill;
    return true;
}

static bool make_state_bar(const struct choice *choice, const struct interval *interval,
                           struct bar *bar)
{
    return choice->lanes[interval->thread] == LANE_WITH_STACKS &&
           describe_state(choice->writer.profile, interval, bar);
}

static bool make_bare_state_bar(const struct choice *choice, const struct interval *interval,
                                struct bar *bar)
{
    return choice->lanes[interval->thread] == LANE_WITHOUT_STACKS &&
           describe_state(choice->writer.profile, interval, bar);
}

static bool make_startup_bar(const struct choice *choice, const struct interval *interval,
                             struct bar *bar)
{
    bar->kind = TRACK_STARTUPS;
    bar->thread = 0;
    bar->label = interval_is_finished(interval) ? "Startup" : "Unfinished startup";
    bar->detail = string_at(choice->writer.profile, interval->name);
    bar->fill = STARTUP_FILL;
    return true;
}

/* Without the frame timeline, nothing says whether a frame was janky. */
static bool make_plain_frame_bar(const struct choice *choice, const struct interval *interval,
                                 struct bar *bar)
{
    bar->kind = TRACK_FRAMES;
    bar->label = "Frame";
    bar->fill = PLAIN_FRAME_FILL;
    return interval->thread != 0 &&
           !profile_has_intervals(choice->writer.profile, INTERVAL_ACTUAL_FRAME);
}

static bool make_frame_bar(const struct choice *choice, const struct interval *interval,
                           struct bar *bar)
{
    bar->kind = TRACK_FRAMES;
    bar->label = "Frame";
    bar->fill = SMOOTH_FRAME_FILL;
    if (is_janky(interval)) {
        bool is_own = jank_tag_of(choice->writer.profile, interval) == TAG_SELF;
        unsigned first_cause = (unsigned)__builtin_ctz(interval->jank_types & ~1U);
        bar->label = is_own ? "Janky frame, own fault" : "Janky frame";
        bar->detail = first_cause < JANK_TYPE_COUNT ? jank_type_name(first_cause) : NULL;
        bar->fill = is_own ? COLOUR_BAD : JANK_OF_OTHERS_FILL;
    }
    return interval->thread != 0;
}

static bool next_bar(const struct choice *choice, const struct interval_track *track,
                     struct interval_reader *reader, struct bar *bar)
{
    for (struct interval interval; intervals_next(reader, &interval);) {
        *bar =
            (struct bar){.thread = interval.thread, .start = interval.start, .end = interval.end};
        if (track->make_bar(choice, &interval, bar))
            return true;
    }
    return false;
}

/* The least length, a power of two or 0, that leaves the track no more bars than its limit. */
static bool find_least_length(const struct choice *choice, const struct interval_track *track,
                              uint64_t *least, struct error *error)
{
    size_t counts[LENGTH_CLASSES] = {0};
    size_t left = 0;
    struct interval_reader reader;
    intervals_open(&reader, &choice->writer.profile->intervals, track->kind);
    for (struct bar bar; next_bar(choice, track, &reader, &bar); left++)
        counts[bar.end > bar.start ? 64 - __builtin_clzll(bar.end - bar.start) : 0]++;
    *least = 0;
    for (size_t bits = 0; left > track->most_bars && bits + 1 < LENGTH_CLASSES; bits++) {
        left -= counts[bits];
        *least = UINT64_C(1) << bits;
    }
    return intervals_close(&reader, error);
}

static bool add_intervals(struct choice *choice, const struct interval_track *track,
                          struct error *error)
{
    const struct profile *profile = choice->writer.profile;
    uint64_t least;
    if (!find_least_length(choice, track, &least, error))
        return false;
    if (least > 0)
        text_printf(&choice->omissions, "Left out: %s shorter than %s. ", track->noun,
                    format_amount(least, profile->timeline.unit).text);
    struct interval_reader reader;
    intervals_open(&reader, &profile->intervals, track->kind);
    for (struct bar bar; next_bar(choice, track, &reader, &bar);)
        if (bar.end - bar.start >= least)
            track_writer_add(&choice->writer, &bar);
    return intervals_close(&reader, error);
}

static void add_legend(struct script_data *json, const struct profile *profile)
{
    script_data_open(json, "\"legend\":[");
    for (enum thread_state state = 0; state < STATE_OTHER; state++) {
        if (state == STATE_PREEMPTED || !profile_has_intervals(profile, INTERVAL_STATE))
            continue;
        script_data_open(json, "{\"name\":");
        script_data_add_text(json, state_name(profile, state));
        text_printf(&json->text, ",\"colour\":%u}", state_looks[state].fill);
    }
    text_add_char(&json->text, ']');
}

bool timeline_tracks_find_activities(const struct profile *profile,
                                     struct thread_activity *activities, struct error *error)
{
    struct interval_reader reader;
    struct interval interval;
    intervals_open(&reader, &profile->intervals, INTERVAL_STATE);
    while (intervals_next(&reader, &interval))
        if (interval.state == STATE_RUNNING)
            activities[interval.thread].running_ns += interval_length(&interval);
    if (!intervals_close(&reader, error))
        return false;
    intervals_open(&reader, &profile->intervals, INTERVAL_ACTUAL_FRAME);
    while (intervals_next(&reader, &interval))
        activities[interval.thread].has_frames = true;
    return intervals_close(&reader, error);
}

bool timeline_tracks_pack(struct script_data *json, const struct profile *profile,
                          const enum lane *lanes, struct error *error)
{
    static const struct interval_track tracks[] = {
        {INTERVAL_STARTUP, make_startup_bar, MOST_STARTUPS, "startups"},
        {INTERVAL_ACTUAL_FRAME, make_frame_bar, MOST_FRAMES, "frames"},
        {INTERVAL_FRAME, make_plain_frame_bar, MOST_FRAMES, "frames"},
        {INTERVAL_STATE, make_state_bar, MOST_STATES, "thread states"},
        {INTERVAL_STATE, make_bare_state_bar, MOST_BARE_STATES, "states of threads without calls"},
    };
    struct choice choice = {.lanes = lanes};
    bool ok = track_writer_open(&choice.writer, profile) ? add_losses(&choice.writer, error)
                                                         : error_no_memory(error);
    for (size_t i = 0; ok && i < COUNT_OF(tracks); i++)
        ok = add_intervals(&choice, &tracks[i], error);
    track_writer_close(&choice.writer, json);
    add_legend(json, profile);
    script_data_open(json, "\"omissions\":");
    script_data_add_text(json, text_string(&choice.omissions));
    json->text.failed |= choice.omissions.failed;
    text_free(&choice.omissions);
    return ok;
}
