/* Self and total weights in the metrics of some chains, for any grouping of the tree's nodes. */
#ifndef ANALYSIS_LEDGER_H
#define ANALYSIS_LEDGER_H

#include "analysis/chains.h"

struct tally {
    uint64_t self;  /* with the group on top of the stack */
    uint64_t total; /* with it anywhere on the stack, counted once under recursion */
    uint64_t calls;
};

static inline bool tally_is_empty(const struct tally *tally)
{
    return tally->total == 0 && tally->calls == 0;
}

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define GROUP_OUT_OF_MEMORY UINT32_MAX

struct visit {
    chain_id chain;
    node_id node;
    function_id function;
    function_id caller; /* 0 for an outermost frame */
};

/* Gives the group of a node, or 0 to leave it out. It is asked about each node that has a frame,
 * depth first, and may make up groups as it goes. */
typedef uint32_t grouping(void *context, struct visit visit);

struct account {
    uint64_t self, total;
};

/* Start it as {.profile = profile}. */
struct ledger {
    const struct profile *profile;
    ARRAY(struct account) accounts; /* group by group, for each metric */
    ARRAY(chain_id) counted_until;  /* by group: its total holds the chains before this one */
};

/* For ledger_add_chain(): makes room for the group, and counts the chain in its total. */
bool ledger_open_group(struct ledger *ledger, const struct chains *chains, chain_id chain,
                       uint32_t group);
/* Likewise: counts the chain's own weights. */
void ledger_add_self(struct ledger *ledger, const struct chains *chains, chain_id chain,
                     uint32_t group);

/* Chains must come in order. False when memory runs out. Inline, so that `group_of` is too. */
static ALWAYS_INLINE bool ledger_add_chain(struct ledger *ledger, const struct chains *chains,
                                           chain_id id, grouping *group_of, void *context)
{
    const struct profile *profile = chains->profile;
    const struct chain chain = chains->items[id];
    node_id below = node_at(profile, chain.first)->parent;
    if (below == 0)
        return true;
    struct visit visit = {
        .chain = id, .node = chain.first, .caller = node_function(profile, below)};
    uint32_t group = 0;
    for (; visit.node <= chain.last; visit.node++, visit.caller = visit.function) {
        visit.function = node_function(profile, visit.node);
        group = group_of(context, visit);
        bool is_counted =
            group < ledger->counted_until.count && ledger->counted_until.items[group] > id;
        if (!is_counted && !ledger_open_group(ledger, chains, id, group))
            return false;
    }
    ledger_add_self(ledger, chains, id, group);
    return true;
}

/* Starts the ledger, and adds all chains. Free it whether or not this succeeds. */
static ALWAYS_INLINE bool ledger_fill(struct ledger *ledger, const struct chains *chains,
                                      grouping *group_of, void *context)
{
    *ledger = (struct ledger){.profile = chains->profile};
    bool ok = true;
    for (chain_id id = 1; ok && id < chains->count; id++) {
        chains_look_ahead(chains, id);
        ok = ledger_add_chain(ledger, chains, id, group_of, context);
    }
    return ok;
}

/* The same, with each function as a group. */
bool ledger_by_function(struct ledger *ledger, const struct chains *chains);

/* Adds a group to another that is in none of its stacks. False when memory runs out. */
bool ledger_pool(struct ledger *ledger, uint32_t group, uint32_t pool);

/* It is empty for group 0, and for one that no node was in. */
struct tally ledger_tally(const struct ledger *ledger, uint32_t group, size_t metric);

void ledger_free(struct ledger *ledger);

#endif
