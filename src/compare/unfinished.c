/* Finds the slices that never end among a run's nodes. It also counts them by function on each
 * side, to tell a new hang from a slice that is always open when a trace ends. */
#include "compare/unfinished.h"

#include <math.h>

#include "base/time_units.h"

/* A slice that the base leaves open too is a hang if it stays open for a second, and for this many
 * times as long as all its calls took in any base run. A thread that always waits does not. */
enum { HANG_FACTOR = 10 };

static bool is_unfinished(const struct run_group *run_group, const struct run *run, size_t index)
{
    const struct profile *shared = run_group->runs->shared;
    function_id id = node_function(shared, run->nodes.items[index].node);
    return function_never_ends(function_at(shared, id)) &&
           run_group_chooses_node(run_group, run, index);
}

static bool needs_lengths(const struct run_group *run_group)
{
    return strcmp(run_group->metric.unit, UNIT_NS) == 0 && !run_group->tolerance.allows_any;
}

function_id find_unfinished(const struct run_group *run_group, const struct run *run,
                            const uint32_t *groups, uint32_t group)
{
    if (!run->has_unfinished || !needs_lengths(run_group))
        return 0;
    for (size_t i = 1; i < run->nodes.count; i++) {
        node_id node = run->nodes.items[i].node;
        if (groups[node] == group && is_unfinished(run_group, run, i))
            return run_group->runs->functions[node];
    }
    return 0;
}

double find_open_time(const struct run_group *run_group, const struct run *run,
                      const uint32_t *groups, uint32_t group)
{
    if (!find_unfinished(run_group, run, groups, group))
        return 0;
    double open_ns = 0;
    bool has_finished = false;
    for (size_t i = 1; i < run->nodes.count; i++) {
        if (groups[run->nodes.items[i].node] != group || !run_group_chooses_node(run_group, run, i))
            continue;
        open_ns += (double)run->nodes.items[i].open_ns;
        has_finished |= !is_unfinished(run_group, run, i);
    }
    return has_finished ? open_ns : INFINITY;
}

const struct run *find_unfinished_run(const struct run_group *run_group, const uint32_t *groups,
                                      uint32_t group)
{
    for (size_t i = run_group->counts[SIDE_BASE]; i < run_group->members.count; i++)
        if (find_unfinished(run_group, run_group->members.items[i], groups, group))
            return run_group->members.items[i];
    return NULL;
}

void append_unfinished(const struct run_group *run_group, const uint32_t *groups, uint32_t group,
                       struct text *out)
{
    const struct run *run = find_unfinished_run(run_group, groups, group);
    function_id id = find_unfinished(run_group, run, groups, group);
    text_printf(out, "'%s' never ends in %s, so its time is unknown",
                function_at(run_group->runs->shared, id)->name, run->path);
}

/* How often one function is unfinished. */
struct tally {
    size_t in_run;
    size_t most[SIDE_COUNT];      /* in any one run */
    size_t run_count[SIDE_COUNT]; /* of the runs in which it is */
    double time_in_run;           /* its own, whether it ended or not */
    double most_base_time;        /* in any one base run */
    uint64_t longest_open_ns;     /* in the new runs */
};

static void tally_run(const struct run_group *run_group, const struct run *run,
                      struct tally *tallies)
{
    const struct runs *runs = run_group->runs;
    size_t wall = 0;
    while (wall + 1 < run->metric_count && strcmp(run->metrics[wall].name, METRIC_WALL) != 0)
        wall++;
    for (size_t i = 1; i < run->nodes.count; i++) {
        struct tally *tally = &tallies[runs->functions[run->nodes.items[i].node]];
        if (run_group_chooses_node(run_group, run, i))
            tally->time_in_run += (double)run->weights.items[i * run->metric_count + wall];
        if (!is_unfinished(run_group, run, i))
            continue;
        uint64_t open_ns = run->nodes.items[i].open_ns;
        tally->in_run++;
        tally->time_in_run += (double)open_ns;
        if (run->side == SIDE_NEW)
            tally->longest_open_ns = MAX_OF(tally->longest_open_ns, open_ns);
    }
    for (function_id id = 1; id < runs->shared->names.functions.count; id++) {
        struct tally *tally = &tallies[id];
        tally->most[run->side] = MAX_OF(tally->most[run->side], tally->in_run);
        tally->run_count[run->side] += tally->in_run > 0;
        if (run->side == SIDE_BASE)
            tally->most_base_time = MAX_OF(tally->most_base_time, tally->time_in_run);
        tally->in_run = 0;
        tally->time_in_run = 0;
    }
}

/* A hang in most new runs counts as growth even if a minority of the base runs hung too. */
static bool has_grown(const struct run_group *run_group, const struct tally *tally)
{
    return tally->most[SIDE_NEW] > tally->most[SIDE_BASE] ||
           (tally->longest_open_ns >= NS_PER_SECOND &&
            (double)tally->longest_open_ns > HANG_FACTOR * tally->most_base_time) ||
           (2 * tally->run_count[SIDE_NEW] > run_group->counts[SIDE_NEW] &&
            2 * tally->run_count[SIDE_BASE] < run_group->counts[SIDE_BASE]);
}

bool *find_newly_unfinished(const struct run_group *run_group)
{
    size_t count = run_group->runs->shared->names.functions.count;
    struct tally *tallies = calloc(count, sizeof *tallies);
    bool *is_new = tallies ? calloc(count, sizeof *is_new) : NULL;
    for (size_t i = 0; is_new && needs_lengths(run_group) && i < run_group->members.count; i++)
        if (run_group->members.items[i]->has_unfinished ||
            run_group->members.items[i]->has_only_slices)
            tally_run(run_group, run_group->members.items[i], tallies);
    for (function_id id = 1; is_new && id < count; id++)
        is_new[id] = has_grown(run_group, &tallies[id]);
    free(tallies);
    return is_new;
}

bool find_longest_hang(const struct run_group *run_group, struct hang *hang)
{
    bool *is_new = find_newly_unfinished(run_group);
    if (!is_new)
        return false;
    *hang = (struct hang){0};
    for (size_t member = run_group->counts[SIDE_BASE]; member < run_group->members.count;
         member++) {
        const struct run *run = run_group->members.items[member];
        for (size_t i = 1; run->has_unfinished && i < run->nodes.count; i++) {
            function_id slice = run_group->runs->functions[run->nodes.items[i].node];
            uint64_t seen_ns = run->nodes.items[i].open_ns;
            if (is_new[slice] && seen_ns >= hang->seen_ns && is_unfinished(run_group, run, i))
                *hang = (struct hang){slice, seen_ns};
        }
    }
    free(is_new);
    return true;
}
