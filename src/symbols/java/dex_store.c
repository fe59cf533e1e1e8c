/* Searches the files given with --dex and the directories of symbols for an archive, by its name
 * without the extension. Each directory is indexed once, and archives are cached, as are the
 * reasons why some could not be read. */
#include "symbols/java/dex_store.h"

#include "base/decode.h"
#include "base/input.h"
#include "base/path.h"

#define INSTALLED_STEM "base"

static const char *const extensions[] = {".apk", ".jar", ".dex", ".vdex", ".odex"};

static bool check(struct dex_store *store, bool is_allocated)
{
    store->is_out_of_memory |= !is_allocated;
    return is_allocated;
}

static void load(struct stored_archive *archive)
{
    struct input input;
    struct span bytes;
    if (!input_open_decoded(&input, archive->host_path, &archive->refusal))
        return;
    struct span head = input_peek(&input, DEX_HEADER_BYTES);
    if (!error_forward(&archive->refusal, &input.failure) ||
        !dex_archive_check_head(head, &archive->refusal) ||
        !input_take_all(&input, &bytes, &archive->refusal) ||
        !dex_archive_read(&archive->parts, bytes, &archive->refusal)) {
        error_add_context(&archive->refusal, archive->host_path);
        dex_archive_free(&archive->parts);
    }
    input_close(&input);
}

struct stored_archive *dex_store_open(struct dex_store *store, const char *host_path)
{
    uint32_t number = interner_add(&store->host_paths, span_of(host_path));
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers, so that they stay put */
    if (!check(store, number && ARRAY_EXTEND(&store->archives, (size_t)number + 1)))
        return NULL;
    struct stored_archive *archive = store->archives.items[number];
    if (!archive && (archive = calloc(1, sizeof *archive))) {
        store->archives.items[number] = archive;
        archive->host_path = interner_get(&store->host_paths, number).data;
        load(archive);
    }
    return check(store, archive && archive->refusal.kind != ERROR_MEMORY) ? archive : NULL;
}

struct stored_archive *dex_store_try(struct dex_store *store, const char *host_path,
                                     struct text *diagnosis)
{
    struct stored_archive *archive = dex_store_open(store, host_path);
    if (!archive || archive->refusal.kind == ERROR_NONE)
        return archive;
    text_printf(diagnosis, "%s\n", archive->refusal.message);
    return NULL;
}

/* The base name without its extension. */
static struct span stem_of(struct span path)
{
    struct span name = span_after(path, span_find_last(path, '/') + 1);
    return span_first(name, span_find_last(name, '.'));
}

static const struct file_index *tree_of(struct dex_store *store, const char *root)
{
    uint32_t number = interner_add(&store->roots, span_of(root));
    bool ok = number && (number < store->trees.count ||
                         (ARRAY_EXTEND(&store->trees, (size_t)number + 1) &&
                          file_index_add_tree(&store->trees.items[number], root, NULL)));
    return check(store, ok) ? &store->trees.items[number] : NULL;
}

/* Keeps the candidates from `first` on in order of how much of the device's path they repeat. */
static void add_namesake(struct dex_store *store, dex_candidate_list *found, size_t first,
                         const char *host_path, struct span device_path)
{
    struct dex_candidate candidate = {.host_path = host_path};
    if (!check(store, ARRAY_PUSH(found, candidate)))
        return;
    size_t shared = shared_path_tail(span_of(host_path), device_path), at = found->count - 1;
    for (; at > first &&
           shared_path_tail(span_of(found->items[at - 1].host_path), device_path) < shared;
         at--)
        found->items[at] = found->items[at - 1];
    found->items[at] = candidate;
}

