/* The view `waits`: what a thread waited for, and what those threads did meanwhile, as an outline.
 * android/wait_chains.h makes the tree, and this file puts it into rows. */
#include "views/config_advice.h"
#include "views/view_options.h"
#include "views/wait_targets.h"
#include "views/wait_words.h"

struct outline {
    struct profile *profile;
    struct table *table;
    struct wait_tree tree;
    struct outline_node {
        uint32_t first_child, next_sibling, depth;
    } * links; /* by number; the roots are the children of 0 */
    struct wait_words words;
    bool shows_doubtful_waker;
};

static const struct wait_node *wait_at(const struct outline *outline, uint32_t number)
{
    return wait_node_at(&outline->tree, number);
}

struct ranked_node {
    uint64_t total_ns;
    uint32_t number;
};

static int compare_ranks(const void *left, const void *right)
{
    const struct ranked_node *a = left;
    const struct ranked_node *b = right;
    return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns)
                                      : COMPARE(a->number, b->number);
}

/* Links the `limit` longest nodes, with the longest sibling first. No node outranks its parent, so
 * the parent of each is among them. */
static void link_nodes(struct outline *outline, uint64_t limit)
{
    ARRAY(struct ranked_node) ranked = {0};
    for (uint32_t number = 1; number <= outline->tree.nodes.count; number++) {
        const struct wait_node *node = wait_at(outline, number);
        uint32_t parent = node->step.parent;
        outline->links[number].depth = parent ? outline->links[parent].depth + 1 : 0;
        bool adds_nothing = node->step.activity == ACTIVITY_RUNNING_IN_SLICE &&
                            node->step.inner_slice == 0 &&
                            node->total_ns == wait_at(outline, parent)->total_ns;
        if (!adds_nothing)
            profile_check(outline->profile,
                          ARRAY_PUSH(&ranked, (struct ranked_node){node->total_ns, number}));
    }
    ARRAY_SORT(&ranked, compare_ranks);
    outline->table->has_more_rows = limit > 0 && ranked.count > limit;
    for (size_t i = outline->table->has_more_rows ? (size_t)limit : ranked.count; i-- > 0;) {
        uint32_t number = ranked.items[i].number;
        struct outline_node *parent = &outline->links[wait_at(outline, number)->step.parent];
        outline->links[number].next_sibling = parent->first_child;
        parent->first_child = number;
    }
    ARRAY_FREE(&ranked);
}

static void add_columns(struct table *table)
{
    static const struct column columns[] = {
        {.key = "group", .type = COLUMN_GROUP, .audience = FOR_PEOPLE},
        {.key = "depth", .type = COLUMN_DEPTH, .audience = FOR_PROGRAMS},
        {.key = "pid", .type = COLUMN_ID, .audience = FOR_PROGRAMS},
        {.key = "tid", .type = COLUMN_ID, .audience = FOR_PROGRAMS},
        {.key = "process", .audience = FOR_PROGRAMS},
        {.key = "thread", .audience = FOR_PROGRAMS},
        {.key = "activity", .audience = FOR_PROGRAMS},
        {.key = "total", .type = COLUMN_WEIGHT},
        {.key = "count", .type = COLUMN_COUNT, .title = "times", .is_optional = true},
        {.key = "waker_pid", .type = COLUMN_ID, .audience = FOR_PROGRAMS},
        {.key = "waker_tid", .type = COLUMN_ID, .title = "waker", .is_optional = true},
        {.key = "waker", .audience = FOR_PROGRAMS},
        {.key = "function", .audience = FOR_PROGRAMS},
        {.key = "outermost", .audience = FOR_PROGRAMS},
        {.key = "blocked_in", .audience = FOR_PROGRAMS},
        {.key = "description", .audience = FOR_PROGRAMS},
        {.key = "outline",
         .audience = FOR_PEOPLE,
         .title = "what happened",
         .is_prose = true,
         .legend = "Under each wait is what the thread that ended it did meanwhile. A > B is the "
                   "slice B, somewhere inside A."},
    };
    table->is_sequence = true;
    table_add_columns(table, columns, COUNT_OF(columns));
}

static struct cell optional_string_cell(const struct profile *profile, string_id id)
{
    return text_cell(id ? string_at(profile, id) : NULL);
}

