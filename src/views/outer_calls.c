/* Plays back a profile's calls, and reports each outermost call of a chosen function at its exit.
 * The clocks at entry are kept by node, since a node has only one call at a time. */
#include "views/outer_calls.h"

#include "aggregate/costs.h"
#include "model/playback.h"
#include "views/view_options.h"

enum { SPENT_OWN, SPENT_KERNEL };

/* A node has one call at a time. */
struct node_state {
    uint64_t start, own, kernel; /* the clocks at its entry */
    node_id recursion;
    bool is_chosen;
    bool never_ends;
    bool is_measured;
    bool is_in_call; /* this node, or a caller with the same function, is being measured */
};

struct measurement {
    const struct profile *profile;
    struct node_state *states;
    outer_call_visitor *visit;
    void *context;
    bool is_out_of_memory;
};

bool has_cycle_split(const struct profile *profile)
{
    return profile_find_metric(profile, METRIC_CYCLES) != NO_METRIC &&
           profile_find_metric(profile, METRIC_KERNEL) != NO_METRIC &&
           profile_find_metric(profile, METRIC_ELAPSED) != NO_METRIC;
}

static bool on_event(void *context, const struct call_event *event)
{
    struct measurement *measurement = context;
    struct node_state *state = &measurement->states[event->node];
    if (!state->is_chosen)
        return true;
    uint64_t own = event->spent[SPENT_OWN];
    uint64_t kernel = event->spent[SPENT_KERNEL];
    if (is_entry(event)) {
        bool is_nested = measurement->states[state->recursion].is_in_call;
        state->is_measured = event->edge == CALL_ENTER && !is_nested;
        state->is_in_call = state->is_measured || is_nested;
        state->start = event->time;
        state->own = own;
        state->kernel = kernel;
    } else if (state->is_measured) {
        const struct outer_call call = {
            .frame = node_at(measurement->profile, event->node)->frame,
            .thread = event->thread,
            .is_unfinished = event->edge == CALL_CUT || state->never_ends,
            .start = state->start,
            .length = state->never_ends ? 0 : event->time - state->start,
            .own = own - state->own,
            .kernel = kernel - state->kernel};
        measurement->is_out_of_memory = !measurement->visit(measurement->context, &call);
    }
    return !measurement->is_out_of_memory;
}

static bool choose_nodes(const struct view_request *request, struct node_state *states)
{
    const struct profile *profile = request->profile;
    bool *is_chosen = choose_functions(request);
    node_id *recursions = find_recursions(profile);
    bool ok = is_chosen && recursions;
    for (node_id node = 1; ok && node < profile->tree.nodes.count; node++) {
        const struct thread *thread = thread_at(profile, node_at(profile, node)->thread);
        states[node].recursion = recursions[node];
        states[node].never_ends =
            function_never_ends(function_at(profile, node_function(profile, node)));
        states[node].is_chosen = is_chosen[node_function(profile, node)] &&
                                 task_is_chosen(&request->load->tasks, thread);
    }
    free(is_chosen);
    free(recursions);
    return ok;
}

bool visit_outer_calls(const struct view_request *request, size_t metric, outer_call_visitor *visit,
                       void *context, struct error *error)
{
    const struct profile *profile = request->profile;
    bool is_split = has_cycle_split(profile);
    struct measurement measurement = {
        .profile = profile,
        .states = calloc(profile->tree.nodes.count, sizeof *measurement.states),
        .visit = visit,
        .context = context};
    const struct playback playback = {
        metric,
        {[SPENT_OWN] = is_split ? profile_find_metric(profile, METRIC_CYCLES) : metric,
         [SPENT_KERNEL] = is_split ? profile_find_metric(profile, METRIC_KERNEL) : metric},
        on_event,
        &measurement};
    measurement.is_out_of_memory =
        !measurement.states || !choose_nodes(request, measurement.states);
    bool ok = measurement.is_out_of_memory || playback_run(profile, &playback, error);
    free(measurement.states);
    return measurement.is_out_of_memory ? error_no_memory(error) : ok;
}
