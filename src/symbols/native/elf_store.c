/* Searches for a module's file with the cheapest method first: by device path, by name, inside
 * archives, and last by reading the build id of every file. A file without lines is then paired
 * with its separate debug file. */
#include "symbols/native/elf_store.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

#include "base/path.h"
#include "symbols/native/elf_details.h"
#include "symbols/native/symbol_dir.h"

struct elf_store {
    const string_list *directories;
    struct elf_cache files;
    struct interner roots;
    ARRAY(struct symbol_dir) symbol_dirs; /* by number of root */
};

struct search {
    struct elf_store *store;
    const struct elf_query *query;
    const char *name; /* the module's base name */
    image_list accepted;
    struct interner accepted_paths, reasons;
    struct text path, reason;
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
    for (size_t i = 0; i < store->symbol_dirs.count; i++)
        symbol_dir_free(&store->symbol_dirs.items[i]);
    ARRAY_FREE(&store->symbol_dirs);
    interner_free(&store->roots);
    elf_cache_free(&store->files);
    free(store);
}

static bool check(struct elf_store *store, bool is_allocated)
{
    store->files.is_out_of_memory |= !is_allocated;
    return !store->files.is_out_of_memory;
}

/* Valid until the next call. NULL when memory runs out. */
static struct symbol_dir *symbol_dir_of(struct elf_store *store, const char *root)
{
    uint32_t number = interner_add(&store->roots, span_of(root));
    if (!check(store, number && ARRAY_EXTEND(&store->symbol_dirs, (size_t)number + 1)))
        return NULL;
    struct symbol_dir *symbol_dir = &store->symbol_dirs.items[number];
    symbol_dir->root = interner_get(&store->roots, number).data;
    symbol_dir->files = &store->files;
    return symbol_dir;
}

/* The directories of a search, in order. NULL after the last. */
static struct symbol_dir *symbol_dir_at(const struct search *search, size_t position)
{
    const string_list *own = search->store->directories;
    const char *extra = position == own->count ? search->query->extra_directory : NULL;
    const char *root = position < own->count ? own->items[position] : extra;
    return root ? symbol_dir_of(search->store, root) : NULL;
}

/* Moves the reason that has been written into the diagnosis, unless it is there already. */
static void file_reason(struct search *search)
{
    if (search->reason.size > 0)
        check(search->store, interner_add(&search->reasons, text_span(&search->reason)));
    text_clear(&search->reason);
}

static void admit(struct search *search, struct elf_image *image)
{
    uint32_t number = interner_add(&search->accepted_paths, span_of(image->host_path));
    check(search->store,
          number && (number <= search->accepted.count || ARRAY_PUSH(&search->accepted, image)));
}

/* Opens an ELF file of that build. Otherwise returns NULL, and records the reason. */
static struct elf_image *open_build(struct search *search, const char *path, const char *build_id)
{
    const char *refusal;
    struct elf_image *image = elf_cache_open(&search->store->files, path, &refusal);
    if (!image)
        text_printf(&search->reason, "%s: %s\n", path, refusal);
    else if (!elf_check_build(image, build_id, &search->reason))
        image = NULL;
    file_reason(search);
    return image;
}

static void consider(struct search *search, const char *path)
{
    struct elf_image *image = open_build(search, path, search->query->build_id);
    if (image)
        admit(search, image);
}

static const char *compose_name(struct search *search, const char *stem, const char *extension)
{
    text_clear(&search->path);
    text_printf(&search->path, "%s%s", stem, extension);
    return text_string(&search->path);
}

static void consider_named(struct search *search, const struct file_index *index, const char *stem)
{
    static const char *const extensions[] = {"", ".debug", ".dbg", ".sym"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        const struct indexed_file *file =
            file_index_first(index, compose_name(search, stem, extensions[i]));
        for (; file; file = file_index_next(index, file))
            consider(search, file->path);
    }
}

static void search_device_paths(struct search *search)
{
    const char *path = search->query->device_path;
    if (!*search->name || strchr(path, '!') || is_archive_name(path))
        return;
    const struct symbol_dir *symbol_dir;
    for (size_t i = 0; (symbol_dir = symbol_dir_at(search, i)); i++)
        consider(search, path_join(&search->path, symbol_dir->root, path));
}

static void search_names(struct search *search, enum symbol_dir_part part)
{
    const char *build_id = search->query->build_id;
    struct symbol_dir *symbol_dir;
    for (size_t i = 0; (symbol_dir = symbol_dir_at(search, i)); i++) {
        const struct file_index *index = symbol_dir_paths(symbol_dir, part);
        if (!is_archive_name(search->name))
            consider_named(search, index, search->name);
        if (strlen(build_id) > BUILD_ID_DIRECTORY_DIGITS)
            consider_named(search, index, build_id + BUILD_ID_DIRECTORY_DIGITS);
    }
}