static void search_tree(struct dex_store *store, const char *root, struct span device_path,
                        dex_candidate_list *found, struct text *diagnosis)
{
    const struct file_index *tree = tree_of(store, root);
    size_t first = found->count;
    struct text name = {0};
    for (size_t i = 0; tree && i < COUNT_OF(extensions); i++) {
        text_clear(&name);
        text_printf(&name, "%.*s%s", SPAN_ARGS(stem_of(device_path)), extensions[i]);
        const struct indexed_file *file = file_index_first(tree, text_string(&name));
        for (; file; file = file_index_next(tree, file))
            add_namesake(store, found, first, file->path, device_path);
    }
    check(store, !name.failed);
    text_free(&name);
    if (found->count == first)
        text_printf(diagnosis, "%s: no apk, jar or dex file below it is named %.*s\n", root,
                    SPAN_ARGS(stem_of(device_path)));
}

/* Android installs each app as base.apk, whatever the build called it. */
static void add_guesses(struct dex_store *store, const char *root, dex_candidate_list *found)
{
    const struct file_index *tree = tree_of(store, root);
    for (size_t i = 0; tree && i < tree->files.count; i++) {
        struct dex_candidate guess = {tree->files.items[i].path, .is_renamed = true};
        struct span path = span_of(guess.host_path);
        if (span_ends_with(path, ".apk") && !span_is(stem_of(path), INSTALLED_STEM))
            check(store, ARRAY_PUSH(found, guess));
    }
}

void dex_store_guess(struct dex_store *store, struct span device_path, dex_candidate_list *found)
{
    const string_list *roots = &store->options->directories;
    for (size_t i = 0; span_is(stem_of(device_path), INSTALLED_STEM) && i < roots->count; i++)
        add_guesses(store, roots->items[i], found);
}

void dex_store_search(struct dex_store *store, struct span device_path, const char *extra_directory,
                      dex_candidate_list *found, struct text *diagnosis)
{
    const string_list *given = &store->options->dex_files, *roots = &store->options->directories;
    size_t first = found->count;
    for (size_t i = 0; i < given->count; i++)
        if (span_same(stem_of(span_of(given->items[i])), stem_of(device_path)))
            add_namesake(store, found, first, given->items[i], device_path);
    for (size_t i = 0; i < roots->count; i++)
        search_tree(store, roots->items[i], device_path, found, diagnosis);
    if (extra_directory)
        search_tree(store, extra_directory, device_path, found, diagnosis);
    for (size_t i = 0; i < given->count; i++)
        if (!span_same(stem_of(span_of(given->items[i])), stem_of(device_path)))
            check(store,
                  ARRAY_PUSH(found, (struct dex_candidate){given->items[i], .is_renamed = true}));
}

const offset_list *dex_store_layout(const struct dex_store *store, const char *device_path)
{
    uint32_t number = interner_find(&store->device_paths, span_of(device_path));
    return number && number < store->layouts.count ? &store->layouts.items[number] : NULL;
}

static int compare_offsets(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

void dex_store_set_layout(struct dex_store *store, const char *device_path,
                          const offset_list *offsets)
{
    uint32_t number = interner_add(&store->device_paths, span_of(device_path));
    if (!check(store, number && ARRAY_EXTEND(&store->layouts, (size_t)number + 1)))
        return;
    offset_list *layout = &store->layouts.items[number];
    layout->count = 0;
    for (size_t i = 0; i < offsets->count; i++)
        check(store, ARRAY_PUSH(layout, offsets->items[i]));
    ARRAY_SORT(layout, compare_offsets);
}

void dex_store_free(struct dex_store *store)
{
    for (size_t i = 0; i < store->archives.count; i++) {
        if (store->archives.items[i]) {
            dex_archive_free(&store->archives.items[i]->parts);
            ARRAY_FREE(&store->archives.items[i]->entries);
        }
        free(store->archives.items[i]);
    }
    for (size_t i = 0; i < store->trees.count; i++)
        file_index_free(&store->trees.items[i]);
    for (size_t i = 0; i < store->layouts.count; i++)
        ARRAY_FREE(&store->layouts.items[i]);
    ARRAY_FREE(&store->archives);
    ARRAY_FREE(&store->trees);
    ARRAY_FREE(&store->layouts);
    interner_free(&store->host_paths);
    interner_free(&store->roots);
    interner_free(&store->device_paths);
}
