/* Tries the files under --symbols and the one at the recorded path, and takes only the same build.
 */
#include "formats/recording/module_files.h"

#include "base/path.h"
#include "symbols/native/elf_store.h"

static bool has_same_sections(const struct elf_image *a, const struct elf_image *b)
{
    bool is_same = a->sections.count == b->sections.count;
    for (size_t i = 0; is_same && i < a->sections.count; i++)
        is_same = a->sections.items[i].address == b->sections.items[i].address &&
                  a->sections.items[i].size == b->sections.items[i].size;
    return is_same;
}

static bool is_same_build(const struct recording_tables *tables, uint32_t module,
                          const struct elf_image *file)
{
    const struct elf_image *recorded = &tables->modules.items[module].image;
    if (*recorded->build_id || *file->build_id)
        return strcmp(recorded->build_id, file->build_id) == 0;
    bool is_same = has_same_sections(recorded, file);
    for (size_t i = 1; is_same && i < tables->blocks.count; i++) {
        const struct recorded_block *block = &tables->blocks.items[i];
        if (block->module != module)
            continue;
        struct span code = span_first(elf_code_at(file, block->file_address), block->byte_count);
        is_same = code.size == 0 || memcmp(code.data, block->bytes, code.size) == 0;
    }
    return is_same;
}

static const struct elf_image *find_in_directories(const struct reading *reading,
                                                   const struct recording_tables *tables,
                                                   uint32_t module, struct text *diagnosis)
{
    const struct recorded_module *recorded = &tables->modules.items[module];
    const struct elf_query query = {.device_path = recorded->path,
                                    .build_id = recorded->image.build_id};
    elf_image_list files = {0};
    const struct elf_image *best = NULL;
    if (reading->symbols->options->directories.count > 0)
        profile_check(reading->profile,
                      elf_store_find(reading->symbols->elf, &query, &files, diagnosis));
    for (size_t i = 0; i < files.count; i++) {
        const struct elf_image *file = files.items[i];
        if (!is_same_build(tables, module, file))
            text_printf(diagnosis, "%s: its code differs from the recorded code\n",
                        file->host_path);
        else if (!best || (elf_has_lines(file) && !elf_has_lines(best)) ||
                 (elf_has_lines(file) == elf_has_lines(best) &&
                  file->symbols.count > best->symbols.count))
            best = file;
    }
    ARRAY_FREE(&files);
    return best;
}

static const struct elf_image *find_where_it_ran(const struct reading *reading,
                                                 const struct recording_tables *tables,
                                                 uint32_t module)
{
    const char *path = tables->modules.items[module].image.host_path;
    struct error error = {0};
    const struct elf_image *file =
        path_is_file(path) ? elf_store_open(reading->symbols->elf, path, &error) : NULL;
    profile_check(reading->profile, error.kind != ERROR_MEMORY);
    return file && is_same_build(tables, module, file) ? file : NULL;
}

struct found_module find_module(const struct reading *reading,
                                const struct recording_tables *tables, uint32_t module)
{
    struct profile *profile = reading->profile;
    const struct recorded_module *recorded = &tables->modules.items[module];
    if (module == 0)
        return (struct found_module){.id = profile_module(profile, "[unknown]", NULL)};
    struct found_module found = {
        .id = profile_module(profile, recorded->path, recorded->image.build_id),
        .names = &recorded->image};
    struct text diagnosis = {0};
    const struct elf_image *file = find_in_directories(reading, tables, module, &diagnosis);
    if (file && file->symbols.count > recorded->image.symbols.count)
        found.names = file;
    if (reading->options->needs & NEED_LINES) {
        const struct elf_image *original =
            file && elf_has_lines(file) ? NULL : find_where_it_ran(reading, tables, module);
        file = original ? original : file;
        found.lines = file && elf_has_lines(file) ? file : NULL;
        found.is_gone = !file;
    }
    if (found.id != 0 && profile_check(profile, !diagnosis.failed)) {
        module_at(profile, found.id)->symbol_file =
            profile_copy(profile, file ? file->host_path : NULL);
        module_at(profile, found.id)->diagnosis =
            profile_copy(profile, file ? NULL : text_string(&diagnosis));
    }
    text_free(&diagnosis);
    return found;
}
