#include "analysis/views/branches.h"

#include "analysis/views/choice.h"

static bool open_toward_callees(struct grower *grower, const bool *is_chosen)
{
    const struct profile *profile = grower->profile;
    grower->is_root = choose_stacks(profile, is_chosen);
    for (node_id node = (node_id)profile->tree.nodes.count - 1; grower->is_root && node > 0; node--)
        grower->is_root[node] &= !grower->is_root[node_at(profile, node)->parent];
    return grower->is_root && tree_walk_begin(&grower->children, &profile->tree);
}

/* Under recursion a stack counts for the function's innermost frame, and so only once. */
static bool open_toward_callers(struct grower *grower, const bool *is_chosen)
{
    const struct profile *profile = grower->profile;
    node_id *recursions = tally_recursions(profile);
    grower->is_root = calloc(profile->tree.nodes.count, sizeof *grower->is_root);
    grower->reached = calloc(profile->tree.nodes.count, sizeof *grower->reached);
    bool ok = recursions && grower->is_root && grower->reached;
    for (node_id node = 1; ok && node < profile->tree.nodes.count; node++) {
        grower->is_root[node] = is_chosen[node_function(profile, node)];
        grower->totals[recursions[node]] -= grower->totals[node];
    }
    free(recursions);
    return ok;
}

bool grower_open(struct grower *grower, const bool *is_chosen)
{
    const struct profile *profile = grower->profile;
    grower->totals = tally_subtrees(profile, grower->metric);
    grower->next_member = calloc(profile->tree.nodes.count, sizeof *grower->next_member);
    grower->places = calloc(profile->names.functions.count, sizeof *grower->places);
    return grower->totals && grower->next_member && grower->places &&
           (grower->direction == TOWARD_CALLEES ? open_toward_callees(grower, is_chosen)
                                                : open_toward_callers(grower, is_chosen));
}

void grower_close(struct grower *grower)
{
    free(grower->is_root);
    free(grower->totals);
    free(grower->next_member);
    free(grower->reached);
    tree_walk_free(&grower->children);
    free(grower->places);
}

/* The branches that are being added to a list. */
struct siblings {
    branch_list *list;
    size_t first;
    uint32_t depth;
};

static struct branch *sibling_for(struct grower *grower, const struct siblings *siblings,
                                  function_id function)
{
    branch_list *list = siblings->list;
    uint32_t *place = &grower->places[function];
    if (*place >= siblings->first && *place < list->count &&
        list->items[*place].cost.id == function)
        return &list->items[*place];
    *place = (uint32_t)list->count;
    return ARRAY_PUSH(list, (struct branch){.cost.id = function, .depth = siblings->depth})
               ? &ARRAY_LAST(list)
               : NULL;
}

/* Adds `member` to the branch for the function of `shown`. */
static bool join(struct grower *grower, const struct siblings *siblings, node_id member,
                 node_id shown)
{
    const struct profile *profile = grower->profile;
    const uint64_t *weights = node_weights(profile, member);
    bool has_calls = profile->calls_metric != NO_METRIC;
    uint64_t calls = has_calls ? weights[profile->calls_metric] : 0;
    bool may_lead_to_calls = has_calls && grower->direction == TOWARD_CALLEES;
    if (grower->totals[member] == 0 && calls == 0 && !may_lead_to_calls)
        return true;
    struct branch *branch = sibling_for(grower, siblings, node_function(profile, shown));
    if (!branch)
        return false;
    branch->cost.tally.self += weights[grower->metric];
    branch->cost.tally.total += grower->totals[member];
    branch->cost.tally.calls += calls;
    grower->next_member[member] = branch->members;
    branch->members = member;
    if (grower->direction == TOWARD_CALLERS)
        grower->reached[member] = shown;
    return true;
}

bool grow_roots(struct grower *grower, branch_list *out)
{
    const struct siblings roots = {out, out->count, 0};
    bool ok = true;
    for (node_id node = 1; ok && node < grower->profile->tree.nodes.count; node++)
        ok = !grower->is_root[node] || join(grower, &roots, node, node);
    return ok;
}

static bool join_callees(struct grower *grower, const struct siblings *siblings, node_id member)
{
    bool ok = true;
    for (node_id child = grower->children.first_child[member]; ok && child;
         child = grower->children.next_sibling[child])
        ok = join(grower, siblings, child, child);
    return ok;
}

static bool join_caller(struct grower *grower, const struct siblings *siblings, node_id member)
{
    const struct node *reached = node_at(grower->profile, grower->reached[member]);
    return reached->depth == 1 || join(grower, siblings, member, reached->parent);
}

bool grow_branch(struct grower *grower, struct branch branch, branch_list *out)
{
    const struct siblings siblings = {out, out->count, branch.depth + 1};
    bool ok = true;
    for (node_id member = branch.members, next; ok && member; member = next) {
        next = grower->next_member[member];
        ok = grower->direction == TOWARD_CALLEES ? join_callees(grower, &siblings, member)
                                                 : join_caller(grower, &siblings, member);
    }
    return ok;
}