static void add_row(struct outline *outline, uint32_t number)
{
    static const char *const activities[] = {
        [ACTIVITY_TARGET] = "all",
        [ACTIVITY_RUNNING] = "running",
        [ACTIVITY_RUNNING_IN_SLICE] = "slice",
        [ACTIVITY_WAITING_FOR_CPU] = "runnable",
        [ACTIVITY_WAITING_FOR_IO] = "io",
        [ACTIVITY_WAITING_FOR_THREAD] = "thread",
        [ACTIVITY_WAITING_FOR_INTERRUPT] = "interrupt",
        [ACTIVITY_WAITING_FOR_UNKNOWN] = "unknown-waker",
        [ACTIVITY_UNKNOWN] = "unknown",
    };
    const struct profile *profile = outline->profile;
    const struct wait_node *node = wait_at(outline, number);
    const struct wait_step *step = &node->step;
    const struct thread *thread = thread_at(profile, step->thread);
    const struct thread *waker = thread_at(profile, step->waker);
    uint32_t depth = outline->links[number].depth;
    const char *description =
        table_printf(outline->table, "%s", describe_step(&outline->words, step));
    bool is_wait = step->activity >= ACTIVITY_WAITING_FOR_CPU && step->activity != ACTIVITY_UNKNOWN;
    const struct cell row[] = {
        number_cell(outline->words.target),
        number_cell(depth),
        task_id_cell(thread->pid),
        task_id_cell(thread->tid),
        text_cell(thread->process),
        text_cell(thread->name),
        text_cell(activities[step->activity]),
        number_cell(node->total_ns),
        optional_cell(node->count, is_wait),
        task_id_cell(step->waker ? waker->pid : NO_TASK_ID),
        task_id_cell(step->waker ? waker->tid : NO_TASK_ID),
        text_cell(step->waker ? waker->name : NULL),
        optional_string_cell(profile, step->inner_slice),
        optional_string_cell(profile, step->outer_slice),
        optional_string_cell(profile, step->blocked_in),
        text_cell(description),
        text_cell(table_printf(outline->table, "%*s%s", (int)(2 * depth), "", description)),
    };
    outline->shows_doubtful_waker |= is_waker_doubtful(&outline->words, step);
    table_add_row(outline->table, row);
}

static void add_rows(struct outline *outline)
{
    for (uint32_t number = outline->links[0].first_child; number != 0;) {
        if (outline->links[number].depth == 0)
            outline->words.target = wait_at(outline, number)->step.thread;
        add_row(outline, number);
        uint32_t next = outline->links[number].first_child;
        for (; next == 0 && number != 0; number = wait_at(outline, number)->step.parent)
            next = outline->links[number].next_sibling;
        number = next;
    }
}

/* An idle thread sleeps outside slices, so a wait inside one is the more telling. */
static void tell_of_longest_wait(struct outline *outline)
{
    const struct wait_node *longest = NULL;
    for (uint32_t number = 1; number <= outline->tree.nodes.count; number++) {
        const struct wait_node *node = wait_at(outline, number);
        if (outline->links[number].depth == 1 && node->step.activity != ACTIVITY_RUNNING &&
            node->step.inner_slice != 0 && (!longest || node->total_ns > longest->total_ns))
            longest = node;
    }
    if (!longest)
        return;
    outline->words.target = longest->step.thread;
    table_footnote(outline->table, table_printf(outline->table, "Inside its slices, %s.",
                                                describe_cause(&outline->words, &longest->step)));
}

static void add_notes(const struct outline *outline)
{
    if (!profile_scheduling(outline->profile).has_wakeups)
        note_missing(TRACE_DATA_WAKEUPS, outline->profile);
    if (outline->shows_doubtful_waker)
        profile_note(outline->profile,
                     (struct note){.kind = NOTE_CAVEAT, .code = "no-interrupt-marks"},
                     "The trace does not mark the wakeups that interrupts make. So a waker with "
                     "\"(or a timer)\" may only have been running on the CPU where one struck.");
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    struct profile *profile = request->profile;
    if (!profile_scheduling(profile).has_switches)
        return refuse_without(TRACE_DATA_SCHEDULING, profile, error);
    if (!profile_has_intervals(profile, INTERVAL_STATE) && !is_narrowed_by_time(request))
        return error_set(error, ERROR_USAGE,
                         "%s has no single waits. A baseline keeps only their sums, which --view "
                         "states shows; give the trace itself",
                         latest_recording(profile)->path);
    table->metric = (struct metric){METRIC_WALL, UNIT_NS, ACCURACY_EXACT};
    table->total = 0;
    add_columns(table);
    wait_target_list targets = {0};
    struct outline outline = {
        .profile = profile, .table = table, .words = {.profile = profile, .tree = &outline.tree}};
    choose_wait_targets(request, table, &targets);
    wait_tree_build(&outline.tree, profile, &targets);
    outline.links = calloc(outline.tree.nodes.count + 1, sizeof *outline.links);
    if (profile_check(profile, outline.links != NULL) && !profile_failed(profile)) {
        for (uint32_t number = 1; number <= outline.tree.nodes.count; number++)
            if (wait_at(&outline, number)->step.parent == 0)
                table->total += wait_at(&outline, number)->total_ns;
        link_nodes(&outline, request->options->row_limit);
        add_rows(&outline);
        tell_of_longest_wait(&outline);
        add_notes(&outline);
    }
    free(outline.links);
    text_free(&outline.words.text);
    wait_tree_free(&outline.tree);
    ARRAY_FREE(&targets);
    return true;
}

const struct view waits_view = {.name = "waits",
                                .summary = "What a thread waited for, and why",
                                .needs = WAIT_TREE_NEEDS | WAIT_TARGET_NEEDS | NEED_NO_STACKS,
                                .chooses_rows = true,
                                .build = build};
