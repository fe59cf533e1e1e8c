/* Finds a mapping's file by its path, or else by its code, and checks each block against it. */
#include "formats/qtrace/block_locator.h"

#include <stdio.h>

#include "base/path.h"
#include "formats/qtrace/kernel_fit.h"

/* Where ARM Linux puts its modules, just before its own code, unless it leaves less to user space.
 */
#define USUAL_KERNEL_START 0xBF000000U
#define LOWEST_KERNEL_START 0x40000000U
/* The kernel puts a program below this only if it was linked for that address. */
#define LOWEST_MOVABLE_PROGRAM 0x10000000U

enum { MOST_SEARCHES_PER_PAGE = 8 };

static bool check(struct block_locator *locator, bool is_allocated)
{
    return is_allocated || error_no_memory(&locator->failure);
}

static struct guest_file *file_for(struct block_locator *locator, const char *path,
                                   const struct elf_image *image)
{
    uint32_t number = interner_add(&locator->paths, span_of(path));
    path = interner_get(&locator->paths, number).data;
    for (size_t i = 0; i < locator->files.count; i++)
        if (locator->files.items[i]->path == path && locator->files.items[i]->image == image)
            return locator->files.items[i];
    struct guest_file *file = calloc(1, sizeof *file);
    if (number == 0 || !file || !ARRAY_PUSH(&locator->files, file)) {
        error_no_memory(&locator->failure);
        free(file);
        return locator->anonymous;
    }
    *file = (struct guest_file){
        .index = (uint32_t)locator->files.count - 1, .path = path, .image = image};
    return file;
}

/* Sets `chosen` if the file fits the trace, and else keeps the first reason for a refusal. */
static bool try_kernel(struct block_locator *locator, const char *path,
                       const struct elf_image **chosen, struct error *error)
{
    const struct elf_image *image = elf_store_open(locator->symbols->elf, path, error);
    if (!image)
        return false;
    if (!image->is_arm32)
        return error_set(error, ERROR_INPUT, "%s: this is not a 32-bit ARM kernel", path);
    if (image->sections.count > 0 && image->sections.items[0].address >= LOWEST_KERNEL_START)
        locator->kernel_start =
            (uint32_t)MIN_OF(image->sections.items[0].address, USUAL_KERNEL_START);
    struct text evidence = {0};
    if (kernel_fits(locator->table, image, &evidence)) {
        *chosen = image;
        text_clear(&locator->kernel_refusal);
    } else if (locator->kernel_refusal.size == 0) {
        text_printf(&locator->kernel_refusal, "%s is not the kernel that ran: %s", path,
                    text_string(&evidence));
    }
    check(locator, !evidence.failed && !locator->kernel_refusal.failed);
    text_free(&evidence);
    return true;
}

static bool open_kernel(struct block_locator *locator, struct error *error)
{
    const struct symbol_options *options = locator->symbols->options;
    const struct elf_image *image = NULL;
    struct text own = {0};
    path_join(&own, text_string(&locator->own_directory), "kernel");
    bool ok = check(locator, !own.failed);
    if (ok && (options->kernel || path_is_file(own.data)))
        ok = try_kernel(locator, options->kernel ? options->kernel : own.data, &image, error);
    for (size_t i = 0; ok && !image && i < options->other_kernels.count; i++)
        ok = try_kernel(locator, options->other_kernels.items[i], &image, error);
    locator->kernel = ok ? file_for(locator, "/kernel", image) : NULL;
    if (ok && locator->kernel_refusal.size > 0)
        text_printf(&locator->kernel->diagnosis, "%s\n", locator->kernel_refusal.data);
    else if (ok && !image)
        text_printf(&locator->kernel->diagnosis, "no --kernel was given, and there is no %s\n",
                    own.data);
    text_free(&own);
    return ok;
}

bool block_locator_open(struct block_locator *locator, const struct qtrace *trace,
                        struct symbols *symbols, struct error *error)
{
    *locator = (struct block_locator){
        .table = &trace->table,
        .symbols = symbols,
        .trace_directory = trace->directory,
        .kernel_start = USUAL_KERNEL_START,
        .compared_with = calloc(trace->table.blocks.count, sizeof *locator->compared_with)};
    path_join(&locator->own_directory, trace->directory, "symbols");
    check(locator, locator->compared_with && !locator->own_directory.failed);
    locator->anonymous = file_for(locator, "[unknown]", NULL);
    bool ok = open_kernel(locator, error);
    return error_forward(error, &locator->failure) && ok;
}

