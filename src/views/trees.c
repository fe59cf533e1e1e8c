/* The views `tree` and `callers`. A row limit keeps the weightiest rows, wherever they are. */
#include "views/merged_tree.h"
#include "views/view_options.h"

/* Every frame has a chain of callers, so without an end the rows grow as the depth squared. */
enum { MOST_CALLERS = 256, ROWS_FOR_PEOPLE = 60 };

struct outline {
    const struct profile *profile;
    enum direction direction;
    enum cost_order order;
    struct merged_tree merged_tree;
    branch_list known; /* the roots, and all that was expanded to find the cut-off */
    /* the known branches that are not yet expanded, the most important first */
    ARRAY(uint32_t) heap;
    branch_list pending; /* a stack of the rows to come */
    /* Rows less important than this are left out. Of those that equal it, `ties_left` are kept. */
    double least_importance;
    uint64_t ties_left;
    uint64_t cut_chains;
};

/* Importance never grows along a branch. Distant callers rank after the next function. */
static double importance(const struct outline *outline, const struct branch *branch)
{
    const struct cost *cost = &branch->cost.cost;
    if (outline->direction == TOWARD_CALLEES)
        return (double)cost->total;
    uint64_t weight = outline->order == ORDER_TOTAL ? cost->total : cost->self;
    return (double)(outline->order == ORDER_CALLS ? cost->calls : weight) / (branch->depth + 1);
}

static bool is_at_end(const struct outline *outline, const struct branch *branch)
{
    return outline->direction == TOWARD_CALLERS && branch->depth == MOST_CALLERS;
}

static bool is_less_important(const struct outline *outline, uint32_t a, uint32_t b)
{
    const struct branch *known = outline->known.items;
    return importance(outline, &known[a]) < importance(outline, &known[b]);
}

static void sift_up(struct outline *outline, size_t at, uint32_t rising)
{
    uint32_t *heap = outline->heap.items;
    for (; at > 0 && is_less_important(outline, heap[(at - 1) / 2], rising); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = rising;
}

static uint32_t take_most_important(struct outline *outline)
{
    uint32_t *heap = outline->heap.items;
    uint32_t top = heap[0];
    size_t count = --outline->heap.count;
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
        child += child + 1 < count && is_less_important(outline, heap[child], heap[child + 1]);
        heap[hole] = heap[child];
    }
    sift_up(outline, hole, heap[count]);
    return top;
}

static bool grow_known(struct outline *outline, uint32_t index)
{
    branch_list *known = &outline->known;
    size_t first = known->count;
    if (!merged_tree_expand(&outline->merged_tree, known->items[index], known))
        return false;
    known->items[index].first_child = (uint32_t)first;
    known->items[index].child_count = (uint32_t)(known->count - first);
    return true;
}

static bool find_cutoff(struct outline *outline, uint64_t row_limit)
{
    for (uint32_t heaped = 0; row_limit > 0; row_limit--) {
        if (!ARRAY_RESERVE(&outline->heap, outline->known.count))
            return false;
        while (heaped < outline->known.count)
            sift_up(outline, outline->heap.count++, heaped++);
        if (outline->heap.count == 0)
            break;
        uint32_t index = take_most_important(outline);
        const struct branch *branch = &outline->known.items[index];
        double weight = importance(outline, branch);
        outline->ties_left = weight == outline->least_importance ? outline->ties_left + 1 : 1;
        outline->least_importance = weight;
        if (!is_at_end(outline, branch) && !grow_known(outline, index))
            return false;
    }
    return true;
}

static bool add_known(struct outline *outline, size_t first, size_t count)
{
    bool ok = true;
    for (size_t i = first; ok && i < first + count; i++)
        ok = ARRAY_PUSH(&outline->pending, outline->known.items[i]);
    return ok;
}

static int compare_last_first(const void *left, const void *right)
{
    return -compare_ranked(left, right);
}

/* Puts the pending siblings from `first` on in order. */
static void arrange(struct outline *outline, size_t first, struct table *table)
{
    branch_list *pending = &outline->pending;
    size_t count = first;
    for (size_t i = first; i < pending->count; i++) {
        rank(&pending->items[i].cost, outline->profile, outline->order);
        if (importance(outline, &pending->items[i]) >= outline->least_importance)
            pending->items[count++] = pending->items[i];
    }
    table->has_more_rows |= count < pending->count;
    pending->count = count;
    if (count > first + 1)
        qsort(pending->items + first, count - first, sizeof *pending->items, compare_last_first);
}

