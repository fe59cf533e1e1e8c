#include "formats/qtrace/placements.h"

#include <stdio.h>

#include "base/path.h"

/* Where ARM Linux puts its modules, just below itself, unless it leaves less to user space. */
#define USUAL_KERNEL_START 0xBF000000U
#define LOWEST_KERNEL_START 0x40000000U
/* The kernel puts a program below this only if it was linked for that address. */
#define LOWEST_MOVABLE_PROGRAM 0x10000000U

enum { MOST_SEARCHES_PER_PAGE = 8 };

static bool check(struct placements *placements, bool is_allocated)
{
    return is_allocated || error_no_memory(&placements->failure);
}

static struct guest_file *file_for(struct placements *placements, const char *path,
                                   const struct elf_image *image)
{
    uint32_t number = interner_add(&placements->paths, span_of(path));
    path = interner_get(&placements->paths, number).data;
    for (size_t i = 0; i < placements->files.count; i++)
        if (placements->files.items[i]->path == path && placements->files.items[i]->image == image)
            return placements->files.items[i];
    struct guest_file *file = calloc(1, sizeof *file);
    if (number == 0 || !file || !ARRAY_PUSH(&placements->files, file)) {
        error_no_memory(&placements->failure);
        free(file);
        return placements->anonymous;
    }
    *file = (struct guest_file){
        .index = (uint32_t)placements->files.count - 1, .path = path, .image = image};
    return file;
}

static bool open_kernel(struct placements *placements, struct error *error)
{
    struct text own = {0};
    const char *path = placements->symbols->options->kernel;
    path_join(&own, text_string(&placements->own_directory), "kernel");
    if (!path && path_is_file(text_string(&own)))
        path = text_string(&own);
    const struct elf_image *image =
        path ? elf_store_open(placements->symbols->elf, path, error) : NULL;
    bool ok = check(placements, !own.failed) && (image || !path) &&
              (!image || image->is_arm32 ||
               error_set(error, ERROR_INPUT, "%s: this is not a 32-bit ARM kernel", path));
    placements->kernel = ok ? file_for(placements, "/kernel", image) : NULL;
    if (placements->kernel && !image)
        text_printf(&placements->kernel->diagnosis, "no --kernel was given, and there is no %s\n",
                    text_string(&own));
    if (image && image->sections.count > 0 &&
        image->sections.items[0].address >= LOWEST_KERNEL_START)
        placements->kernel_start =
            (uint32_t)MIN_OF(image->sections.items[0].address, USUAL_KERNEL_START);
    text_free(&own);
    return ok;
}

bool placements_open(struct placements *placements, const struct trace *trace,
                     struct symbols *symbols, struct error *error)
{
    *placements = (struct placements){
        .table = &trace->table,
        .symbols = symbols,
        .trace_directory = trace->directory,
        .kernel_start = USUAL_KERNEL_START,
        .compared_with = calloc(trace->table.blocks.count, sizeof *placements->compared_with)};
    path_join(&placements->own_directory, trace->directory, "symbols");
    check(placements, placements->compared_with && !placements->own_directory.failed);
    placements->anonymous = file_for(placements, "[unknown]", NULL);
    bool ok = open_kernel(placements, error);
    return error_forward(error, &placements->failure) && ok;
}

void placements_close(struct placements *placements)
{
    for (size_t i = 0; i < placements->files.count; i++) {
        text_free(&placements->files.items[i]->diagnosis);
        free(placements->files.items[i]);
    }
    ARRAY_FREE(&placements->files);
    ARRAY_FREE(&placements->by_mapping);
    ARRAY_FREE(&placements->guesses);
    ARRAY_FREE(&placements->everything);
    text_free(&placements->own_directory);
    interner_free(&placements->paths);
    map_free(&placements->searches_by_page);
    survey_free(&placements->survey);
    free(placements->compared_with);
}

