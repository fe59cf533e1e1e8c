/* Matches pids, functions and groups against the words of -i, -e and -l. */
#include "classic/selection.h"

#include "base/path.h"

const char *code_group_name(enum code_group group)
{
    static const char *const names[CODE_GROUP_COUNT] = {"", ":kernel", ":libs"};
    return names[group];
}

enum code_group code_group_of_path(const char *path)
{
    bool is_library = span_ends_with(span_of(path), ".so") || strstr(path_base_name(path), ".so.");
    return is_library ? GROUP_LIBRARIES : GROUP_PROGRAM;
}

static bool names_group(const char *word, enum code_group group)
{
    return group != GROUP_PROGRAM && strcmp(word, code_group_name(group)) == 0;
}

static bool check_words(const string_list *words, bool takes_only_groups, char letter,
                        struct error *error)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if ((takes_only_groups || *word == ':') && !names_group(word, GROUP_KERNEL) &&
            !names_group(word, GROUP_LIBRARIES))
            return error_set(error, ERROR_USAGE, "-%c: '%s' is neither :kernel nor :libs", letter,
                             word);
    }
    return true;
}

bool selection_check(const struct selection *selection, struct error *error)
{
    return check_words(&selection->included, false, 'i', error) &&
           check_words(&selection->excluded, false, 'e', error) &&
           check_words(&selection->lumped, true, 'l', error);
}

bool selection_names_pid(const char *word, uint64_t *pid)
{
    return span_to_decimal(span_of(word), pid);
}

bool selection_names_function(const char *word)
{
    uint64_t pid;
    return *word != ':' && !selection_names_pid(word, &pid);
}

/* What a list says of something: SILENT if it has no word of that kind. */
enum mention { SILENT, LEFT_OUT, LISTED };

static enum mention mention_of_pid(const string_list *words, int64_t wanted)
{
    enum mention mention = SILENT;
    for (size_t i = 0; mention != LISTED && i < words->count; i++) {
        uint64_t pid;
        if (selection_names_pid(words->items[i], &pid))
            mention = wanted >= 0 && pid == (uint64_t)wanted ? LISTED : LEFT_OUT;
    }
    return mention;
}

static enum mention mention_of_function(const string_list *words, const char *name,
                                        enum code_group group)
{
    enum mention mention = SILENT;
    for (size_t i = 0; mention != LISTED && i < words->count; i++) {
        const char *word = words->items[i];
        uint64_t pid;
        if (!selection_names_pid(word, &pid))
            mention = strcmp(word, name) == 0 || names_group(word, group) ? LISTED : LEFT_OUT;
    }
    return mention;
}

bool selection_has_pid(const struct selection *selection, int64_t pid)
{
    return mention_of_pid(&selection->included, pid) != LEFT_OUT &&
           mention_of_pid(&selection->excluded, pid) != LISTED;
}

bool selection_has_function(const struct selection *selection, const char *name,
                            enum code_group group)
{
    return mention_of_function(&selection->included, name, group) != LEFT_OUT &&
           mention_of_function(&selection->excluded, name, group) != LISTED;
}

bool selection_lumps(const struct selection *selection, enum code_group group)
{
    return mention_of_function(&selection->lumped, "", group) == LISTED;
}

void selection_free(struct selection *selection)
{
    ARRAY_FREE(&selection->included);
    ARRAY_FREE(&selection->excluded);
    ARRAY_FREE(&selection->lumped);
}
