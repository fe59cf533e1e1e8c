/* Turns each option that selects time into a list of ranges, intersects the lists, and clips the
 * profile to the result. */
#include "transform/time_window.h"

#include "base/binary_search.h"
#include "model/clip.h"
#include "transform/filters.h"

bool time_window_is_set(const struct time_window *window)
{
    return window->since.source || window->until.source || window->during->source ||
           window->startup.source || window->frame.source || window->test->source;
}

unsigned time_window_needs(const struct time_window *window, unsigned needs)
{
    if (!time_window_is_set(window))
        return 0;
    unsigned slices = NEED_INTERVALS(INTERVAL_SLICE) | NEED_INTERVALS(INTERVAL_ASYNC_SLICE);
    unsigned frames = NEED_INTERVALS(INTERVAL_FRAME) | NEED_INTERVALS(INTERVAL_ACTUAL_FRAME) |
                      NEED_INTERVALS(INTERVAL_EXPECTED_FRAME);
    return NEED_TIMELINE | (window->during->source ? slices : 0) |
           (window->startup.source ? NEED_INTERVALS(INTERVAL_STARTUP) : 0) |
           (window->frame.source ? frames : 0) |
           (window->test->source ? NEED_INTERVALS(INTERVAL_TEST) : 0) |
           (needs & NEED_STATE_TOTALS ? NEED_INTERVALS(INTERVAL_STATE) : 0);
}

static void add_range(struct profile *profile, time_range_list *ranges, uint64_t start,
                      uint64_t end)
{
    profile_check(profile, ARRAY_PUSH(ranges, (struct time_range){start, end}));
}

static void add_bounds(const struct time_window *window, struct profile *profile,
                       time_range_list *out)
{
    for (size_t i = 0; i < profile->recordings.count; i++) {
        const struct recording *recording = &profile->recordings.items[i];
        uint64_t length = recording->end - recording->start + 1;
        add_range(profile, out, recording->start + MIN_OF(window->since.amount, length),
                  recording->start +
                      (window->until.source ? MIN_OF(window->until.amount, length) : length));
    }
}

/* Intervals come in roughly the order of time, so most that touch can be joined at once. */
static void add_or_extend(struct profile *profile, time_range_list *ranges, uint64_t start,
                          uint64_t end)
{
    struct time_range *last = ranges->count > 0 ? &ARRAY_LAST(ranges) : NULL;
    if (last && start <= last->end && end >= last->start)
        *last = (struct time_range){MIN_OF(start, last->start), MAX_OF(end, last->end)};
    else
        add_range(profile, ranges, start, end);
}

/* Adds the intervals of that kind whose name matches. One that never ends takes in the
 * recording's last instant. */
static void add_intervals(struct profile *profile, enum interval_kind kind,
                          const struct pattern *pattern, time_range_list *out)
{
    enum { UNTRIED, MATCHES, DIFFERS };
    uint8_t *outcomes = calloc(profile->names.strings.entries.count + 1, 1);
    struct interval_reader reader;
    struct interval interval;
    intervals_open(&reader, &profile->intervals, kind);
    while (profile_check(profile, outcomes != NULL) && intervals_next(&reader, &interval)) {
        uint8_t *outcome = &outcomes[interval.name];
        if (*outcome == UNTRIED)
            *outcome =
                pattern_matches(pattern, string_at(profile, interval.name)) ? MATCHES : DIFFERS;
        bool is_open = (interval.flags & INTERVAL_IS_UNFINISHED) && kind != INTERVAL_TEST &&
                       interval.end == profile_end(profile);
        if (*outcome == MATCHES)
            add_or_extend(profile, out, interval.start, interval.end + is_open);
    }
    intervals_close(&reader, &profile->failure);
    free(outcomes);
}

static void add_calls(struct profile *profile, const struct pattern *pattern, time_range_list *out)
{
    bool *is_inside = match_stacks(profile, pattern);
    struct replay replay;
    struct step step;
    replay_open(&replay, profile);
    while (profile_check(profile, is_inside != NULL) && replay_next(&replay, &step)) {
        if (is_inside[step.node])
            add_or_extend(profile, out, step.time,
                          step.time + step.weights[profile->timeline.length_metric]);
    }
    replay_close(&replay, &profile->failure);
    free(is_inside);
}

