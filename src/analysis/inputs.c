#include "analysis/inputs.h"

#include "base/path.h"
#include "formats/registry.h"

struct listing {
    struct input_list *list;
    struct error *error;
};

static bool add_path(const struct listing *listing, string_list *paths, const char *path)
{
    struct interner *strings = &listing->list->strings;
    uint32_t number = interner_add(strings, span_of(path));
    return (number != 0 && ARRAY_PUSH(paths, interner_get(strings, number).data)) ||
           error_no_memory(listing->error);
}

static enum walk_choice visit(void *context, const char *path, bool is_directory)
{
    const struct listing *listing = context;
    if (is_directory && !format_owns_directory(path))
        return WALK_ON;
    bool is_bystander = !is_directory && format_is_bystander(path);
    string_list *paths = is_bystander ? &listing->list->bystanders : &listing->list->paths;
    return add_path(listing, paths, path) ? WALK_SKIP_DIRECTORY : WALK_FAILED;
}

static bool add_directory(struct listing *listing, const char *directory)
{
    size_t count = listing->list->paths.count;
    return path_walk(directory, visit, listing, listing->error) &&
           (listing->list->paths.count > count ||
            error_set(listing->error, ERROR_INPUT,
                      "%s: the directory holds no qtrace.static, and no recording of another kind",
                      directory));
}

bool input_list_add(struct input_list *list, const string_list *inputs, struct error *error)
{
    struct listing listing = {list, error};
    bool ok = true;
    for (size_t i = 0; ok && i < inputs->count; i++) {
        const char *input = inputs->items[i];
        bool is_directory = strcmp(input, "-") != 0 && path_is_directory(input);
        ok =
            is_directory ? add_directory(&listing, input) : add_path(&listing, &list->paths, input);
    }
    return ok;
}

void input_list_free(struct input_list *list)
{
    ARRAY_FREE(&list->paths);
    ARRAY_FREE(&list->bystanders);
    interner_free(&list->strings);
}
