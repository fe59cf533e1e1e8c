#include "analysis/filters.h"

#include "model/remap.h"

#define BIT(filter) (1U << (filter))
enum { IS_TESTED = BIT(FILTER_COUNT) };

static unsigned given_filters(const struct filters *filters)
{
    unsigned given = 0;
    for (unsigned filter = 0; filter < FILTER_COUNT; filter++)
        given |= filters->patterns[filter].source ? BIT(filter) : 0;
    return given;
}

static unsigned matching_filters(const struct filters *filters, const char *name)
{
    unsigned matching = 0;
    for (unsigned filter = 0; filter < FILTER_COUNT; filter++)
        matching |= pattern_matches(&filters->patterns[filter], name) ? BIT(filter) : 0;
    return matching;
}

/* Whether the filters that match let something pass one that keeps and one that rejects. */
static bool passes(const struct filters *filters, unsigned matching, enum filter keeping,
                   enum filter rejecting)
{
    return !(matching & BIT(rejecting)) &&
           (!filters->patterns[keeping].source || (matching & BIT(keeping)));
}

/* By node: the filters that match any frame of its stack. The caller frees it. */
static uint8_t *match_stacks(const struct filters *filters, struct profile *profile)
{
    uint8_t *by_function = calloc(profile->names.functions.count, 1);
    uint8_t *by_node = by_function ? calloc(profile->tree.nodes.count, 1) : NULL;
    for (node_id node = 1; by_node && node < profile->tree.nodes.count; node++) {
        function_id function = node_function(profile, node);
        if (function != 0 && !by_function[function])
            by_function[function] =
                (uint8_t)(IS_TESTED |
                          matching_filters(filters, function_at(profile, function)->name));
        by_node[node] = by_node[node_at(profile, node)->parent] | by_function[function];
    }
    free(by_function);
    profile_check(profile, by_node != NULL);
    return by_node;
}

bool filters_survey(const struct filters *filters, struct profile *profile,
                    bool has_matched[FILTER_COUNT])
{
    uint8_t *stacks = given_filters(filters) ? match_stacks(filters, profile) : NULL;
    for (node_id node = 1; stacks && node < profile->tree.nodes.count; node++)
        for (unsigned filter = 0; filter < FILTER_COUNT; filter++)
            has_matched[filter] |= (stacks[node] & BIT(filter)) != 0;
    free(stacks);
    return !profile_failed(profile);
}

static void choose_stacks(const struct filters *filters, struct profile *profile)
{
    uint8_t *stacks = match_stacks(filters, profile);
    bool *is_dropped = calloc(profile->tree.nodes.count, sizeof *is_dropped);
    if (profile_check(profile, stacks && is_dropped)) {
        for (node_id node = 1; node < profile->tree.nodes.count; node++)
            is_dropped[node] = !passes(filters, stacks[node], FILTER_FOCUS, FILTER_IGNORE);
        remap_drop(profile, is_dropped);
    }
    free(is_dropped);
    free(stacks);
}

static void choose_frame(struct profile *profile, frame_id frame, frame_list *out, void *context)
{
    const struct filters *filters = *(const struct filters **)context;
    const char *name = function_at(profile, frame_at(profile, frame)->function)->name;
    if (passes(filters, matching_filters(filters, name), FILTER_SHOW, FILTER_HIDE))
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
                     spell_amount(dropped, profile->metrics[0].unit).text);
}

bool filters_apply(const struct filters *filters, struct profile *profile)
{
    unsigned given = given_filters(filters);
    if (given & (BIT(FILTER_FOCUS) | BIT(FILTER_IGNORE)))
        choose_stacks(filters, profile);
    if ((given & (BIT(FILTER_HIDE) | BIT(FILTER_SHOW))) && !profile_failed(profile))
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
    unsigned matching = matching_filters(filters, name);
    return passes(filters, matching, FILTER_FOCUS, FILTER_IGNORE) &&
           passes(filters, matching, FILTER_SHOW, FILTER_HIDE);
}

void filters_free(struct filters *filters)
{
    for (unsigned filter = 0; filter < FILTER_COUNT; filter++)
        pattern_free(&filters->patterns[filter]);
}