static int compare_starts(const void *left, const void *right)
{
    const struct time_range *a = left;
    const struct time_range *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->end, b->end);
}

/* Adds the startup with that number of each recording. */
static void add_startups(struct profile *profile, uint64_t number, time_range_list *out)
{
    time_range_list startups = {0};
    struct interval_reader reader;
    struct interval interval;
    intervals_open(&reader, &profile->intervals, INTERVAL_STARTUP);
    while (intervals_next(&reader, &interval))
        add_range(profile, &startups, interval.start, interval.end);
    intervals_close(&reader, &profile->failure);
    ARRAY_SORT(&startups, compare_starts);
    size_t recording = 0;
    uint64_t place = 0;
    for (size_t i = 0; i < startups.count; i++) {
        const struct time_range *startup = &startups.items[i];
        size_t own = COUNT_AT_OR_BEFORE(&profile->recordings, start, startup->start);
        place = own == recording ? place + 1 : 1;
        recording = own;
        if (place == number)
            add_range(profile, out, startup->start, startup->end);
    }
    ARRAY_FREE(&startups);
}

/* Clipping keeps every startup that overlaps the window, but only the chosen ones are wanted. */
static void drop_other_startups(struct profile *profile, struct interval interval, void *context)
{
    const struct time_range *chosen = LAST_AT_OR_BEFORE((time_range_list *)context, interval.start);
    if ((interval.kind != INTERVAL_STARTUP && interval.kind != INTERVAL_STARTUP_TIME) ||
        (chosen && chosen->start == interval.start && chosen->end == interval.end))
        profile_add_interval(profile, &interval);
}

static void add_with_token(struct profile *profile, enum interval_kind kind, uint64_t token,
                           time_range_list *out)
{
    struct interval_reader reader;
    struct interval frame;
    intervals_open(&reader, &profile->intervals, kind);
    while (intervals_next(&reader, &frame))
        if (frame.number > 0 && (uint64_t)frame.number == token)
            add_range(profile, out, frame.start, frame.end);
    intervals_close(&reader, &profile->failure);
}

/* A frame that no render thread drew is only in the frame timeline. Either kind counts from when it
 * was due to start, since other work can hold it up. */
static void add_frame(struct profile *profile, uint64_t token, time_range_list *out)
{
    time_range_list expected = {0};
    add_with_token(profile, INTERVAL_FRAME, token, out);
    if (out->count == 0)
        add_with_token(profile, INTERVAL_ACTUAL_FRAME, token, out);
    add_with_token(profile, INTERVAL_EXPECTED_FRAME, token, &expected);
    for (size_t i = 0; i < out->count; i++) {
        size_t recording = COUNT_AT_OR_BEFORE(&profile->recordings, start, out->items[i].start);
        for (size_t j = 0; j < expected.count; j++)
            if (COUNT_AT_OR_BEFORE(&profile->recordings, start, expected.items[j].start) ==
                recording)
                out->items[i].start = MIN_OF(out->items[i].start, expected.items[j].start);
    }
    ARRAY_FREE(&expected);
}

/* Narrows `kept` to what is also in `other`, which it frees. */
static void intersect(struct profile *profile, time_range_list *kept, time_range_list *other)
{
    time_range_list both = {0};
    time_ranges_normalize(other);
    for (size_t i = 0, j = 0; i < kept->count && j < other->count;) {
        struct time_range a = kept->items[i];
        struct time_range b = other->items[j];
        if (MAX_OF(a.start, b.start) < MIN_OF(a.end, b.end))
            add_range(profile, &both, MAX_OF(a.start, b.start), MIN_OF(a.end, b.end));
        i += a.end <= b.end;
        j += b.end <= a.end;
    }
    ARRAY_FREE(other);
    ARRAY_FREE(kept);
    *kept = both;
}

