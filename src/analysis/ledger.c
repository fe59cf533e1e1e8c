#include "analysis/ledger.h"

static struct account *accounts_of(const struct ledger *ledger, uint32_t group)
{
    return &ledger->accounts.items[group * ledger->profile->metric_count];
}

static bool make_room(struct ledger *ledger, uint32_t group)
{
    size_t count = (size_t)group + 1;
    return group < ledger->counted_until.count ||
           (group != GROUP_OUT_OF_MEMORY &&
            ARRAY_EXTEND(&ledger->accounts, count * ledger->profile->metric_count) &&
            ARRAY_EXTEND(&ledger->counted_until, count));
}

bool ledger_open_group(struct ledger *ledger, const struct chains *chains, chain_id chain,
                       uint32_t group)
{
    if (!make_room(ledger, group))
        return false;
    ledger->counted_until.items[group] = chains->items[chain].end;
    struct account *accounts = accounts_of(ledger, group);
    for (size_t i = 0; i < chains->metric_count; i++)
        accounts[chains->metrics[i]].total += chains->totals[chains->metrics[i]][chain];
    return true;
}

void ledger_add_self(struct ledger *ledger, const struct chains *chains, chain_id chain,
                     uint32_t group)
{
    struct account *accounts = accounts_of(ledger, group);
    for (size_t i = 0; i < chains->metric_count; i++)
        accounts[chains->metrics[i]].self += chains->weights[chains->metrics[i]][chain];
}

static uint32_t group_of_function(void *context, struct visit visit)
{
    (void)context;
    return visit.function;
}

bool ledger_by_function(struct ledger *ledger, const struct chains *chains)
{
    return ledger_fill(ledger, chains, group_of_function, NULL);
}

bool ledger_pool(struct ledger *ledger, uint32_t group, uint32_t pool)
{
    if (!make_room(ledger, MAX_OF(group, pool)))
        return false;
    for (size_t metric = 0; metric < ledger->profile->metric_count; metric++) {
        accounts_of(ledger, pool)[metric].self += accounts_of(ledger, group)[metric].self;
        accounts_of(ledger, pool)[metric].total += accounts_of(ledger, group)[metric].total;
    }
    return true;
}

struct tally ledger_tally(const struct ledger *ledger, uint32_t group, size_t metric)
{
    if (group == 0 || group >= ledger->counted_until.count)
        return (struct tally){0};
    const struct account *accounts = accounts_of(ledger, group);
    size_t calls = ledger->profile->calls_metric;
    return (struct tally){accounts[metric].self, accounts[metric].total,
                          calls == NO_METRIC ? 0 : accounts[calls].self};
}

void ledger_free(struct ledger *ledger)
{
    ARRAY_FREE(&ledger->accounts);
    ARRAY_FREE(&ledger->counted_until);
}
