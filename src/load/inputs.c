/* Expands directories and archives into a list of recordings, and finds repeated files by device
 * and inode. An archive is expanded only when it is first read, so the list can grow during a
 * loop. */
#include "load/inputs.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "formats/archive/contents.h"
#include "formats/registry.h"

struct listing {
    struct input_list *list;
    struct interner identities; /* of the recordings so far */
    struct error *error;
};

static bool add_path(const struct listing *listing, string_list *paths, const char *path)
{
    struct interner *strings = &listing->list->strings;
    uint32_t number = interner_add(strings, span_of(path));
    return (number != 0 && ARRAY_PUSH(paths, interner_get(strings, number).data)) ||
           error_no_memory(listing->error);
}

static bool add_recording(struct listing *listing, const char *path)
{
    struct stat status;
    if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) == 0) {
        const uint64_t identity[] = {status.st_dev, status.st_ino};
        if (interner_find(&listing->identities, INTERNER_KEY(identity)))
            return add_path(listing, &listing->list->repeats, path);
        if (!interner_add(&listing->identities, INTERNER_KEY(identity)))
            return error_no_memory(listing->error);
    }
    return add_path(listing, &listing->list->paths, path);
}

static bool add_found(struct listing *listing, const char *path, bool is_directory)
{
    struct input_list *list = listing->list;
    size_t index = list->paths.count;
    if (!add_recording(listing, path))
        return false;
    return is_directory || list->paths.count == index || !format_is_placeholder(path) ||
           map_put(&list->placeholders, (uintptr_t)list->paths.items[index], 1) ||
           error_no_memory(listing->error);
}

bool input_list_is_placeholder(const struct input_list *list, size_t index)
{
    return map_get(&list->placeholders, (uintptr_t)list->paths.items[index]) != 0;
}

static enum walk_choice visit(void *context, const char *path, bool is_directory)
{
    struct listing *listing = context;
    if (is_directory && !format_owns_directory(path))
        return WALK_ON;
    bool ok = !is_directory && format_is_other_file(path)
                  ? add_path(listing, &listing->list->other_files, path)
                  : add_found(listing, path, is_directory);
    return ok ? WALK_SKIP_DIRECTORY : WALK_FAILED;
}

static bool add_directory(struct listing *listing, const char *directory)
{
    const struct input_list *list = listing->list;
    size_t count = list->paths.count + list->repeats.count;
    if (!path_walk(directory, visit, listing, listing->error))
        return false;
    if (list->paths.count + list->repeats.count > count)
        return true;
    struct text formats = {0};
    format_list_readers(&formats);
    error_record(listing->error, ERROR_INPUT, "%s: the directory holds no recording (%s)",
                 directory, text_string(&formats));
    text_free(&formats);
    return false;
}

bool input_list_add(struct input_list *list, const string_list *inputs, struct error *error)
{
    struct listing listing = {.list = list, .error = error};
    bool ok = true;
    for (size_t i = 0; ok && i < inputs->count; i++) {
        const char *input = inputs->items[i];
        bool is_directory = strcmp(input, "-") != 0 && path_is_directory(input);
        ok = is_directory ? add_directory(&listing, input) : add_recording(&listing, input);
    }
    interner_free(&listing.identities);
    return ok;
}

/* Puts the recordings of the open archive in the place of its path. */
static bool expand_archive(struct input_list *list, size_t index, struct error *error)
{
    string_list *paths = &list->paths;
    const char *path = paths->items[index];
    size_t count = archive_count_runs(list->archive);
    size_t later_count = paths->count - index - 1;
    if (!ARRAY_EXTEND(paths, paths->count + count - 1))
        return error_no_memory(error);
    memmove(paths->items + index + count, paths->items + index + 1,
            later_count * sizeof *paths->items);
    struct text name = {0};
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        text_clear(&name);
        archive_name_recording(list->archive, i, strcmp(path, "-") == 0 ? "standard input" : path,
                               &name);
        uint32_t number = interner_add(&list->strings, text_span(&name));
        paths->items[index + i] = interner_get(&list->strings, number).data;
        ok = ok && number != 0 && !name.failed &&
             (i < list->archive->recordings.count ||
              map_put(&list->placeholders, (uintptr_t)paths->items[index + i], 1));
    }
    text_free(&name);
    return ok || error_no_memory(error);
}

struct profile *input_list_read(struct input_list *list, size_t index,
                                const struct read_options *options, struct symbols *symbols,
                                struct error *error)
{
    if (!list->archive && !(list->archive = calloc(1, sizeof *list->archive))) {
        error_no_memory(error);
        return NULL;
    }
    struct archive_contents *archive = list->archive;
    struct error cause = {0};
    struct profile *profile =
        format_read_next(list->paths.items[index], archive, options, symbols, &cause);
    bool is_new_archive =
        cause.kind != ERROR_MEMORY && archive->read_count == 1 && archive_count_runs(archive) > 1;
    if ((!is_new_archive || expand_archive(list, index, error)) && error_forward(error, &cause))
        return profile;
    profile_free(profile);
    return NULL;
}

void input_list_free(struct input_list *list)
{
    if (list->archive)
        archive_contents_close(list->archive);
    free(list->archive);
    ARRAY_FREE(&list->repeats);
    map_free(&list->placeholders);
    ARRAY_FREE(&list->paths);
    ARRAY_FREE(&list->other_files);
    interner_free(&list->strings);
}
