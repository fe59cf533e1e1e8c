#include "transform/time_window.h"

#include "model/clip.h"
#include "transform/filters.h"

bool time_window_is_set(const struct time_window *window)
{
    return window->since.source || window->until.source || window->during->source ||
           window->test->source;
}

unsigned time_window_needs(const struct time_window *window, unsigned needs)
{
    if (!time_window_is_set(window))
        return 0;
    unsigned slices = NEED_INTERVALS(INTERVAL_SLICE) | NEED_INTERVALS(INTERVAL_ASYNC_SLICE);
    return NEED_TIMELINE | (window->during->source ? slices : 0) |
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

/* Narrows `kept` to what is also in `other`, which it uses up. */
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
                         strcmp(profile->timeline.unit, UNIT_NS) == 0 ? "ms" : UNIT_CYCLES);
    return quantity_check_unit(bound, profile->timeline.unit, option, error);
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
        !check_bound(&window->until, "--until", profile, error))
        return false;
    return !window->until.source || window->since.amount <= window->until.amount ||
           error_set(error, ERROR_USAGE, "--since %s is after --until %s", window->since.source,
                     window->until.source);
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
    add_bounds(window, profile, &kept);
    time_ranges_normalize(&kept);
    if (window->during->source) {
        add_intervals(profile, INTERVAL_SLICE, window->during, &other);
        add_intervals(profile, INTERVAL_ASYNC_SLICE, window->during, &other);
        if (profile->timeline.kind == TIMELINE_EXACT)
            add_calls(profile, window->during, &other);
        matches->during |= other.count > 0;
        intersect(profile, &kept, &other);
    }
    if (window->test->source) {
        add_intervals(profile, INTERVAL_TEST, window->test, &other);
        matches->test |= other.count > 0;
        intersect(profile, &kept, &other);
    }
    if (!profile_failed(profile))
        profile_clip(profile, &kept);
    ARRAY_FREE(&kept);
    return error_forward(error, &profile->failure);
}
