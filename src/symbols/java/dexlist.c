/* Parses the text of qtrace.dexlist, in which a line that starts with "#" names an archive and each
 * line after it describes one of that archive's methods. */
#include "symbols/java/dexlist.h"

#include "base/interner.h"
#include "base/lines.h"
#include "base/text.h"

struct archive {
    struct span host_path;
    struct dex_methods methods;
};

struct dexlist {
    ARRAY(struct archive) archives;
    struct interner strings;
    struct text scratch;
};

/* 0xOFFSET SIZE CLASS METHOD DESCRIPTOR FILE LINE */
struct entry {
    uint64_t offset, size, line;
    struct span class_name, method, descriptor, file;
};

static bool parse_entry(struct span rest, struct entry *entry)
{
    if (!span_to_hex(span_take_word(&rest), &entry->offset) ||
        !span_to_decimal(span_take_word(&rest), &entry->size) || entry->offset > UINT32_MAX ||
        entry->size > UINT32_MAX)
        return false;
    entry->class_name = span_take_word(&rest);
    entry->method = span_take_word(&rest);
    entry->descriptor = span_take_word(&rest);
    size_t last_space = span_find_last(rest, ' ');
    if (last_space == SPAN_ABSENT || !span_starts_with(entry->descriptor, "("))
        return false;
    entry->file = span_trim(span_first(rest, last_space));
    if (span_is(entry->file, "(none)"))
        entry->file.size = 0;
    struct span line = span_after(rest, last_space + 1);
    entry->line = 0;
    return span_is(line, "-1") ||
           (span_to_decimal(line, &entry->line) && entry->line <= UINT32_MAX);
}

static const char *keep(struct dexlist *list, struct span string)
{
    uint32_t number = interner_add(&list->strings, string);
    return number ? interner_get(&list->strings, number).data : NULL;
}

static bool add_method(struct dexlist *list, const struct entry *entry)
{
    text_clear(&list->scratch);
    text_append(&list->scratch, entry->class_name);
    text_add_char(&list->scratch, '.');
    text_append(&list->scratch, entry->method);
    struct dex_method method = {.offset = (uint32_t)entry->offset,
                                .size = (uint32_t)entry->size,
                                .name = keep(list, text_span(&list->scratch)),
                                .signature = keep(list, entry->descriptor),
                                .file = keep(list, entry->file),
                                .line = (uint32_t)entry->line};
    return !list->scratch.failed && method.name && method.signature && method.file &&
           ARRAY_PUSH(&ARRAY_LAST(&list->archives).methods, method);
}

static bool add_archive(struct dexlist *list, struct span host_path)
{
    struct archive archive = {.host_path = {keep(list, host_path), host_path.size}};
    return archive.host_path.data && ARRAY_PUSH(&list->archives, archive);
}

/* False when memory runs out. */
static bool read_lines(struct dexlist *list, struct input *input, struct dexlist_damage *damage)
{
    struct lines lines = {.input = input};
    for (struct span line; lines_next(&lines, &line);) {
        struct entry entry;
        line = span_trim(line);
        if (span_take_prefix(&line, "#")) {
            if (!add_archive(list, line))
                return false;
        } else if (list->archives.count > 0 && parse_entry(line, &entry)) {
            if (!add_method(list, &entry))
                return false;
        } else if (line.size > 0 && damage->count++ == 0) {
            damage->first_line = lines.number;
        }
    }
    if (*input->damage && damage->count++ == 0)
        damage->first_line = lines.number + 1;
    return true;
}

struct dexlist *dexlist_read(struct input *input, struct dexlist_damage *damage,
                             struct error *error)
{
    *damage = (struct dexlist_damage){0};
    struct dexlist *list = calloc(1, sizeof *list);
    if (!(list && read_lines(list, input, damage) ? error_forward(error, &input->failure)
                                                  : error_no_memory(error))) {
        dexlist_free(list);
        return NULL;
    }
    for (size_t i = 0; i < list->archives.count; i++)
        dex_methods_sort(&list->archives.items[i].methods);
    return list;
}

void dexlist_free(struct dexlist *list)
{
    if (!list)
        return;
    for (size_t i = 0; i < list->archives.count; i++)
        ARRAY_FREE(&list->archives.items[i].methods);
    ARRAY_FREE(&list->archives);
    interner_free(&list->strings);
    text_free(&list->scratch);
    free(list);
}

const struct dex_methods *dexlist_find(const struct dexlist *list, const char *archive_path)
{
    for (size_t i = 0; i < list->archives.count; i++)
        if (span_ends_with(list->archives.items[i].host_path, archive_path))
            return &list->archives.items[i].methods;
    return NULL;
}

const struct dex_methods *dexlist_at(const struct dexlist *list, size_t index, const char **path)
{
    if (index >= list->archives.count)
        return NULL;
    *path = list->archives.items[index].host_path.data;
    return &list->archives.items[index].methods;
}