/* The user's directories, then the trace's own; NULL past the last. */
static const char *directory_at(const struct placements *placements, size_t index)
{
    const string_list *given = &placements->symbols->options->directories;
    if (index == given->count)
        return text_string(&placements->own_directory);
    return index < given->count ? given->items[index] : NULL;
}

static enum code_match compare(const struct placements *placements, const struct block *block,
                               struct placement placement)
{
    return compare_loaded(placements->table, block,
                          (struct loaded_image){placement.file->image, placement.bias});
}

static uint32_t bias_without_image(const struct mapping *mapping)
{
    bool is_fixed = *mapping->program && mapping->original_start < LOWEST_MOVABLE_PROGRAM;
    return is_fixed ? 0 : mapping->original_start - mapping->original_offset;
}

static struct placement place_by_path(struct placements *placements, const struct block *block,
                                      const struct mapping *mapping, const char *path)
{
    const struct elf_query query = {path, "", text_string(&placements->own_directory)};
    elf_image_list found = {0};
    struct text diagnosis = {0};
    check(placements, elf_store_find(placements->symbols->elf, &query, &found, &diagnosis));
    struct loaded_image loaded = {NULL, bias_without_image(mapping)};
    for (size_t i = found.count; i-- > 0;) {
        if (found.items[i]->is_arm32)
            loaded = load_at_mapping(found.items[i], mapping);
        else
            text_printf(&diagnosis, "%s: not for 32-bit ARM\n", found.items[i]->host_path);
    }
    /* A namesake that holds the recorded code is better than one in the right place. */
    if (found.count > 1 && compare_loaded(placements->table, block, loaded) == CODE_DIFFERENT) {
        struct loaded_image better = search_by_code(placements->table, block, mapping, &found);
        loaded = better.image ? better : loaded;
    }
    struct guest_file *file = file_for(placements, path, loaded.image);
    if (!loaded.image && file->diagnosis.size == 0)
        text_append(&file->diagnosis, text_span(&diagnosis));
    check(placements, !diagnosis.failed && !file->diagnosis.failed);
    text_free(&diagnosis);
    ARRAY_FREE(&found);
    return (struct placement){file, loaded.bias};
}

/* A directory of symbols mirrors the device's, so a path below it is taken for the device's path.
 */
static const char *device_path_of(const struct placements *placements, const char *host_path)
{
    for (size_t i = 0; directory_at(placements, i); i++) {
        struct span directory = span_of(directory_at(placements, i));
        while (span_ends_with(directory, "/"))
            directory.size--;
        if (strncmp(host_path, directory.data, directory.size) == 0 &&
            host_path[directory.size] == '/')
            return host_path + directory.size + strspn(host_path + directory.size, "/") - 1;
    }
    return host_path;
}

static const elf_image_list *all_images(struct placements *placements)
{
    for (size_t i = 0; !placements->has_listed && directory_at(placements, i); i++)
        if (path_is_directory(directory_at(placements, i)))
            check(placements, elf_store_list(placements->symbols->elf, directory_at(placements, i),
                                             &placements->everything));
    placements->has_listed = true;
    return &placements->everything;
}

static struct placement place_found(struct placements *placements, struct loaded_image found)
{
    struct guest_file *file =
        file_for(placements, device_path_of(placements, found.image->host_path), found.image);
    file->is_recovered = true;
    return (struct placement){file, found.bias};
}

/* Its file is NULL if nothing matches. */
static struct placement place_by_code(struct placements *placements, const struct block *block)
{
    uint32_t page = block->address / QTRACE_PAGE_BYTES;
    uint32_t miss_count = map_get(&placements->searches_by_page, page);
    if (miss_count == MOST_SEARCHES_PER_PAGE)
        return (struct placement){0};
    struct loaded_image found =
        search_by_code(placements->table, block, NULL, all_images(placements));
    if (found.image)
        return place_found(placements, found);
    check(placements, map_put(&placements->searches_by_page, page, miss_count + 1));
    return (struct placement){0};
}

