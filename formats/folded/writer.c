/* Writes folded stacks in byte order. The lines can be far larger than the tree, so they are never
 * held: stacks with the same names are merged in a trie, whose branches are sorted. */
#include <inttypes.h>

#include "base/escape.h"
#include "formats/registry.h"

struct prefix {
    uint32_t parent, name;
    uint32_t first_branch; /* from 1; 0 if it has none */
    bool has_children;
    uint64_t weight;
};

/* A continuation of a prefix: "name 12", which ends the line, or "name;", which leads to `child`.
 * The two do not always sort side by side. */
struct branch {
    uint32_t parent, child;
    const char *text;
};

struct trie {
    const struct profile *profile;
    struct interner texts;
    struct text scratch;
    ARRAY(uint32_t) function_names;
    ARRAY(struct prefix) prefixes; /* 0 is the empty one */
    struct map children;
    ARRAY(struct branch) branches;
    bool failed;
};

static uint32_t keep_scratch(struct trie *trie)
{
    uint32_t number = interner_add(&trie->texts, text_span(&trie->scratch));
    trie->failed |= number == 0 || trie->scratch.failed;
    text_clear(&trie->scratch);
    return number;
}

/* Spells a name so that it cannot pass for a separator or a comment, or for nothing. */
static void append_name(struct text *out, const char *name)
{
    if (span_is(span_of(name), "#") || span_starts_with(span_of(name), "# ")) {
        text_add(out, "\\x23");
        name++;
    }
    escape_printable(out, name);
    for (size_t i = 0; i < out->size; i++)
        if (out->data[i] == ';')
            out->data[i] = ':';
    if (span_trim(text_span(out)).size == 0)
        text_add(out, "(unknown)");
}

static uint32_t function_name(struct trie *trie, function_id function)
{
    if (!trie->function_names.items[function]) {
        append_name(&trie->scratch, function_at(trie->profile, function)->name);
        trie->function_names.items[function] = keep_scratch(trie);
    }
    return trie->function_names.items[function];
}

/* name-pid/tid, as FlameGraph's own scripts have it, less what is unknown. */
static uint32_t thread_name(struct trie *trie, const struct thread *thread)
{
    append_name(&trie->scratch, *thread->name ? thread->name : thread->process);
    if (thread->pid != NO_TASK_ID)
        text_printf(&trie->scratch, "-%" PRId64, thread->pid);
    if (thread->tid != NO_TASK_ID)
        text_printf(&trie->scratch, "%c%" PRId64, thread->pid == NO_TASK_ID ? '-' : '/',
                    thread->tid);
    return keep_scratch(trie);
}

/* As in the call tree, a prefix that comes right after its parent needs no place in the map. */
static uint32_t find_child(const struct trie *trie, uint32_t parent, uint32_t name)
{
    if (!trie->prefixes.items[parent].has_children)
        return 0;
    const struct prefix *next = &trie->prefixes.items[parent + 1];
    return next->parent == parent && next->name == name
               ? parent + 1
               : map_get(&trie->children, map_pair(parent, name));
}

static uint32_t extend(struct trie *trie, uint32_t parent, uint32_t name)
{
    uint32_t child = find_child(trie, parent, name);
    if (child)
        return child;
    child = (uint32_t)trie->prefixes.count;
    trie->failed |=
        !ARRAY_PUSH(&trie->prefixes, (struct prefix){.parent = parent, .name = name}) ||
        (child != parent + 1 && !map_put(&trie->children, map_pair(parent, name), child));
    trie->prefixes.items[parent].has_children = !trie->failed;
    return trie->failed ? 0 : child;
}