static bool add_branch(struct outline *outline, struct branch branch, struct table *table)
{
    const struct profile *profile = outline->profile;
    struct cell row[TABLE_MAX_COLUMNS] = {number_cell(branch.depth)};
    cost_cells(function_cells(row + 1, profile, branch.cost.id), profile, &branch.cost.cost);
    row[1].is_inlined = branch.is_inlined;
    table_add_row(table, row);
    size_t first = outline->pending.count;
    if (!(branch.first_child > 0
              ? add_known(outline, branch.first_child, branch.child_count)
              : merged_tree_expand(&outline->merged_tree, branch, &outline->pending)))
        return false;
    if (is_at_end(outline, &branch)) {
        outline->cut_chains += outline->pending.count > first;
        outline->pending.count = first;
    }
    arrange(outline, first, table);
    return true;
}

static bool add_rows(struct outline *outline, uint64_t row_limit, struct table *table)
{
    size_t root_count = outline->known.count;
    bool ok = find_cutoff(outline, row_limit) && add_known(outline, 0, root_count);
    arrange(outline, 0, table);
    while (ok && outline->pending.count > 0 && table->failure.kind == ERROR_NONE) {
        struct branch branch = outline->pending.items[--outline->pending.count];
        bool is_tie = importance(outline, &branch) == outline->least_importance;
        if (is_tie && outline->ties_left == 0) {
            table->has_more_rows = true;
        } else {
            outline->ties_left -= is_tie;
            ok = add_branch(outline, branch, table);
        }
    }
    return ok;
}

static bool build(const struct view_request *request, enum direction direction,
                  enum cost_order order, struct table *table, struct error *error)
{
    struct outline outline = {.profile = request->profile,
                              .direction = direction,
                              .order = order,
                              .least_importance = -1};
    if (!choose_order(request, &outline.order, error))
        return false;
    table->is_sequence = true;
    table_add_columns(table, &(struct column){.key = "depth", .type = COLUMN_DEPTH}, 1);
    table_add_function_columns(table);
    add_cost_columns(table);
    bool *is_chosen = choose_functions(request);
    bool ok =
        is_chosen &&
        merged_tree_open(&outline.merged_tree, request, direction, is_chosen, &outline.known) &&
        add_rows(&outline, request->options->row_limit, table);
    if (outline.cut_chains > 0)
        profile_note(request->profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "callers-cut",
                                   .count = outline.cut_chains,
                                   .advice = "--view tree shows stacks of any depth."},
                     "Chains of callers are followed for %d frames, and some go on.", MOST_CALLERS);
    free(is_chosen);
    merged_tree_close(&outline.merged_tree);
    ARRAY_FREE(&outline.known);
    ARRAY_FREE(&outline.heap);
    ARRAY_FREE(&outline.pending);
    return ok || error_no_memory(error);
}

static bool build_tree(const struct view_request *request, struct table *table, struct error *error)
{
    return build(request, TOWARD_CALLEES, ORDER_TOTAL, table, error);
}

static bool build_callers(const struct view_request *request, struct table *table,
                          struct error *error)
{
    enum cost_order order = request->options->function.source ? ORDER_TOTAL : ORDER_SELF;
    bool ok = build(request, TOWARD_CALLERS, order, table, error);
    if (table->row_count > 0)
        table_footnote(table,
                       "An indented row is the part of the row above it that this caller led to.");
    return ok;
}

const struct view tree_view = {.name = "tree",
                               .summary = "The call tree, top down",
                               .sorts_itself = true,
                               .is_bounded = true,
                               .rows_for_people = ROWS_FOR_PEOPLE,
                               .needs = NEED_INLINING,
                               .build = build_tree};
const struct view callers_view = {.name = "callers",
                                  .summary = "Functions and their callers, bottom up",
                                  .sorts_itself = true,
                                  .is_bounded = true,
                                  .rows_for_people = ROWS_FOR_PEOPLE,
                                  .needs = NEED_INLINING,
                                  .build = build_callers};