static struct placement place_unnamed(struct placements *placements, const struct mapping *mapping)
{
    char path[32];
    snprintf(path, sizeof path, "[mapping %08x]", mapping->original_start);
    struct guest_file *file = file_for(placements, path, NULL);
    if (file->diagnosis.size == 0)
        text_add(&file->diagnosis, "the emulator recorded no path, and no ELF file under the "
                                   "directories of symbols holds the recorded code\n");
    return (struct placement){file, bias_without_image(mapping)};
}

/* A program can put anything in argv[0], so it counts only if no other file fits the code better.
 */
static struct placement recover(struct placements *placements, const struct block *block,
                                const struct mapping *mapping)
{
    struct placement named = {0};
    if (*mapping->program)
        named = place_by_path(placements, block, mapping, mapping->program);
    const struct elf_image *favourite = named.file ? named.file->image : NULL;
    const elf_image_list *images = all_images(placements);
    sighting_list blocks = {0};
    if (images->count > 0)
        blocks = survey_mapping(&placements->survey, SURVEY_BLOCKS, placements->trace_directory,
                                mapping, &placements->failure);
    struct loaded_image found =
        search_by_blocks(placements->table, blocks, mapping, images, favourite);
    if (found.image && (found.image != favourite || *mapping->program != '/'))
        return place_found(placements, found);
    if (!named.file)
        return place_unnamed(placements, mapping);
    named.file->is_recovered = true;
    return named;
}

static struct placement place_mapped(struct placements *placements, const struct block *block,
                                     const struct mapping *mapping)
{
    if (!check(placements, ARRAY_EXTEND(&placements->by_mapping, (size_t)mapping->number + 1)))
        return (struct placement){placements->anonymous, 0};
    struct placement *known = &placements->by_mapping.items[mapping->number];
    if (!known->file)
        *known = *mapping->path ? place_by_path(placements, block, mapping, mapping->path)
                                : recover(placements, block, mapping);
    return *known;
}

/* With no task, the latest file that fits is the likeliest. */
static struct placement guess(struct placements *placements, const struct block *block)
{
    struct placement found = {0};
    for (size_t i = placements->guesses.count; !found.file && i-- > 0;) {
        if (compare(placements, block, placements->guesses.items[i]) == CODE_SAME) {
            found = placements->guesses.items[i];
            ARRAY_REMOVE(&placements->guesses, i, 1);
        }
    }
    found = found.file ? found : place_by_code(placements, block);
    if (found.file && check(placements, ARRAY_PUSH(&placements->guesses, found)))
        return found;
    if (placements->anonymous->diagnosis.size == 0)
        text_add(&placements->anonymous->diagnosis,
                 "qtrace.pid ends before this code ran, and no ELF file under the directories of "
                 "symbols is sure to hold it\n");
    return (struct placement){placements->anonymous, 0};
}

static void verify(struct placements *placements, uint32_t number, struct placement placement)
{
    const struct block *block = &placements->table->blocks.items[number];
    struct guest_file *file = placement.file;
    if (placements->compared_with[number] == file->index + 1)
        return;
    placements->compared_with[number] = file->index + 1;
    enum code_match match = compare(placements, block, placement);
    file->compared_count += match != CODE_UNKNOWN;
    if (match == CODE_DIFFERENT && file->different_count++ == 0)
        file->first_difference = block->address - placement.bias;
}

struct placement placement_of(struct placements *placements, const struct address_space *space,
                              uint32_t block_number)
{
    const struct block *block = &placements->table->blocks.items[block_number];
    struct placement placement = {placements->anonymous, 0};
    const struct mapping *mapping;
    if (block->address >= placements->kernel_start)
        placement.file = placements->kernel;
    else if (!space)
        placement = guess(placements, block);
    else if ((mapping = space_mapping_at(space, block->address)))
        placement = place_mapped(placements, block, mapping);
    verify(placements, block_number, placement);
    return placement;
}
