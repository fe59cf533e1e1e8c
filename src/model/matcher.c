/* Matches functions in two passes: first by address, and then the rest by their rank among those of
 * the same name. A function that has no match is added to the target. */
#include "model/matcher.h"

#include "base/path.h"

struct candidate {
    function_id function;
    uint32_t key;
    uint64_t address; /* 0 for Java, where it says nothing about another run */
};

typedef ARRAY(struct candidate) candidate_list;

static struct span make_key(struct matcher *matcher, const char *name, const char *signature,
                            const char *module_path)
{
    text_clear(&matcher->key);
    text_append(&matcher->key, (struct span){name, strlen(name) + 1});
    text_append(&matcher->key, (struct span){signature, strlen(signature) + 1});
    text_add(&matcher->key, path_base_name(module_path));
    profile_check(matcher->target, !matcher->key.failed);
    return text_span(&matcher->key);
}

static void list_candidate(struct matcher *matcher, const struct profile *source, frame_id frame,
                           function_id *matches, candidate_list *candidates)
{
    function_id id = frame_at(source, frame)->function;
    if (id == 0 || matches[id] != 0)
        return;
    matches[id] = UINT32_MAX;
    const struct function *function = function_at(source, id);
    bool is_java = function->kind == FUNCTION_JAVA;
    struct span key = make_key(matcher, function->name, function->signature,
                               is_java ? "" : module_at(source, function->module)->path);
    struct candidate candidate = {id, interner_add(&matcher->keys, key),
                                  is_java ? 0 : function->address};
    profile_check(matcher->target, candidate.key != 0 && ARRAY_PUSH(candidates, candidate));
}

static void list_candidates(struct matcher *matcher, const struct profile *source,
                            function_id *matches, candidate_list *candidates)
{
    const struct code *code = &source->code;
    for (node_id node = 1; node < source->tree.nodes.count; node++)
        list_candidate(matcher, source, node_at(source, node)->frame, matches, candidates);
    for (size_t i = 0; i < code->blocks.count; i++)
        list_candidate(matcher, source, code->blocks.items[i].frame, matches, candidates);
    for (size_t i = 0; i < code->instructions.count; i++)
        list_candidate(matcher, source, code->instructions.items[i].frame, matches, candidates);
    for (size_t i = 0; i < code->functions.count; i++)
        list_candidate(matcher, source, code->functions.items[i], matches, candidates);
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    if (a->key != b->key)
        return COMPARE(a->key, b->key);
    return a->address != b->address ? COMPARE(a->address, b->address)
                                    : COMPARE(a->function, b->function);
}

static function_id claim(struct matcher *matcher, function_id function)
{
    if (!profile_check(matcher->target, ARRAY_EXTEND(&matcher->claimed_in, (size_t)function + 1)))
        return 0;
    matcher->claimed_in.items[function] = matcher->source_count;
    return function;
}

static function_id match_by_address(struct matcher *matcher, const struct candidate *candidate)
{
    const uint64_t place[] = {candidate->key, candidate->address};
    function_id known =
        candidate->address == 0
            ? map_get(&matcher->by_key_and_rank, map_pair(candidate->key, 0))
            : map_get(&matcher->by_place, interner_find(&matcher->places, INTERNER_KEY(place)));
    return known ? claim(matcher, known) : 0;
}

static bool index_function(struct matcher *matcher, uint32_t key, uint32_t rank,
                           function_id function)
{
    const uint64_t place[] = {key, function_at(matcher->target, function)->address};
    uint32_t number = interner_add(&matcher->places, INTERNER_KEY(place));
    return number != 0 && map_put(&matcher->by_place, number, function) &&
           map_put(&matcher->by_key_and_rank, map_pair(key, rank), function);
}

/* All functions of the same name before `*rank` have been claimed. */
static function_id match_by_order(struct matcher *matcher, const struct profile *source,
                                  const struct candidate *candidate, uint32_t *rank)
{
    function_id known;
    for (; (known = map_get(&matcher->by_key_and_rank, map_pair(candidate->key, *rank))); ++*rank)
        if (matcher->claimed_in.items[known] != matcher->source_count)
            return claim(matcher, known);
    struct function function = *function_at(source, candidate->function);
    const struct module *module = module_at(source, function.module);
    function.module = profile_module(matcher->target, module->path, module->build_id);
    if (function.module != 0 && *module->diagnosis)
        module_at(matcher->target, function.module)->diagnosis =
            profile_copy(matcher->target, module->diagnosis);
    function_id added = claim(matcher, profile_function(matcher->target, function));
    profile_check(matcher->target, added && index_function(matcher, candidate->key, *rank, added));
    return added;
}

function_id *matcher_match(struct matcher *matcher, const struct profile *source)
{
    function_id *matches = calloc(source->names.functions.count, sizeof *matches);
    if (!profile_check(matcher->target, matches != NULL))
        return NULL;
    candidate_list candidates = {0};
    matcher->source_count++;
    list_candidates(matcher, source, matches, &candidates);
    ARRAY_SORT(&candidates, compare_candidates);
    for (size_t i = 0; i < candidates.count; i++)
        matches[candidates.items[i].function] = match_by_address(matcher, &candidates.items[i]);
    uint32_t rank = 0;
    for (size_t i = 0; i < candidates.count; i++) {
        const struct candidate *candidate = &candidates.items[i];
        rank = i > 0 && candidate[-1].key == candidate->key ? rank : 0;
        function_id *match = &matches[candidate->function];
        if (*match == 0)
            *match = match_by_address(matcher, candidate);
        if (*match == 0)
            *match = match_by_order(matcher, source, candidate, &rank);
        enum inlining *inlining = &matcher->target->names.functions.items[*match].inlining;
        *inlining = inlining_of_both(*inlining, function_at(source, candidate->function)->inlining);
    }
    ARRAY_FREE(&candidates);
    if (!profile_failed(matcher->target))
        return matches;
    free(matches);
    return NULL;
}

function_id matcher_settle(struct matcher *matcher, function_id function)
{
    const struct function *method = function_at(matcher->target, function);
    if (method->kind != FUNCTION_JAVA || !*method->signature)
        return function;
    uint32_t key = interner_find(&matcher->keys, make_key(matcher, method->name, "", ""));
    function_id bare = map_get(&matcher->by_key_and_rank, map_pair(key, 0));
    return bare ? bare : function;
}

void matcher_free(struct matcher *matcher)
{
    interner_free(&matcher->keys);
    map_free(&matcher->by_key_and_rank);
    interner_free(&matcher->places);
    map_free(&matcher->by_place);
    ARRAY_FREE(&matcher->claimed_in);
    text_free(&matcher->key);
    *matcher = (struct matcher){0};
}
