/* The view `peek`: each function between its callers and its callees. */
#include "views/cost_columns.h"
#include "views/view_options.h"

enum { ROWS_FOR_PEOPLE = 60 };

enum role { ROLE_CALLER, ROLE_SUBJECT, ROLE_CALLEE };

struct entry {
    struct ranked cost;
    uint32_t group; /* its subject's position among the subjects, from 1 */
    enum role role;
};

struct peek {
    const struct view_request *request;
    enum cost_order order;
    ARRAY(struct entry) entries;
    uint32_t *groups; /* by function; 0 unless it is a subject */
};

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    int order = a->group != b->group ? COMPARE(a->group, b->group) : COMPARE(a->role, b->role);
    return order ? order : compare_ranked(a, b);
}

static bool add_entry(struct peek *peek, struct entry entry)
{
    bool lacks_self = entry.role != ROLE_SUBJECT && peek->order == ORDER_SELF;
    rank(&entry.cost, peek->request->profile, lacks_self ? ORDER_TOTAL : peek->order);
    return ARRAY_PUSH(&peek->entries, entry);
}

/* Someone who gives --focus and no --function means the functions in focus. */
static const struct pattern *subject_pattern(const struct view_request *request)
{
    const struct pattern *function = &request->options->function;
    return function->source ? function : &request->load->filters.patterns[FILTER_FOCUS];
}

static bool add_subjects(struct peek *peek, struct table *table)
{
    const struct profile *profile = peek->request->profile;
    const struct pattern *pattern = subject_pattern(peek->request);
    struct cost *costs = sum_functions(profile, peek->request->metric);
    bool *is_chosen = choose_functions(peek->request);
    bool ok = costs && is_chosen;
    for (function_id id = 1; ok && id < profile->names.functions.count; id++)
        if (is_chosen[id] && !cost_is_empty(&costs[id]) &&
            (!pattern->source || pattern_matches(pattern, function_at(profile, id)->name)))
            ok = add_entry(peek, (struct entry){{.id = id, .cost = costs[id]}, 0, ROLE_SUBJECT});
    free(costs);
    free(is_chosen);
    ARRAY_SORT(&peek->entries, compare_ranked);
    uint64_t row_limit = peek->request->options->row_limit;
    table->has_more_rows = row_limit > 0 && peek->entries.count > row_limit;
    if (table->has_more_rows)
        peek->entries.count = (size_t)row_limit;
    for (uint32_t i = 0; i < peek->entries.count; i++)
        peek->groups[peek->entries.items[i].cost.id] = peek->entries.items[i].group = i + 1;
    return ok;
}

static bool add_neighbours(struct peek *peek)
{
    edge_list edges = {0};
    bool ok = sum_edges(peek->request->profile, peek->request->metric, &edges);
    for (size_t i = 0; ok && i < edges.count; i++) {
        const struct edge *edge = &edges.items[i];
        const struct entry sides[] = {
            {{.id = edge->caller, .cost = edge->cost}, peek->groups[edge->callee], ROLE_CALLER},
            {{.id = edge->callee, .cost = edge->cost}, peek->groups[edge->caller], ROLE_CALLEE},
        };
        for (size_t side = 0; ok && side < COUNT_OF(sides); side++)
            ok = sides[side].group == 0 || cost_is_empty(&edge->cost) ||
                 add_entry(peek, sides[side]);
    }
    ARRAY_FREE(&edges);
    ARRAY_SORT(&peek->entries, compare_entries);
    return ok;
}

static void add_columns(struct table *table)
{
    static const struct column columns[] = {
        {.key = "subject", .type = COLUMN_FUNCTION, .audience = FOR_PROGRAMS},
        {.key = "subject_signature", .type = COLUMN_SIGNATURE, .audience = FOR_PROGRAMS},
        {.key = "subject_module", .type = COLUMN_PATH, .audience = FOR_PROGRAMS},
        {.key = "role", .audience = FOR_PROGRAMS},
        {.key = "group", .type = COLUMN_GROUP, .audience = FOR_PEOPLE},
        {.key = "depth", .type = COLUMN_DEPTH, .audience = FOR_PEOPLE},
        {.key = "verb", .title = "", .audience = FOR_PEOPLE},
    };
    table->is_sequence = true;
    table_add_columns(table, columns, COUNT_OF(columns));
    table_add_function_columns(table);
    add_cost_columns(table);
}

static void add_rows(struct table *table, const struct profile *profile, function_id subject,
                     const struct entry *entries, size_t count)
{
    static const char *const roles[] = {"caller", "subject", "callee"};
    static const char *const verbs[] = {"from", "", "to"};
    for (const struct entry *entry = entries; entry < entries + count; entry++) {
        struct cell row[TABLE_MAX_COLUMNS];
        struct cell *cell = function_cells(row, profile, subject);
        *cell++ = text_cell(roles[entry->role]);
        *cell++ = number_cell(entry->group);
        *cell++ = number_cell(entry->role != ROLE_SUBJECT);
        *cell++ = text_cell(verbs[entry->role]);
        cost_cells(function_cells(cell, profile, entry->cost.id), profile, &entry->cost.cost);
        row[table_find_column(table, "self")].is_set = entry->role == ROLE_SUBJECT;
        table_add_row(table, row);
    }
}

/* Groups are shown whole. Only the first drops its smallest callers and callees to fit. */
static void add_groups(const struct peek *peek, struct table *table)
{
    const struct profile *profile = peek->request->profile;
    uint64_t row_limit = peek->request->options->row_limit;
    for (size_t first = 0, end = 0; first < peek->entries.count; first = end) {
        const struct entry *group = &peek->entries.items[first];
        size_t callers = 0;
        for (; end < peek->entries.count && peek->entries.items[end].group == group->group; end++)
            callers += peek->entries.items[end].role == ROLE_CALLER;
        const struct entry *subject = group + callers;
        size_t callees = end - first - callers - 1;
        bool fits = row_limit == 0 || table->row_count + (end - first) <= row_limit;
        table->has_more_rows |= !fits;
        if (!fits && first > 0)
            return;
        if (!fits) {
            size_t room = (size_t)row_limit - 1;
            callees = MIN_OF(callees, MAX_OF(room / 2, room - MIN_OF(room, callers)));
            callers = room - callees;
        }
        add_rows(table, profile, subject->cost.id, group, callers);
        add_rows(table, profile, subject->cost.id, subject, 1 + callees);
    }
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    bool has_pattern = subject_pattern(request)->source != NULL;
    struct peek peek = {.request = request, .order = has_pattern ? ORDER_TOTAL : ORDER_SELF};
    if (!choose_order(request, &peek.order, error))
        return false;
    add_columns(table);
    peek.groups = calloc(request->profile->names.functions.count, sizeof *peek.groups);
    bool ok = peek.groups && add_subjects(&peek, table) && add_neighbours(&peek);
    if (ok)
        add_groups(&peek, table);
    if (!has_pattern)
        table_footnote(table, "Choose functions with --function PATTERN.");
    ARRAY_FREE(&peek.entries);
    free(peek.groups);
    return ok || error_no_memory(error);
}

const struct view peek_view = {.name = "peek",
                               .summary = "Functions, each between its callers and callees",
                               .sorts_itself = true,
                               .is_bounded = true,
                               .rows_for_people = ROWS_FOR_PEOPLE,
                               .build = build};
