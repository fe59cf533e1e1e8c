/* Applies --focus and --ignore by dropping nodes, and then --hide and --show by remapping frames.
 * Patterns are matched for each function or frame, and not for each of the far more numerous
 * nodes. */
#include "transform/filters.h"

#include "model/remap.h"

bool filters_are_given(const struct filters *filters)
{
    for (unsigned filter = 0; filter < FILTER_COUNT; filter++)
        if (filters->patterns[filter].source)
            return true;
    return false;
}

/* Whether a name passes a filter that keeps and one that rejects. */
static bool passes(const struct filters *filters, const char *name, enum filter keeping,
                   enum filter rejecting)
{
    const struct pattern *patterns = filters->patterns;
    return !pattern_matches(&patterns[rejecting], name) &&
           (!patterns[keeping].source || pattern_matches(&patterns[keeping], name));
}

bool *choose_stacks(const struct profile *profile, const bool *is_chosen)
{
    bool *is_inside = calloc(profile->tree.nodes.count, sizeof *is_inside);
    for (node_id node = 1; is_inside && node < profile->tree.nodes.count; node++)
        is_inside[node] =
            is_inside[node_at(profile, node)->parent] || is_chosen[node_function(profile, node)];
    return is_inside;
}

bool *match_stacks(const struct profile *profile, const struct pattern *pattern)
{
    bool *is_match = calloc(profile->names.functions.count, sizeof *is_match);
    for (function_id id = 1; is_match && id < profile->names.functions.count; id++)
        is_match[id] = pattern_matches(pattern, function_at(profile, id)->name);
    bool *is_inside = is_match ? choose_stacks(profile, is_match) : NULL;
    free(is_match);
    return is_inside;
}

bool filters_find_matches(const struct filters *filters, struct profile *profile,
                          bool has_matched[FILTER_COUNT])
{
    bool *is_tested = calloc(profile->names.functions.count, sizeof *is_tested);
    if (!is_tested)
        return error_no_memory(&profile->failure);
    for (node_id node = 1; node < profile->tree.nodes.count; node++) {
        function_id id = node_function(profile, node);
        if (id == 0 || is_tested[id])
            continue;
        is_tested[id] = true;
        for (unsigned filter = 0; filter < FILTER_COUNT; filter++)
            has_matched[filter] =
                has_matched[filter] ||
                pattern_matches(&filters->patterns[filter], function_at(profile, id)->name);
    }
    free(is_tested);
    return true;
}

static void drop_stacks(const struct pattern *focus, const struct pattern *ignore,
                        struct profile *profile)
{
    bool *is_in_focus = focus->source ? match_stacks(profile, focus) : NULL;
    bool *is_dropped = match_stacks(profile, ignore);
    if (is_dropped && (is_in_focus || !focus->source)) {
        for (node_id node = 1; is_in_focus && node < profile->tree.nodes.count; node++)
            is_dropped[node] |= !is_in_focus[node];
        remap_drop(profile, is_dropped);
    } else {
        error_no_memory(&profile->failure);
    }
    free(is_in_focus);
    free(is_dropped);
}

static void choose_frame(struct profile *profile, frame_id frame, frame_list *out, void *context)
{
    const struct filters *filters = *(const struct filters **)context;
    const char *name = function_at(profile, frame_at(profile, frame)->function)->name;
    if (passes(filters, name, FILTER_SHOW, FILTER_HIDE))
        remap_put(profile, out, frame);
}

static void choose_frames(const struct filters *filters, struct profile *profile)
{
    uint64_t before = profile_total(profile, 0);
    if (!remap_frames(profile, choose_frame, &filters))
        return;
    uint64_t dropped = before - profile_total(profile, 0);
    if (dropped > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT, .code = "no-frame-left", .count = dropped},
                     "The total leaves out %s in stacks of which --hide or --show left no frame.",
                     format_amount(dropped, profile->metrics[0].unit).text);
}

bool filters_apply(const struct filters *filters, struct profile *profile)
{
    const struct pattern *patterns = filters->patterns;
    if (patterns[FILTER_FOCUS].source || patterns[FILTER_IGNORE].source)
        drop_stacks(&patterns[FILTER_FOCUS], &patterns[FILTER_IGNORE], profile);
    if ((patterns[FILTER_HIDE].source || patterns[FILTER_SHOW].source) && !profile_failed(profile))
        choose_frames(filters, profile);
    return !profile_failed(profile);
}

void note_unmatched_pattern(struct profile *profile, const char *option,
                            const struct pattern *pattern)
{
    const struct note note = {
        .kind = NOTE_CAVEAT,
        .code = "pattern-matches-nothing",
        .advice = "Patterns are POSIX extended, and match the function column of the flat report."};
    profile_note(profile, note, "%s '%s' matches no function.", option, pattern->source);
}

void filters_note_unmatched(const struct filters *filters, const bool has_matched[FILTER_COUNT],
                            struct profile *profile)
{
    static const char *const options[FILTER_COUNT] = {"--focus", "--ignore", "--hide", "--show"};
    for (unsigned filter = 0; filter < FILTER_COUNT; filter++)
        if (filters->patterns[filter].source && !has_matched[filter])
            note_unmatched_pattern(profile, options[filter], &filters->patterns[filter]);
}

bool filters_accept(const struct filters *filters, const char *name)
{
    return passes(filters, name, FILTER_FOCUS, FILTER_IGNORE) &&
           passes(filters, name, FILTER_SHOW, FILTER_HIDE);
}

void filters_free(struct filters *filters)
{
    for (unsigned filter = 0; filter < FILTER_COUNT; filter++)
        pattern_free(&filters->patterns[filter]);
}