static void accept_builds(struct search *search, const image_list *images)
{
    for (size_t i = 0; i < images->count; i++)
        if (elf_check_build(images->items[i], search->query->build_id, NULL))
            admit(search, images->items[i]);
}

/* The last resort, for a file that has been renamed or a library that is known only by its APK. */
static void search_build_ids(struct search *search)
{
    struct symbol_dir *symbol_dir;
    for (size_t i = 0; (symbol_dir = symbol_dir_at(search, i)); i++) {
        accept_builds(search, symbol_dir_images(symbol_dir, SYMBOL_DIR_FILES));
        if (search->accepted.count == 0 && is_archive_name(search->name))
            accept_builds(search, symbol_dir_images(symbol_dir, SYMBOL_DIR_ARCHIVED));
    }
}

static unsigned debug_worth(const struct elf_image *image)
{
    return 2U * (image->details->debug_line != NULL) + (image->details->symtab != NULL);
}

static unsigned best_worth(const struct elf_image *image)
{
    return debug_worth(image->details->debug_file ? image->details->debug_file : image);
}

/* Makes `other`, which is of the same build, the debug file of `image` if it is the best so far. */
static void offer_debug_file(struct elf_image *image, struct elf_image *other)
{
    if (debug_worth(other) > best_worth(image))
        image->details->debug_file = other;
}

static bool has_checksum(struct search *search, const struct elf_image *image, GElf_Word checksum)
{
    size_t size;
    const char *bytes = elf_rawfile(image->details->file.elf, &size);
    if (bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum)
        return true;
    text_printf(&search->reason, "%s: its checksum is not the one in the debug link\n",
                image->host_path);
    file_reason(search);
    return false;
}

/* The checksum is what vouches for a debug file when there is no build id. */
static void offer_named(struct search *search, struct elf_image *image, const char *name,
                        GElf_Word checksum)
{
    struct symbol_dir *symbol_dir;
    for (size_t i = 0; (symbol_dir = symbol_dir_at(search, i)); i++) {
        const struct file_index *index = symbol_dir_paths(symbol_dir, SYMBOL_DIR_FILES);
        const struct indexed_file *file = file_index_first(index, name);
        for (; file && !elf_has_lines(image); file = file_index_next(index, file)) {
            struct elf_image *other = open_build(search, file->path, image->build_id);
            if (other && other != image &&
                (*image->build_id || has_checksum(search, other, checksum)))
                offer_debug_file(image, other);
        }
    }
}

/* Most of these places hold nothing, which is not worth a line of the diagnosis. */
static void offer_path(struct search *search, struct elf_image *image, GElf_Word checksum)
{
    const char *path = text_string(&search->path);
    struct elf_image *other = !elf_has_lines(image) && path_is_file(path)
                                  ? open_build(search, path, image->build_id)
                                  : NULL;
    if (other && other != image && (*image->build_id || has_checksum(search, other, checksum)))
        offer_debug_file(image, other);
}

/* The places in which gdb and perf look. `link` may be NULL. */
static void offer_usual_places(struct search *search, struct elf_image *image, const char *link,
                               GElf_Word checksum)
{
    static const struct {
        const char *before, *after; /* what stands before and after the file's own directory */
    } places[] = {{"", ""}, {"", ".debug/"}, {SYSTEM_DEBUG_DIRECTORY "/", ""}};
    const char *own = image->host_path;
    for (size_t i = 0; link && i < COUNT_OF(places); i++) {
        text_clear(&search->path);
        text_printf(&search->path, "%s%.*s%s%s", places[i].before, (int)(path_base_name(own) - own),
                    own, places[i].after, path_base_name(link));
        offer_path(search, image, checksum);
    }
    for (size_t i = 0; host_build_path(&search->path, image->build_id, i); i++)
        offer_path(search, image, checksum);
}

static void find_debug_file(struct search *search, struct elf_image *image)
{
    if (image->details->is_loaded || elf_has_lines(image))
        return;
    for (size_t i = 0; *image->build_id && i < search->accepted.count; i++)
        if (strcmp(image->build_id, search->accepted.items[i]->build_id) == 0)
            offer_debug_file(image, search->accepted.items[i]);
    GElf_Word checksum = 0;
    const char *link = dwelf_elf_gnu_debuglink(image->details->file.elf, &checksum);
    if (link)
        offer_named(search, image, path_base_name(link), checksum);
    if (*image->build_id)
        offer_named(search, image,
                    compose_name(search, image->build_id + BUILD_ID_DIRECTORY_DIGITS, ".debug"),
                    checksum);
    offer_usual_places(search, image, link, checksum);
}

