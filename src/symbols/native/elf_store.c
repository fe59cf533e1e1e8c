#include "symbols/native/elf_store.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

#include "base/path.h"
#include "symbols/native/elf_details.h"
#include "symbols/native/elf_files.h"

/* Where a file was found, in order of trust. */
enum place {
    PLACE_DEVICE_PATH,
    PLACE_NAMESAKE,
    PLACE_ARCHIVE,
    PLACE_ANYWHERE, /* it has another name, and only its build id tells */
};

/* What lies below one directory. */
struct tree {
    struct file_index files, archived;
    bool are_archives_listed;
};

struct elf_store {
    const string_list *directories;
    struct elf_files files;
    struct interner roots;
    ARRAY(struct tree) trees; /* by number of root */
};

struct search {
    struct elf_store *store;
    const struct elf_query *query;
    const char *name; /* the module's base name */
    ARRAY(struct elf_image *) accepted;
    struct interner tried;
    struct text path, *diagnosis;
};

struct elf_store *elf_store_new(const string_list *directories)
{
    struct elf_store *store = calloc(1, sizeof *store);
    if (store)
        store->directories = directories;
    return store;
}

void elf_store_free(struct elf_store *store)
{
    if (!store)
        return;
    for (size_t i = 0; i < store->trees.count; i++) {
        file_index_free(&store->trees.items[i].files);
        file_index_free(&store->trees.items[i].archived);
    }
    ARRAY_FREE(&store->trees);
    interner_free(&store->roots);
    elf_files_free(&store->files);
    free(store);
}

static bool check(struct elf_store *store, bool is_allocated)
{
    store->files.is_out_of_memory |= !is_allocated;
    return !store->files.is_out_of_memory;
}

/* Valid until the next call. NULL when memory runs out. */
static struct tree *tree_of(struct elf_store *store, const char *root)
{
    static const char *const hidden[] = {".build-id", ".debug", NULL};
    uint32_t number = interner_add(&store->roots, span_of(root));
    if (number && number < store->trees.count)
        return &store->trees.items[number];
    bool ok = number && ARRAY_EXTEND(&store->trees, (size_t)number + 1) &&
              file_index_add_tree(&store->trees.items[number].files, root, hidden);
    return check(store, ok) ? &store->trees.items[number] : NULL;
}

static void consider(struct search *search, const char *path, bool explains)
{
    if (interner_find(&search->tried, span_of(path)) ||
        !check(search->store, interner_add(&search->tried, span_of(path))))
        return;
    const char *refusal;
    struct elf_image *image = elf_files_open(&search->store->files, path, &refusal);
    if (image &&
        elf_check_build(image, search->query->build_id, explains ? search->diagnosis : NULL))
        check(search->store, ARRAY_PUSH(&search->accepted, image));
    else if (!image && explains)
        text_printf(search->diagnosis, "%s: %s\n", path, refusal);
}

static void consider_named(struct search *search, const struct file_index *index, const char *stem,
                           const char *extension)
{
    text_clear(&search->path);
    text_printf(&search->path, "%s%s", stem, extension);
    const struct indexed_file *file = file_index_first(index, text_string(&search->path));
    for (; file; file = file_index_next(index, file))
        consider(search, file->path, true);
}

static void consider_namesakes(struct search *search, const struct file_index *index)
{
    static const char *const extensions[] = {"", ".debug", ".dbg", ".sym"};
    const char *build_id = search->query->build_id;
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (!is_archive_name(search->name))
            consider_named(search, index, search->name, extensions[i]);
        /* In a .build-id tree, the first two digits are the directory. */
        if (strlen(build_id) > 2)
            consider_named(search, index, build_id + 2, extensions[i]);
    }
}

static void list_archives(struct search *search, struct tree *tree)
{
    for (size_t i = 0; !tree->are_archives_listed && i < tree->files.files.count; i++) {
        const char *path = tree->files.files.items[i].path;
        const char *refusal = is_archive_name(path) ? elf_files_list_archive(&search->store->files,
                                                                             path, &tree->archived)
                                                    : NULL;
        if (refusal)
            text_printf(search->diagnosis, "%s: %s\n", path, refusal);
    }
    tree->are_archives_listed = true;
}

static void consider_all(struct search *search, const struct file_index *index)
{
    for (size_t i = 0; i < index->files.count; i++)
        if (!is_archive_name(index->files.items[i].path))
            consider(search, index->files.items[i].path, false);
}

static void search_in(struct search *search, const char *root, enum place place)
{
    const char *device_path = search->query->device_path;
    if (place == PLACE_DEVICE_PATH) {
        if (*search->name && !strchr(device_path, '!') && !is_archive_name(device_path))
            consider(search, path_join(&search->path, root, device_path), true);
        return;
    }
    struct tree *tree = tree_of(search->store, root);
    if (tree && place == PLACE_NAMESAKE) {
        consider_namesakes(search, &tree->files);
    } else if (tree && place == PLACE_ARCHIVE) {
        list_archives(search, tree);
        consider_namesakes(search, &tree->archived);
    } else if (tree) {
        consider_all(search, &tree->files);
        consider_all(search, &tree->archived);
    }
}

/* NULL after the last. */
static const char *root_at(const struct search *search, size_t position)
{
    const string_list *own = search->store->directories;
    if (position < own->count)
        return own->items[position];
    return position == own->count ? search->query->extra_directory : NULL;
}

static void search_roots(struct search *search, enum place place)
{
    for (size_t i = 0; root_at(search, i); i++)
        search_in(search, root_at(search, i), place);
}

