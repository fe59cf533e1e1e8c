#include "base/path.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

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

struct walk {
    enum walk_choice (*visit)(void *context, const char *path, bool is_directory);
    void *context;
    struct interner entered;
    struct error *error;
};

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static enum walk_choice visit_directory(struct walk *walk, const FTSENT *entry)
{
    const uint64_t identity[] = {entry->fts_statp->st_dev, entry->fts_statp->st_ino};
    if (interner_find(&walk->entered, INTERNER_KEY(identity)))
        return WALK_SKIP_DIRECTORY;
    if (interner_add(&walk->entered, INTERNER_KEY(identity)))
        return walk->visit(walk->context, entry->fts_path, true);
    error_no_memory(walk->error);
    return WALK_FAILED;
}

static enum walk_choice visit_entry(struct walk *walk, const FTSENT *entry)
{
    if (entry->fts_level > 0 && entry->fts_name[0] == '.')
        return WALK_SKIP_DIRECTORY;
    if (entry->fts_info == FTS_D)
        return visit_directory(walk, entry);
    if (entry->fts_info == FTS_DP || entry->fts_info == FTS_DC || entry->fts_info == FTS_DEFAULT)
        return WALK_ON;
    if (entry->fts_info != FTS_F && entry->fts_level == 0) {
        error_record(walk->error, ERROR_INPUT, "%s: %s", entry->fts_path,
                     strerror(entry->fts_errno));
        return WALK_FAILED;
    }
    /* What cannot be examined counts as a file, so that opening it reports the cause. */
    return walk->visit(walk->context, entry->fts_path, false);
}

bool path_walk(const char *root,
               enum walk_choice (*visit)(void *context, const char *path, bool is_directory),
               void *context, struct error *error)
{
    char *roots[] = {strdup(root), NULL};
    FTS *tree = roots[0] ? fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_names) : NULL;
    struct walk walk = {.visit = visit, .context = context, .error = error};
    enum walk_choice choice = WALK_ON;
    FTSENT *entry;
    while (tree && choice != WALK_FAILED && (errno = 0, entry = fts_read(tree))) {
        choice = visit_entry(&walk, entry);
        if (choice == WALK_SKIP_DIRECTORY)
            fts_set(tree, entry, FTS_SKIP);
    }
    bool ok = choice != WALK_FAILED &&
              (errno == 0 || error_set(error, ERROR_INPUT, "%s: %s", root, strerror(errno)));
    if (tree)
        fts_close(tree);
    interner_free(&walk.entered);
    free(roots[0]);
    return ok;
}
