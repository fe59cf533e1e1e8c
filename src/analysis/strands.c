/* The loops over strands are short, so that the processor can wait for many nodes at once. */
#include "analysis/strands.h"

bool strands_open(struct strands *strands, const struct profile *profile, size_t metric,
                  enum direction direction)
{
    *strands = (struct strands){
        .direction = direction,
        .places = calloc(profile->names.functions.count, sizeof *strands->places),
    };
    return strands->places && chains_find(&strands->chains, profile, metric);
}

void strands_close(struct strands *strands)
{
    chains_free(&strands->chains);
    ARRAY_FREE(&strands->all);
    ARRAY_FREE(&strands->bundles);
    ARRAY_FREE(&strands->loose);
    free(strands->places);
}

bool strands_add_callees(struct strands *strands, chain_id chain)
{
    const struct chain *chains = strands->chains.items;
    bool ok = true;
    for (chain_id child = chain + 1; ok && child < chains[chain].end; child = chains[child].end)
        ok = strands_add(strands, chains[child].first, child);
    return ok;
}

/* Finds the bundle of each loose strand, and counts it in that bundle's `end`. */
static bool find_bundles(struct strands *strands)
{
    const struct profile *profile = strands->chains.profile;
    struct loose_strand *loose = strands->loose.items;
    size_t count = strands->loose.count;
    strands->bundles.count = 0;
    for (size_t i = 0; i < count; i++) {
        function_id function = frame_at(profile, loose[i].frame)->function;
        uint32_t place = strands->places[function];
        if (place >= strands->bundles.count || strands->bundles.items[place].function != function) {
            place = strands->places[function] = (uint32_t)strands->bundles.count;
            if (!ARRAY_PUSH(&strands->bundles, (struct bundle){.function = function}))
                return false;
        }
        strands->bundles.items[place].end++;
        loose[i].bundle = place;
    }
    return true;
}

/* Stores the loose strands from `first` on, bundle by bundle. */
static bool bundle_at(struct strands *strands, uint32_t first)
{
    size_t end = first + strands->loose.count;
    if (!ARRAY_RESERVE(&strands->all, end) || !find_bundles(strands))
        return false;
    struct bundle *bundles = strands->bundles.items;
    for (size_t i = 0; i < strands->bundles.count; i++) {
        uint32_t size = bundles[i].end;
        bundles[i].first = bundles[i].end = first;
        first += size;
    }
    for (size_t i = 0; i < strands->loose.count; i++) {
        const struct loose_strand *loose = &strands->loose.items[i];
        strands->all.items[bundles[loose->bundle].end++] = loose->strand;
    }
    strands->all.count = MAX_OF(strands->all.count, end);
    strands->loose.count = 0;
    return true;
}

bool strands_bundle(struct strands *strands)
{
    strands->all.count = 0;
    return bundle_at(strands, 0);
}

static bool follow_to_callers(struct strands *strands, struct bundle bundle)
{
    bool ok = true;
    for (uint32_t i = bundle.first; ok && i < bundle.end; i++) {
        struct strand strand = strands->all.items[i];
        const struct node *node = node_at(strands->chains.profile, strand.node);
        ok = node->depth == 1 || strands_add(strands, node->parent, strand.source);
    }
    return ok;
}

static bool follow_to_callees(struct strands *strands, struct bundle bundle)
{
    bool ok = true;
    for (uint32_t i = bundle.first; ok && i < bundle.end; i++) {
        struct strand strand = strands->all.items[i];
        ok = strand.node < strands->chains.items[strand.source].last
                 ? strands_add(strands, strand.node + 1, strand.source)
                 : strands_add_callees(strands, strand.source);
    }
    return ok;
}

bool strands_split(struct strands *strands, struct bundle bundle)
{
    if (!(strands->direction == TOWARD_CALLERS ? follow_to_callers(strands, bundle)
                                               : follow_to_callees(strands, bundle)))
        return false;
    bool fits = strands->loose.count <= bundle.end - bundle.first;
    return bundle_at(strands, fits ? bundle.first : (uint32_t)strands->all.count);
}