/* Pairs the accepted files with their debug files. Returns whether any is not merely stripped. */
static bool settle(struct search *search)
{
    bool is_enough = false;
    for (size_t i = 0; i < search->accepted.count; i++) {
        find_debug_file(search, search->accepted.items[i]);
        is_enough |= best_worth(search->accepted.items[i]) > 0;
    }
    return is_enough;
}

/* Hands over the accepted files, and ends the search. `diagnosis` may be NULL. */
static bool deliver(struct search *search, elf_image_list *found, struct text *diagnosis)
{
    struct elf_store *store = search->store;
    settle(search);
    for (size_t i = 0; i < search->accepted.count; i++)
        check(store, elf_load_symbols(search->accepted.items[i]) &&
                         ARRAY_PUSH(found, search->accepted.items[i]));
    for (uint32_t i = 1; diagnosis && i <= search->reasons.entries.count; i++)
        text_append(diagnosis, interner_get(&search->reasons, i));
    check(store,
          !search->path.failed && !search->reason.failed && !(diagnosis && diagnosis->failed));
    ARRAY_FREE(&search->accepted);
    interner_free(&search->accepted_paths);
    interner_free(&search->reasons);
    text_free(&search->path);
    text_free(&search->reason);
    return !store->files.is_out_of_memory;
}

static void explain_absence(struct search *search)
{
    const struct symbol_dir *symbol_dir;
    for (size_t i = 0; (symbol_dir = symbol_dir_at(search, i)); i++) {
        text_append(&search->reason, text_span(&symbol_dir->broken_archives));
        text_printf(&search->reason, "%s: no other file below it has this name%s\n",
                    symbol_dir->root, *search->query->build_id ? " or build id" : "");
        file_reason(search);
    }
}

/* The library's base name, also in a path such as "/data/app/base.apk!libfoo.so". */
static const char *library_name(const char *device_path)
{
    const char *name = path_base_name(device_path);
    const char *mark = strrchr(name, '!');
    return mark ? mark + 1 : name;
}

bool elf_store_find(struct elf_store *store, const struct elf_query *query, elf_image_list *found,
                    struct text *diagnosis)
{
    struct search search = {
        .store = store, .query = query, .name = library_name(query->device_path)};
    if (query->host_path)
        consider(&search, query->host_path);
    search_device_paths(&search);
    if (!*query->build_id || search.accepted.count == 0 || !elf_has_lines(search.accepted.items[0]))
        search_names(&search, SYMBOL_DIR_FILES);
    if (!settle(&search))
        search_names(&search, SYMBOL_DIR_ARCHIVED);
    if (*query->build_id && !settle(&search))
        search_build_ids(&search);
    if (search.accepted.count == 0)
        explain_absence(&search);
    return deliver(&search, found, diagnosis);
}

bool elf_store_find_on_host(struct elf_store *store, const struct recorded_file *recorded,
                            const struct elf_image **image, struct text *diagnosis)
{
    *image = host_file_find(&store->files, recorded, diagnosis);
    return !store->files.is_out_of_memory;
}

const struct elf_image *elf_store_open(struct elf_store *store, const char *host_path,
                                       struct error *error)
{
    struct search search = {.store = store,
                            .query = &(struct elf_query){.device_path = host_path, .build_id = ""}};
    const char *refusal;
    struct elf_image *image = elf_cache_open(&store->files, host_path, &refusal);
    if (image)
        admit(&search, image);
    elf_image_list found = {0};
    bool ok = deliver(&search, &found, NULL) || error_no_memory(error);
    ARRAY_FREE(&found);
    if (ok && !image)
        error_record(error, ERROR_INPUT, "%s: %s", host_path, refusal);
    return ok ? image : NULL;
}

bool elf_store_list(struct elf_store *store, const char *directory, elf_image_list *found)
{
    struct elf_query query = {.device_path = "", .build_id = "", .extra_directory = directory};
    struct search search = {.store = store, .query = &query};
    struct symbol_dir *symbol_dir = symbol_dir_of(store, directory);
    if (symbol_dir)
        accept_builds(&search, symbol_dir_images(symbol_dir, SYMBOL_DIR_FILES));
    return deliver(&search, found, NULL);
}

bool elf_store_rename(struct elf_store *store, const char *from, const char *to)
{
    elf_cache_rename(&store->files, from, to);
    return !store->files.is_out_of_memory;
}
