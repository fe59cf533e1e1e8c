/* Takes paths apart, finds the compressed variants of a file, and walks directory trees. A walk
 * goes in order of name and enters each directory once, so that symbolic links cannot make it
 * loop. */
#include "base/path.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/interner.h"

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_join(struct text *out, const char *directory, const char *name)
{
    text_clear(out);
    text_add(out, directory);
    if (out->size > 0 && !span_ends_with(text_span(out), "/"))
        text_add_char(out, '/');
    text_add(out, name + strspn(name, "/"));
    return text_string(out);
}

bool path_is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool path_has_extension(struct span path, const char *extension)
{
    size_t size = strlen(extension);
    return path.size >= size && strncasecmp(path.data + path.size - size, extension, size) == 0;
}

static struct span without_extension(struct span path, const char *extension)
{
    return span_first(path,
                      path.size - (path_has_extension(path, extension) ? strlen(extension) : 0));
}

struct span path_without_gzip(const char *path)
{
    return without_extension(span_of(path), ".gz");
}

static const char *const compressions[] = {"", ".gz", ".xz", ".zst", ".bz2"};

struct span path_without_compression(const char *path)
{
    struct span name = span_of(path);
    for (size_t i = 0; i < COUNT_OF(compressions) && !path[name.size]; i++)
        name = without_extension(name, compressions[i]);
    return name;
}

bool path_find_compressed(const char *directory, const char *name, char found[PATH_MAX])
{
    const char *slash = span_ends_with(span_of(directory), "/") ? "" : "/";
    for (size_t i = 0; i < COUNT_OF(compressions); i++)
        if (snprintf(found, PATH_MAX, "%s%s%s%s", directory, slash, name, compressions[i]) <
                PATH_MAX &&
            access(found, F_OK) == 0)
            return true;
    snprintf(found, PATH_MAX, "%s%s%s", directory, slash, name);
    return false;
}

struct walk {
    enum walk_choice (*visit)(void *context, const char *path, bool is_directory);
    void *context;
    ARRAY(char *) waiting; /* the next path is the last */
    struct interner entered;
    struct error *error;
};

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int compare_backwards(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*b)->d_name, (*a)->d_name);
}

static bool push_path(struct walk *walk, const char *directory, const char *name)
{
    struct text path = {0};
    path_join(&path, directory, name);
    if (!path.failed && ARRAY_PUSH(&walk->waiting, path.data))
        return true;
    text_free(&path);
    return error_no_memory(walk->error);
}

/* Below the root, what cannot be listed counts as a file, so that opening it reports the cause. */
static bool list_directory(struct walk *walk, const char *path, bool is_root)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, compare_backwards);
    if (count < 0 && errno == ENOMEM)
        return error_no_memory(walk->error);
    if (count < 0)
        return is_root ? error_set(walk->error, ERROR_INPUT, "%s: %s", path, strerror(errno))
                       : walk->visit(walk->context, path, false) != WALK_FAILED;
    bool ok = true;
    for (int i = 0; i < count; i++) {
        ok = ok && push_path(walk, path, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool visit_path(struct walk *walk, const char *path, bool is_root)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && is_root)
        return error_set(walk->error, ERROR_INPUT, "%s: %s", path, strerror(errno));
    if (!exists || S_ISREG(status.st_mode))
        return walk->visit(walk->context, path, false) != WALK_FAILED;
    const uint64_t identity[] = {status.st_dev, status.st_ino};
    if (!S_ISDIR(status.st_mode) || interner_find(&walk->entered, INTERNER_KEY(identity)))
        return true;
    if (!interner_add(&walk->entered, INTERNER_KEY(identity)))
        return error_no_memory(walk->error);
    enum walk_choice choice = walk->visit(walk->context, path, true);
    return choice == WALK_ON ? list_directory(walk, path, is_root) : choice != WALK_FAILED;
}

/* This avoids fts(3), which musl lacks, and whose glibc version crashes when memory runs out. */
bool path_walk(const char *root,
               enum walk_choice (*visit)(void *context, const char *path, bool is_directory),
               void *context, struct error *error)
{
    struct walk walk = {.visit = visit, .context = context, .error = error};
    bool ok = visit_path(&walk, root, true);
    while (walk.waiting.count > 0) {
        char *path = walk.waiting.items[--walk.waiting.count];
        ok = ok && visit_path(&walk, path, false);
        free(path);
    }
    ARRAY_FREE(&walk.waiting);
    interner_free(&walk.entered);
    return ok;
}
