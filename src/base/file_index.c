/* Indexes files by interning their base names. The files that share a name form a linked list, in
 * the order in which they were added. */
#include "base/file_index.h"

#include "base/path.h"

bool file_index_add(struct file_index *index, const char *path)
{
    if (interner_find(&index->paths, span_of(path)))
        return true;
    uint32_t copy = interner_add(&index->paths, span_of(path));
    uint32_t name = interner_add(&index->names, span_of(path_base_name(path)));
    struct indexed_file file = {.path = interner_get(&index->paths, copy).data};
    if (!copy || !name || !ARRAY_EXTEND(&index->by_name, (size_t)name + 1) ||
        !ARRAY_PUSH(&index->files, file))
        return false;
    struct namesakes *namesakes = &index->by_name.items[name];
    uint32_t number = (uint32_t)index->files.count;
    if (namesakes->last)
        index->files.items[namesakes->last - 1].next_namesake = number;
    else
        namesakes->first = number;
    namesakes->last = number;
    return true;
}

struct listing {
    struct file_index *index;
    const char *const *hidden;
    struct interner hidden_roots;
    struct text path;
    struct error error;
};

static enum walk_choice visit(void *context, const char *path, bool is_directory)
{
    struct listing *listing = context;
    bool ok = is_directory || file_index_add(listing->index, path);
    for (size_t i = 0; ok && is_directory && listing->hidden && listing->hidden[i]; i++) {
        const char *inside = path_join(&listing->path, path, listing->hidden[i]);
        ok = !listing->path.failed &&
             (!path_is_directory(inside) || interner_add(&listing->hidden_roots, span_of(inside)));
    }
    if (!ok)
        error_no_memory(&listing->error);
    return ok ? WALK_ON : WALK_FAILED;
}

static bool walk(struct listing *listing, const char *root)
{
    listing->error.kind = ERROR_NONE;
    return path_walk(root, visit, listing, &listing->error) || listing->error.kind != ERROR_MEMORY;
}

bool file_index_add_tree(struct file_index *index, const char *root, const char *const *hidden)
{
    struct listing listing = {.index = index, .hidden = hidden};
    bool ok = walk(&listing, root);
    listing.hidden = NULL;
    for (uint32_t i = 1; ok && i <= listing.hidden_roots.entries.count; i++)
        ok = walk(&listing, interner_get(&listing.hidden_roots, i).data);
    interner_free(&listing.hidden_roots);
    text_free(&listing.path);
    return ok;
}

static const struct indexed_file *file_numbered(const struct file_index *index, uint32_t number)
{
    return number ? &index->files.items[number - 1] : NULL;
}

const struct indexed_file *file_index_first(const struct file_index *index, const char *name)
{
    uint32_t number = interner_find(&index->names, span_of(name));
    bool is_listed = number && number < index->by_name.count; /* unless memory ran out */
    return file_numbered(index, is_listed ? index->by_name.items[number].first : 0);
}

const struct indexed_file *file_index_next(const struct file_index *index,
                                           const struct indexed_file *file)
{
    return file_numbered(index, file->next_namesake);
}

void file_index_free(struct file_index *index)
{
    ARRAY_FREE(&index->files);
    ARRAY_FREE(&index->by_name);
    interner_free(&index->paths);
    interner_free(&index->names);
}

static struct span take_last_component(struct span *path)
{
    size_t slash = span_find_last(*path, '/');
    struct span last = slash == SPAN_ABSENT ? *path : span_after(*path, slash + 1);
    path->size = slash == SPAN_ABSENT ? 0 : slash;
    return last;
}

size_t shared_path_tail(struct span a, struct span b)
{
    size_t count = 0;
    while (a.size && b.size && span_same(take_last_component(&a), take_last_component(&b)))
        count++;
    return count;
}
