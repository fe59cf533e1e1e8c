/* The loops over cursors are short, so that the processor can wait for many nodes at once. */
#include "aggregate/merged_paths.h"

bool merged_paths_open(struct merged_paths *paths, const struct profile *profile, size_t metric,
                       enum direction direction)
{
    *paths = (struct merged_paths){
        .direction = direction,
        .places = calloc(profile->names.functions.count, sizeof *paths->places),
    };
    return paths->places && compress_tree(&paths->compressed, profile, metric);
}

void merged_paths_close(struct merged_paths *paths)
{
    compressed_tree_free(&paths->compressed);
    ARRAY_FREE(&paths->all);
    ARRAY_FREE(&paths->path_groups);
    ARRAY_FREE(&paths->ungrouped);
    free(paths->places);
}

bool merged_paths_add_callees(struct merged_paths *paths, chain_id chain)
{
    const struct chain *compressed = paths->compressed.items;
    bool ok = true;
    for (chain_id child = chain + 1; ok && child < compressed[chain].end;
         child = compressed[child].end)
        ok = merged_paths_add(paths, compressed[child].first, child);
    return ok;
}

/* Finds the group of each ungrouped cursor, and counts it in that group's `end`. */
static bool find_groups(struct merged_paths *paths)
{
    const struct profile *profile = paths->compressed.profile;
    struct ungrouped_path *ungrouped = paths->ungrouped.items;
    size_t count = paths->ungrouped.count;
    paths->path_groups.count = 0;
    for (size_t i = 0; i < count; i++) {
        function_id function = frame_at(profile, ungrouped[i].frame)->function;
        uint32_t place = paths->places[function];
        if (place >= paths->path_groups.count ||
            paths->path_groups.items[place].function != function) {
            place = paths->places[function] = (uint32_t)paths->path_groups.count;
            if (!ARRAY_PUSH(&paths->path_groups, (struct path_group){.function = function}))
                return false;
        }
        paths->path_groups.items[place].end++;
        ungrouped[i].path_group = place;
    }
    return true;
}

/* Stores the ungrouped cursors from `first` on, group by group. */
static bool store_groups(struct merged_paths *paths, uint32_t first)
{
    size_t end = first + paths->ungrouped.count;
    if (!ARRAY_RESERVE(&paths->all, end) || !find_groups(paths))
        return false;
    struct path_group *path_groups = paths->path_groups.items;
    for (size_t i = 0; i < paths->path_groups.count; i++) {
        uint32_t size = path_groups[i].end;
        path_groups[i].first = path_groups[i].end = first;
        first += size;
    }
    for (size_t i = 0; i < paths->ungrouped.count; i++) {
        const struct ungrouped_path *ungrouped = &paths->ungrouped.items[i];
        paths->all.items[path_groups[ungrouped->path_group].end++] = ungrouped->path_cursor;
    }
    paths->all.count = MAX_OF(paths->all.count, end);
    paths->ungrouped.count = 0;
    return true;
}

bool merged_paths_group(struct merged_paths *paths)
{
    paths->all.count = 0;
    return store_groups(paths, 0);
}

static bool follow_to_callers(struct merged_paths *paths, struct path_group path_group)
{
    bool ok = true;
    for (uint32_t i = path_group.first; ok && i < path_group.end; i++) {
        struct path_cursor path_cursor = paths->all.items[i];
        const struct node *node = node_at(paths->compressed.profile, path_cursor.node);
        ok = node->depth == 1 || merged_paths_add(paths, node->parent, path_cursor.source);
    }
    return ok;
}

static bool follow_to_callees(struct merged_paths *paths, struct path_group path_group)
{
    bool ok = true;
    for (uint32_t i = path_group.first; ok && i < path_group.end; i++) {
        struct path_cursor path_cursor = paths->all.items[i];
        ok = path_cursor.node < paths->compressed.items[path_cursor.source].last
                 ? merged_paths_add(paths, path_cursor.node + 1, path_cursor.source)
                 : merged_paths_add_callees(paths, path_cursor.source);
    }
    return ok;
}

bool merged_paths_split(struct merged_paths *paths, struct path_group path_group)
{
    if (!(paths->direction == TOWARD_CALLERS ? follow_to_callers(paths, path_group)
                                             : follow_to_callees(paths, path_group)))
        return false;
    bool fits = paths->ungrouped.count <= path_group.end - path_group.first;
    return store_groups(paths, fits ? path_group.first : (uint32_t)paths->all.count);
}