static bool check_bound(const struct quantity *bound, const char *option,
                        const struct profile *profile, struct error *error)
{
    if (bound->source && !*bound->unit && bound->amount > 0)
        return error_set(error, ERROR_USAGE, "%s %s needs a unit, as in %s%s", option,
                         bound->source, bound->source,
                         strcmp(profile->timeline.unit, UNIT_NS) == 0 ? "ms"
                                                                      : profile->timeline.unit);
    return quantity_check_unit(bound, profile->timeline.unit, option, error);
}

static bool check_number(const struct quantity *number, const char *option, struct error *error)
{
    return !number->source || !*number->unit ||
           error_set(error, ERROR_USAGE, "%s takes a plain number, and not '%s'", option,
                     number->source);
}

static bool check(const struct time_window *window, const struct profile *profile,
                  struct error *error)
{
    if (profile->timeline.kind == TIMELINE_NONE)
        return error_set(error, ERROR_USAGE,
                         "%s has no timeline, so it cannot be narrowed by time: it only says how "
                         "much was spent in each stack",
                         latest_recording(profile)->path);
    if (!check_bound(&window->since, "--since", profile, error) ||
        !check_bound(&window->until, "--until", profile, error) ||
        !check_number(&window->startup, "--startup", error) ||
        !check_number(&window->frame, "--frame", error))
        return false;
    return !window->until.source || window->since.amount <= window->until.amount ||
           error_set(error, ERROR_USAGE, "--since %s is after --until %s", window->since.source,
                     window->until.source);
}

/* A lost sample says nothing about later ones, whereas a lost entry changes later stacks. A loss
 * that lasts to the end of the recording has no known end. Only the bounds count here, because the
 * lost part may have held a slice or a test that would have been chosen. */
static void mark_losses_outside(const struct time_window *window, struct profile *profile)
{
    const struct recording *recording = latest_recording(profile);
    for (size_t i = 0; profile->recordings.count == 1 && i < profile->notes.count; i++) {
        struct note *note = &profile->notes.items[i];
        if (note->kind != NOTE_LOSS || !note->has_time || note->start < recording->start)
            continue;
        bool is_later = window->until.source && note->spares_earlier &&
                        note->start - recording->start >= window->until.amount;
        bool is_earlier = profile->timeline.kind == TIMELINE_SAMPLED && note->end >= note->start &&
                          note->end < recording->end &&
                          note->end - recording->start < window->since.amount;
        note->is_elsewhere |= is_later || is_earlier;
    }
}

bool time_window_apply(const struct time_window *window, struct profile *profile,
                       struct window_matches *matches, struct error *error)
{
    if (!time_window_is_set(window))
        return true;
    if (!check(window, profile, error))
        return false;
    time_range_list kept = {0};
    time_range_list other = {0};
    mark_losses_outside(window, profile);
    add_bounds(window, profile, &kept);
    time_ranges_normalize(&kept);
    matches->empty_count += kept.count == 0;
    if (window->during->source) {
        add_intervals(profile, INTERVAL_SLICE, window->during, &other);
        add_intervals(profile, INTERVAL_ASYNC_SLICE, window->during, &other);
        if (profile->timeline.kind == TIMELINE_EXACT)
            add_calls(profile, window->during, &other);
        matches->during |= other.count > 0;
        intersect(profile, &kept, &other);
    }
    if (window->startup.source) {
        add_startups(profile, window->startup.amount, &other);
        matches->startup |= other.count > 0;
        intervals_rewrite(profile, drop_other_startups, &other);
        intersect(profile, &kept, &other);
    }
    if (window->frame.source) {
        add_frame(profile, window->frame.amount, &other);
        matches->frame |= other.count > 0;
        intersect(profile, &kept, &other);
    }
    if (window->test->source) {
        add_intervals(profile, INTERVAL_TEST, window->test, &other);
        matches->test |= other.count > 0;
        intersect(profile, &kept, &other);
    }
    matches->missed_count += kept.count == 0;
    if (!profile_failed(profile))
        profile_clip(profile, &kept);
    ARRAY_FREE(&kept);
    return error_forward(error, &profile->failure);
}
