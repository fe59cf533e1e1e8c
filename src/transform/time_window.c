#include "transform/time_window.h"

#include "model/clip.h"
#include "transform/filters.h"

bool time_window_is_set(const struct time_window *window)
{
    return window->since.source || window->until.source || window->during->source ||
           window->test->source;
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

/* The reader has matched those for --during already. */
static void add_marks(struct profile *profile, enum mark_kind kind, const struct pattern *pattern,
                      time_range_list *out)
{
    for (size_t i = 0; i < profile->marks.count; i++) {
        const struct mark *mark = &profile->marks.items[i];
        if (mark->kind == kind && (kind == MARK_DURING || pattern_matches(pattern, mark->name)))
            add_range(profile, out, mark->start, mark->end);
    }
}

static void add_calls(struct profile *profile, const struct pattern *pattern, time_range_list *out)
{
    bool *is_inside = match_stacks(profile, pattern);
    struct replay replay;
    struct step step;
    replay_open(&replay, profile);
    while (profile_check(profile, is_inside != NULL) && replay_next(&replay, &step)) {
        uint64_t end = step.time + step.weights[profile->timeline.length_metric];
        if (!is_inside[step.node])
            continue;
        if (out->count > 0 && ARRAY_LAST(out).end == step.time)
            ARRAY_LAST(out).end = end;
        else
            add_range(profile, out, step.time, end);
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
        add_marks(profile, MARK_DURING, window->during, &other);
        if (profile->timeline.kind == TIMELINE_EXACT)
            add_calls(profile, window->during, &other);
        matches->during |= other.count > 0;
        intersect(profile, &kept, &other);
    }
    if (window->test->source) {
        add_marks(profile, MARK_TEST, window->test, &other);
        matches->test |= other.count > 0;
        intersect(profile, &kept, &other);
    }
    if (!profile_failed(profile))
        profile_clip(profile, &kept);
    ARRAY_FREE(&kept);
    return error_forward(error, &profile->failure);
}