static bool has_found_lines(const struct search *search)
{
    for (size_t i = 0; i < search->accepted.count; i++)
        if (elf_has_lines(search->accepted.items[i]))
            return true;
    return false;
}

static unsigned debug_worth(const struct elf_image *image)
{
    return 2U * image->details->has_lines + (image->details->symtab != NULL);
}

/* Makes `other` the debug file of `image`, if it is of the same build and tells more. */
static void offer_debug_file(struct elf_image *image, struct elf_image *other)
{
    struct elf_details *details = image->details;
    if (details->is_loaded || !other ||
        debug_worth(other) <= debug_worth(details->debug_file ? details->debug_file : image))
        return;
    GElf_Word wanted_crc;
    size_t size;
    if (*image->build_id) {
        if (strcmp(image->build_id, other->build_id) == 0)
            details->debug_file = other;
    } else if (dwelf_elf_gnu_debuglink(details->file.elf, &wanted_crc)) {
        const char *bytes = elf_rawfile(other->details->file.elf, &size);
        if (bytes && crc32_z(0, (const Bytef *)bytes, size) == wanted_crc)
            details->debug_file = other;
    }
}

static void offer_path(struct search *search, struct elf_image *image, const char *path)
{
    const char *refusal;
    if (!elf_has_lines(image))
        offer_debug_file(image, elf_files_open(&search->store->files, path, &refusal));
}

static void offer_named(struct search *search, struct elf_image *image, const char *name)
{
    for (size_t i = 0; root_at(search, i); i++) {
        const struct tree *tree = tree_of(search->store, root_at(search, i));
        const struct indexed_file *file = tree ? file_index_first(&tree->files, name) : NULL;
        for (; file; file = file_index_next(&tree->files, file))
            offer_path(search, image, file->path);
    }
}

static void find_debug_file(struct search *search, struct elf_image *image)
{
    if (image->details->is_loaded || elf_has_lines(image))
        return;
    for (size_t i = 0; i < search->accepted.count; i++)
        offer_debug_file(image, search->accepted.items[i]);
    GElf_Word crc;
    const char *link = dwelf_elf_gnu_debuglink(image->details->file.elf, &crc);
    if (link)
        offer_named(search, image, path_base_name(link));
    if (*image->build_id) {
        text_clear(&search->path);
        text_printf(&search->path, "%s.debug", image->build_id + 2);
        offer_named(search, image, text_string(&search->path));
    }
}

static void find_debug_files(struct search *search)
{
    for (size_t i = 0; i < search->accepted.count; i++)
        find_debug_file(search, search->accepted.items[i]);
}

/* Hands over what was accepted, and ends the search. */
static bool deliver(struct search *search, elf_image_list *found)
{
    struct elf_store *store = search->store;
    find_debug_files(search);
    for (size_t i = 0; i < search->accepted.count; i++)
        check(store, elf_load_symbols(search->accepted.items[i]) &&
                         ARRAY_PUSH(found, search->accepted.items[i]));
    check(store, !search->path.failed && !(search->diagnosis && search->diagnosis->failed));
    ARRAY_FREE(&search->accepted);
    interner_free(&search->tried);
    text_free(&search->path);
    return !store->files.is_out_of_memory;
}

/* Of "/data/app/base.apk!libfoo.so" too. */
static const char *library_name(const char *device_path)
{
    const char *name = path_base_name(device_path);
    const char *mark = strrchr(name, '!');
    return mark ? mark + 1 : name;
}

bool elf_store_find(struct elf_store *store, const struct elf_query *query, elf_image_list *found,
                    struct text *diagnosis)
{
    struct search search = {.store = store,
                            .query = query,
                            .name = library_name(query->device_path),
                            .diagnosis = diagnosis};
    search_roots(&search, PLACE_DEVICE_PATH);
    if (!*query->build_id || !has_found_lines(&search))
        search_roots(&search, PLACE_NAMESAKE);
    find_debug_files(&search);
    if (!has_found_lines(&search))
        search_roots(&search, PLACE_ARCHIVE);
    if (*query->build_id && !has_found_lines(&search))
        search_roots(&search, PLACE_ANYWHERE);
    for (size_t i = 0; search.accepted.count == 0 && root_at(&search, i); i++)
        text_printf(diagnosis, "%s: nothing else below it has this name%s\n", root_at(&search, i),
                    *query->build_id ? " or build id" : "");
    return deliver(&search, found);
}

const struct elf_image *elf_store_open(struct elf_store *store, const char *host_path,
                                       struct error *error)
{
    const struct elf_query query = {.device_path = host_path, .build_id = ""};
    struct search search = {.store = store, .query = &query};
    const char *refusal;
    struct elf_image *image = elf_files_open(&store->files, host_path, &refusal);
    elf_image_list found = {0};
    check(store, !image || ARRAY_PUSH(&search.accepted, image));
    bool ok = deliver(&search, &found) || error_no_memory(error);
    ARRAY_FREE(&found);
    if (ok && !image)
        error_record(error, ERROR_INPUT, "%s: %s", host_path, refusal);
    return ok ? image : NULL;
}

bool elf_store_list(struct elf_store *store, const char *directory, elf_image_list *found)
{
    const struct elf_query query = {"", "", directory};
    struct search search = {.store = store, .query = &query};
    const struct tree *tree = tree_of(store, directory);
    if (tree)
        consider_all(&search, &tree->files);
    return deliver(&search, found);
}
