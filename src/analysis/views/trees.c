/* The views `tree` and `callers`. A row limit keeps the weightiest rows, wherever they are. */
#include "analysis/views/branches.h"
#include "analysis/views/choice.h"

/* Every frame has a chain of callers, so without an end the rows grow as the depth squared. */
enum { MOST_CALLERS = 256, ROWS_FOR_PEOPLE = 60 };

struct outline {
    struct grower grower;
    enum cost_order order;
    branch_list pending;
    /* Rows less important than this are left out, and only so many that equal it are not. */
    double least_importance;
    uint64_t ties_left;
    uint64_t cut_chains;
};

/* It never grows along a branch. Distant callers give way to the next function. */
static double importance(const struct outline *outline, const struct branch *branch)
{
    const struct tally *tally = &branch->cost.tally;
    if (outline->grower.direction == TOWARD_CALLEES)
        return (double)tally->total;
    uint64_t weight = outline->order == ORDER_TOTAL ? tally->total : tally->self;
    return (double)(outline->order == ORDER_CALLS ? tally->calls : weight) / (branch->depth + 1);
}

static bool is_at_end(const struct outline *outline, const struct branch *branch)
{
    return outline->grower.direction == TOWARD_CALLERS && branch->depth == MOST_CALLERS;
}

/* While the cut-off is sought, `pending` is a heap with the most important branch first. */
static void sift_up(struct outline *outline, size_t at)
{
    struct branch *heap = outline->pending.items;
    struct branch rising = heap[at];
    for (; at > 0 && importance(outline, &heap[(at - 1) / 2]) < importance(outline, &rising);
         at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = rising;
}

static struct branch take_most_important(struct outline *outline)
{
    struct branch *heap = outline->pending.items;
    struct branch top = heap[0];
    size_t count = --outline->pending.count;
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
        child += child + 1 < count &&
                 importance(outline, &heap[child]) < importance(outline, &heap[child + 1]);
        heap[hole] = heap[child];
    }
    heap[hole] = heap[count];
    if (hole < count)
        sift_up(outline, hole);
    return top;
}

static bool find_cutoff(struct outline *outline, uint64_t row_limit)
{
    branch_list *pending = &outline->pending;
    bool ok = grow_roots(&outline->grower, pending);
    for (size_t heaped = 0; ok && row_limit > 0 && pending->count > 0; row_limit--) {
        for (; heaped < pending->count; heaped++)
            sift_up(outline, heaped);
        struct branch branch = take_most_important(outline);
        heaped--;
        double weight = importance(outline, &branch);
        outline->ties_left = weight == outline->least_importance ? outline->ties_left + 1 : 1;
        outline->least_importance = weight;
        ok = is_at_end(outline, &branch) || grow_branch(&outline->grower, branch, pending);
    }
    pending->count = 0;
    return ok;
}

static int compare_last_first(const void *left, const void *right)
{
    return -compare_ranked(left, right);
}

/* While rows are added, `pending` is a stack. This puts the siblings from `first` on in order. */
static void arrange(struct outline *outline, size_t first, struct table *table)
{
    branch_list *pending = &outline->pending;
    size_t count = first;
    for (size_t i = first; i < pending->count; i++) {
        rank(&pending->items[i].cost, outline->grower.profile, outline->order);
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
    const struct profile *profile = outline->grower.profile;
    struct cell row[TABLE_MAX_COLUMNS] = {number_cell(branch.depth)};
    cost_cells(function_cells(row + 1, profile, branch.cost.id), profile, &branch.cost.tally);
    table_add_row(table, row);
    size_t first = outline->pending.count;
    if (!grow_branch(&outline->grower, branch, &outline->pending))
        return false;
    if (is_at_end(outline, &branch)) {
        outline->cut_chains += outline->pending.count > first;
        outline->pending.count = first;
    }
    arrange(outline, first, table);
    return true;
}

static bool add_rows(struct outline *outline, struct table *table)
{
    bool ok = grow_roots(&outline->grower, &outline->pending);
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
    struct outline outline = {
        .grower = {.profile = request->profile, .metric = request->metric, .direction = direction},
        .order = order,
        .least_importance = -1};
    if (!choose_order(request, &outline.order, error))
        return false;
    table->is_sequence = true;
    table_add_columns(table, &(struct column){.key = "depth", .type = COLUMN_DEPTH}, 1);
    table_add_function_columns(table);
    add_cost_columns(table);
    uint64_t row_limit = request->options->row_limit;
    bool *is_chosen = choose_functions(request);
    bool ok = is_chosen && grower_open(&outline.grower, is_chosen) &&
              (row_limit == 0 || find_cutoff(&outline, row_limit)) && add_rows(&outline, table);
    if (outline.cut_chains > 0)
        profile_note(request->profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "callers-cut",
                                   .count = outline.cut_chains,
                                   .advice = "--view tree shows stacks of any depth."},
                     "Chains of callers are followed for %d frames, and some go on.", MOST_CALLERS);
    free(is_chosen);
    grower_close(&outline.grower);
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
        table_remark(table,
                     "An indented row is the part of the row above it that this caller led to.");
    return ok;
}

const struct view tree_view = {.name = "tree",
                               .summary = "The call tree, top down",
                               .sorts_itself = true,
                               .rows_for_people = ROWS_FOR_PEOPLE,
                               .build = build_tree};
const struct view callers_view = {.name = "callers",
                                  .summary = "Functions and their callers, bottom up",
                                  .sorts_itself = true,
                                  .rows_for_people = ROWS_FOR_PEOPLE,
                                  .build = build_callers};