static bool merge_stacks(struct trie *trie, size_t metric, bool by_thread)
{
    const struct profile *profile = trie->profile;
    uint32_t *prefix_of = calloc(profile->tree.nodes.count, sizeof *prefix_of);
    trie->failed = !prefix_of || !ARRAY_PUSH(&trie->prefixes, (struct prefix){0}) ||
                   !ARRAY_EXTEND(&trie->function_names, profile->names.functions.count);
    for (node_id id = 1; !trie->failed && id < profile->tree.nodes.count; id++) {
        const struct node *node = node_at(profile, id);
        if (node->depth > 0)
            prefix_of[id] = extend(trie, prefix_of[node->parent],
                                   function_name(trie, node_function(profile, id)));
        else if (by_thread)
            prefix_of[id] = extend(trie, 0, thread_name(trie, thread_at(profile, node->thread)));
        trie->prefixes.items[prefix_of[id]].weight += node_weights(profile, id)[metric];
    }
    free(prefix_of);
    map_free(&trie->children);
    return !trie->failed;
}

static void add_branch(struct trie *trie, const struct prefix *prefix, uint32_t child)
{
    text_append(&trie->scratch, interner_get(&trie->texts, prefix->name));
    if (child)
        text_add_char(&trie->scratch, ';');
    else
        text_printf(&trie->scratch, " %" PRIu64, prefix->weight);
    struct branch branch = {prefix->parent, child,
                            interner_get(&trie->texts, keep_scratch(trie)).data};
    trie->failed |= !ARRAY_PUSH(&trie->branches, branch);
}

static int compare_branches(const void *left, const void *right)
{
    const struct branch *a = left, *b = right;
    return a->parent != b->parent ? COMPARE(a->parent, b->parent) : strcmp(a->text, b->text);
}

static bool sort_branches(struct trie *trie)
{
    for (uint32_t id = 1; !trie->failed && id < trie->prefixes.count; id++) {
        const struct prefix *prefix = &trie->prefixes.items[id];
        if (prefix->weight > 0)
            add_branch(trie, prefix, 0);
        if (prefix->has_children)
            add_branch(trie, prefix, id);
    }
    ARRAY_SORT(&trie->branches, compare_branches);
    for (uint32_t i = (uint32_t)trie->branches.count; i > 0; i--)
        trie->prefixes.items[trie->branches.items[i - 1].parent].first_branch = i;
    return !trie->failed;
}

/* Takes the prefix's next branch, or gives NULL. */
static const struct branch *take_branch(struct trie *trie, uint32_t prefix)
{
    uint32_t *next = &trie->prefixes.items[prefix].first_branch;
    if (*next == 0 || *next > trie->branches.count ||
        trie->branches.items[*next - 1].parent != prefix)
        return NULL;
    return &trie->branches.items[(*next)++ - 1];
}

static bool write_lines(struct trie *trie, FILE *stream)
{
    struct text *line = &trie->scratch;
    for (uint32_t at = 0; !line->failed && !ferror(stream);) {
        const struct branch *branch = take_branch(trie, at);
        if (branch && branch->child) {
            text_add(line, branch->text);
            at = branch->child;
        } else if (branch) {
            fwrite(text_string(line), 1, line->size, stream);
            fprintf(stream, "%s\n", branch->text);
        } else if (at != 0) {
            const struct prefix *done = &trie->prefixes.items[at];
            text_cut(line, line->size - interner_get(&trie->texts, done->name).size - 1);
            at = done->parent;
        } else {
            break;
        }
    }
    return !line->failed;
}

static bool write_folded(struct profile *profile, const struct write_options *options, FILE *stream,
                         struct error *error)
{
    size_t metric;
    if (!profile_choose_metric(profile, options->metric, &metric, error))
        return false;
    struct trie trie = {.profile = profile};
    bool ok = merge_stacks(&trie, metric, options->by_thread) && sort_branches(&trie) &&
              write_lines(&trie, stream);
    interner_free(&trie.texts);
    text_free(&trie.scratch);
    ARRAY_FREE(&trie.function_names);
    ARRAY_FREE(&trie.prefixes);
    ARRAY_FREE(&trie.branches);
    return ok || error_no_memory(error);
}

const struct writer folded_writer = {
    .name = "folded", .extensions = {".folded", ".collapsed"}, .write = write_folded};