void block_locator_close(struct block_locator *locator)
{
    for (size_t i = 0; i < locator->files.count; i++) {
        text_free(&locator->files.items[i]->diagnosis);
        free(locator->files.items[i]);
    }
    ARRAY_FREE(&locator->files);
    ARRAY_FREE(&locator->by_mapping);
    ARRAY_FREE(&locator->guesses);
    ARRAY_FREE(&locator->everything);
    text_free(&locator->own_directory);
    text_free(&locator->kernel_refusal);
    interner_free(&locator->paths);
    map_free(&locator->searches_by_page);
    mapping_scan_free(&locator->scan);
    free(locator->compared_with);
}

/* The user's directories, then the trace's own; NULL past the last. */
static const char *directory_at(const struct block_locator *locator, size_t index)
{
    const string_list *given = &locator->symbols->options->directories;
    if (index == given->count)
        return text_string(&locator->own_directory);
    return index < given->count ? given->items[index] : NULL;
}

static enum code_match compare(const struct block_locator *locator, const struct block *block,
                               struct block_location location)
{
    return compare_loaded(locator->table, block,
                          (struct loaded_image){location.file->image, location.bias});
}

static uint32_t bias_without_image(const struct guest_mapping *mapping)
{
    bool is_fixed = *mapping->program && mapping->original_start < LOWEST_MOVABLE_PROGRAM;
    return is_fixed ? 0 : mapping->original_start - mapping->original_offset;
}

static struct block_location place_by_path(struct block_locator *locator, const struct block *block,
                                           const struct guest_mapping *mapping, const char *path)
{
    const struct elf_query query = {.device_path = path,
                                    .build_id = "",
                                    .extra_directory = text_string(&locator->own_directory)};
    elf_image_list found = {0};
    struct text diagnosis = {0};
    check(locator, elf_store_find(locator->symbols->elf, &query, &found, &diagnosis));
    struct loaded_image loaded = {NULL, bias_without_image(mapping)};
    for (size_t i = found.count; i-- > 0;) {
        if (found.items[i]->is_arm32)
            loaded = load_at_mapping(found.items[i], mapping);
        else
            text_printf(&diagnosis, "%s: not for 32-bit ARM\n", found.items[i]->host_path);
    }
    /* A file of the same name that holds the recorded code is better than one in the right
     * place. */
    if (found.count > 1 && compare_loaded(locator->table, block, loaded) == CODE_DIFFERENT) {
        struct loaded_image better = search_by_code(locator->table, block, mapping, &found);
        loaded = better.image ? better : loaded;
    }
    struct guest_file *file = file_for(locator, path, loaded.image);
    if (!loaded.image && file->diagnosis.size == 0)
        text_append(&file->diagnosis, text_span(&diagnosis));
    check(locator, !diagnosis.failed && !file->diagnosis.failed);
    text_free(&diagnosis);
    ARRAY_FREE(&found);
    return (struct block_location){file, loaded.bias};
}

/* A directory of symbols mirrors the device's, so a path inside it is taken for the device's path.
 */
static const char *device_path_of(const struct block_locator *locator, const char *host_path)
{
    for (size_t i = 0; directory_at(locator, i); i++) {
        struct span directory = span_of(directory_at(locator, i));
        while (span_ends_with(directory, "/"))
            directory.size--;
        if (strncmp(host_path, directory.data, directory.size) == 0 &&
            host_path[directory.size] == '/')
            return host_path + directory.size + strspn(host_path + directory.size, "/") - 1;
    }
    return host_path;
}

static const elf_image_list *all_images(struct block_locator *locator)
{
    for (size_t i = 0; !locator->has_listed && directory_at(locator, i); i++)
        if (path_is_directory(directory_at(locator, i)))
            check(locator, elf_store_list(locator->symbols->elf, directory_at(locator, i),
                                          &locator->everything));
    locator->has_listed = true;
    return &locator->everything;
}

static struct block_location place_found(struct block_locator *locator, struct loaded_image found)
{
    struct guest_file *file =
        file_for(locator, device_path_of(locator, found.image->host_path), found.image);
    file->is_recovered = true;
    return (struct block_location){file, found.bias};
}

