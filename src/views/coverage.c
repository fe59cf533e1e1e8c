/* The view `coverage`: which functions of a module ran, and which did not. */
#include "aggregate/costs.h"
#include "base/path.h"
#include "views/view_options.h"

struct coverage {
    bool is_known; /* from a list of all functions, and not only from having run */
    bool has_run;
    uint64_t calls;
};

/* A frame that is on a stack, but in which nothing happened, has not been seen to run. */
static bool find_in_stacks(const struct view_request *request, struct coverage *by_function)
{
    const struct profile *profile = request->profile;
    uint64_t *totals = sum_subtrees(profile, request->metric);
    if (!totals)
        return false;
    for (node_id node = 1; node < profile->tree.nodes.count; node++) {
        struct coverage *coverage = &by_function[node_function(profile, node)];
        size_t metric = profile->calls_metric;
        uint64_t calls = metric == NO_METRIC ? 0 : node_weights(profile, node)[metric];
        if (task_is_chosen(&request->load->tasks,
                           thread_at(profile, node_at(profile, node)->thread))) {
            coverage->has_run |= totals[node] > 0 || calls > 0;
            coverage->calls += calls;
        }
    }
    free(totals);
    return true;
}

/* Blocks also show code that the stacks leave out, such as an interpreter's. */
static void find_in_code(const struct view_request *request, struct coverage *by_function)
{
    const struct profile *profile = request->profile;
    const struct code *code = &profile->code;
    for (size_t i = 0; i < code->functions.count; i++)
        by_function[frame_at(profile, code->functions.items[i])->function].is_known = true;
    for (size_t i = 0; !is_narrowed_by_time(request) && i < code->blocks.count; i++) {
        const struct code_block *block = &code->blocks.items[i];
        if (block->runs > 0 &&
            task_is_chosen(&request->load->tasks, thread_at(profile, block->thread)))
            by_function[frame_at(profile, block->frame)->function].has_run = true;
    }
}

struct entry {
    function_id id;
    const struct function *function;
    const char *module;
    struct coverage coverage;
};

typedef ARRAY(struct entry) entry_list;

/* By module, the kernel last. What did not run comes first, since that is the news. */
static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    int order = COMPARE(a->function->kind == FUNCTION_KERNEL, b->function->kind == FUNCTION_KERNEL);
    if (order == 0 && a->module != b->module)
        order = strcmp(a->module, b->module);
    order = order ? order : COMPARE(a->coverage.has_run, b->coverage.has_run);
    order = order ? order : strcmp(a->function->name, b->function->name);
    order = order ? order : strcmp(a->function->signature, b->function->signature);
    return order ? order : COMPARE(a->id, b->id);
}

static bool list_functions(const struct view_request *request, entry_list *entries)
{
    const struct profile *profile = request->profile;
    struct coverage *by_function = calloc(profile->names.functions.count, sizeof *by_function);
    bool *is_chosen = choose_functions(request);
    bool ok = by_function && is_chosen && find_in_stacks(request, by_function);
    if (ok)
        find_in_code(request, by_function);
    for (function_id id = 1; ok && id < profile->names.functions.count; id++) {
        const struct function *function = function_at(profile, id);
        const char *module = module_at(profile, function->module)->path;
        if (is_chosen[id] && function->kind != FUNCTION_MARKER &&
            (by_function[id].is_known || by_function[id].has_run))
            ok = ARRAY_PUSH(entries, (struct entry){id, function, module, by_function[id]});
    }
    free(by_function);
    free(is_chosen);
    ARRAY_SORT(entries, compare_entries);
    return ok;
}

static void add_row(struct table *table, const struct profile *profile, const struct entry *entry,
                    size_t group)
{
    struct cell row[TABLE_MAX_COLUMNS];
    struct cell *cell = function_cells(row, profile, entry->id);
    *cell++ = number_cell(entry->coverage.has_run);
    *cell++ = optional_cell(entry->coverage.calls, profile->calls_metric != NO_METRIC);
    *cell++ = number_cell(!entry->coverage.has_run);
    *cell = number_cell(group);
    table_add_row(table, row);
}

/* Adds the rows of the module of the entry at `first`, and its summary. Returns where it ends. */
static size_t add_module(struct table *table, const struct profile *profile,
                         const entry_list *entries, size_t first)
{
    const char *module = entries->items[first].module;
    size_t end = first;
    uint64_t run_count = 0;
    bool is_known = false;
    for (; end < entries->count && entries->items[end].module == module; end++) {
        add_row(table, profile, &entries->items[end], first);
        run_count += entries->items[end].coverage.has_run;
        is_known |= entries->items[end].coverage.is_known;
    }
    const char *name = *module ? path_base_name(module) : "(unknown module)";
    if (is_known)
        table_footnote(table, table_printf(table, "%s: %s of %s ran (%.1f%%).", name,
                                           format_count(run_count).text,
                                           format_amount(end - first, "functions").text,
                                           percent_of(run_count, end - first)));
    else
        table_footnote(table, table_printf(table, "%s: %s ran, of an unknown number.", name,
                                           format_amount(run_count, "functions").text));
    return end;
}

static void note_what_is_unknown(struct profile *profile, size_t metric)
{
    static const struct note note = {.kind = NOTE_CAVEAT,
                                     .code = "coverage-partial",
                                     .advice =
                                         "A file of tracemill record, or a qtrace with its symbol "
                                         "files, also tells which functions did not run."};
    bool is_exact = profile->metrics[metric].accuracy == ACCURACY_EXACT;
    profile_note(profile, note, "This input lists only the functions that it saw.%s",
                 is_exact ? "" : " It is sampled, so others may have run between the samples.");
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    static const struct column columns[] = {
        {.key = "ran", .type = COLUMN_FLAG, .audience = FOR_PROGRAMS},
        {.key = "calls", .type = COLUMN_COUNT},
        {.key = "not_run", .type = COLUMN_FLAG, .audience = FOR_PEOPLE, .title = "not run"},
        {.key = "group", .type = COLUMN_GROUP, .audience = FOR_PEOPLE},
    };
    if (request->load->idle == IDLE_DROP)
        return error_set(error, ERROR_USAGE,
                         "--idle drop would make functions that waited look as if they never ran");
    entry_list entries = {0};
    bool ok = list_functions(request, &entries) || error_no_memory(error);
    table_add_function_columns(table);
    table_add_columns(table, columns, COUNT_OF(columns));
    for (size_t first = 0; ok && first < entries.count;)
        first = add_module(table, request->profile, &entries, first);
    if (request->profile->code.functions.count == 0)
        note_what_is_unknown(request->profile, request->metric);
    ARRAY_FREE(&entries);
    return ok;
}

const struct view coverage_view = {.name = "coverage",
                                   .summary = "Functions that ran, and those that did not",
                                   .needs = NEED_ALL_FUNCTIONS | NEED_BLOCKS,
                                   .chooses_rows = true,
                                   .build = build};