/* The result's file is NULL if nothing matches. */
static struct block_location place_by_code(struct block_locator *locator, const struct block *block)
{
    uint32_t page = block->address / QTRACE_PAGE_BYTES;
    uint32_t miss_count = map_get(&locator->searches_by_page, page);
    if (miss_count == MOST_SEARCHES_PER_PAGE)
        return (struct block_location){0};
    struct loaded_image found = search_by_code(locator->table, block, NULL, all_images(locator));
    if (found.image)
        return place_found(locator, found);
    check(locator, map_put(&locator->searches_by_page, page, miss_count + 1));
    return (struct block_location){0};
}

static struct block_location place_unnamed(struct block_locator *locator,
                                           const struct guest_mapping *mapping)
{
    char path[32];
    snprintf(path, sizeof path, "[mapping %08x]", mapping->original_start);
    struct guest_file *file = file_for(locator, path, NULL);
    if (file->diagnosis.size == 0)
        text_add(&file->diagnosis, "the emulator recorded no path, and no ELF file under the "
                                   "directories of symbols holds the recorded code\n");
    return (struct block_location){file, bias_without_image(mapping)};
}

/* A program can put anything in argv[0], so that name counts only if no other file fits the code
 * better.
 */
static struct block_location recover(struct block_locator *locator, const struct block *block,
                                     const struct guest_mapping *mapping)
{
    struct block_location named = {0};
    if (*mapping->program)
        named = place_by_path(locator, block, mapping, mapping->program);
    const struct elf_image *favourite = named.file ? named.file->image : NULL;
    const elf_image_list *images = all_images(locator);
    scan_result blocks = {0};
    if (images->count > 0)
        blocks = mapping_scan_find(&locator->scan, SCAN_BLOCKS, locator->trace_directory, mapping,
                                   &locator->failure);
    struct loaded_image found =
        search_by_blocks(locator->table, blocks, mapping, images, favourite);
    if (found.image && (found.image != favourite || *mapping->program != '/'))
        return place_found(locator, found);
    if (!named.file)
        return place_unnamed(locator, mapping);
    named.file->is_recovered = true;
    return named;
}

static struct block_location place_mapped(struct block_locator *locator, const struct block *block,
                                          const struct guest_mapping *mapping)
{
    if (!check(locator, ARRAY_EXTEND(&locator->by_mapping, (size_t)mapping->number + 1)))
        return (struct block_location){locator->anonymous, 0};
    struct block_location *known = &locator->by_mapping.items[mapping->number];
    if (!known->file)
        *known = *mapping->path ? place_by_path(locator, block, mapping, mapping->path)
                                : recover(locator, block, mapping);
    return *known;
}

/* With no task, the latest file that fits is the likeliest. */
static struct block_location guess(struct block_locator *locator, const struct block *block)
{
    struct block_location found = {0};
    for (size_t i = locator->guesses.count; !found.file && i-- > 0;) {
        if (compare(locator, block, locator->guesses.items[i]) == CODE_SAME) {
            found = locator->guesses.items[i];
            ARRAY_REMOVE(&locator->guesses, i, 1);
        }
    }
    found = found.file ? found : place_by_code(locator, block);
    if (found.file && check(locator, ARRAY_PUSH(&locator->guesses, found)))
        return found;
    if (locator->anonymous->diagnosis.size == 0)
        text_add(&locator->anonymous->diagnosis,
                 "qtrace.pid ends before this code ran, and no ELF file under the directories of "
                 "symbols is sure to hold it\n");
    return (struct block_location){locator->anonymous, 0};
}

static void verify(struct block_locator *locator, uint32_t number, struct block_location location)
{
    const struct block *block = &locator->table->blocks.items[number];
    struct guest_file *file = location.file;
    if (locator->compared_with[number] == file->index + 1)
        return;
    locator->compared_with[number] = file->index + 1;
    enum code_match match = compare(locator, block, location);
    file->compared_count += match != CODE_UNKNOWN;
    if (match == CODE_DIFFERENT && file->different_count++ == 0)
        file->first_difference = block->address - location.bias;
}

struct block_location locate_block(struct block_locator *locator,
                                   const struct guest_address_space *space, uint32_t block_number)
{
    const struct block *block = &locator->table->blocks.items[block_number];
    struct block_location location = {locator->anonymous, 0};
    const struct guest_mapping *mapping;
    if (block->address >= locator->kernel_start)
        location.file = locator->kernel;
    else if (!space)
        location = guess(locator, block);
    else if ((mapping = space_mapping_at(space, block->address)))
        location = place_mapped(locator, block, mapping);
    verify(locator, block_number, location);
    return location;
}
