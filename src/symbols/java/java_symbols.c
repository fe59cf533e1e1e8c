/* Opens the dex files, JIT maps and R8 mappings that the user named, and applies them to a profile.
 * The mappings come last, because the names from the other two may be obfuscated. */
#include "symbols/java/java_symbols.h"

#include "symbols/java/deobfuscate.h"
#include "symbols/java/dex_frames.h"
#include "symbols/java/jit_frames.h"
#include "symbols/java/managed_code.h"

struct java_symbols {
    struct dex_store dex;
    jit_map_list jit_maps;
    mapping_list mappings;
};

static bool open_dex(struct java_symbols *java, const char *path, struct error *error)
{
    const struct stored_archive *archive = dex_store_open(&java->dex, path);
    return archive ? error_forward(error, &archive->refusal) : error_no_memory(error);
}

typedef bool map_reader(struct java_symbols *java, struct input *input, struct error *error);

static bool read_jit_map(struct java_symbols *java, struct input *input, struct error *error)
{
    return (ARRAY_PUSH(&java->jit_maps, (struct jit_map){0}) || error_no_memory(error)) &&
           jit_map_read(&ARRAY_LAST(&java->jit_maps), input, error);
}

static bool read_mapping(struct java_symbols *java, struct input *input, struct error *error)
{
    return (ARRAY_PUSH(&java->mappings, (struct r8_mapping){0}) || error_no_memory(error)) &&
           mapping_read(&ARRAY_LAST(&java->mappings), input, error);
}

static bool open_map(struct java_symbols *java, const char *path, map_reader *read,
                     struct error *error)
{
    struct input input;
    if (!input_open(&input, path, error))
        return false;
    bool ok = read(java, &input, error);
    if (!ok)
        error_add_context(error, path);
    input_close(&input);
    return ok;
}

struct java_symbols *java_symbols_open(const struct symbol_options *options, struct error *error)
{
    struct java_symbols *java = calloc(1, sizeof *java);
    if (!java) {
        error_no_memory(error);
        return NULL;
    }
    java->dex.options = options;
    bool ok = true;
    for (size_t i = 0; ok && i < options->dex_files.count; i++)
        ok = open_dex(java, options->dex_files.items[i], error);
    for (size_t i = 0; ok && i < options->jit_maps.count; i++)
        ok = open_map(java, options->jit_maps.items[i], read_jit_map, error);
    for (size_t i = 0; ok && i < options->mappings.count; i++)
        ok = open_map(java, options->mappings.items[i], read_mapping, error);
    if (ok)
        return java;
    java_symbols_free(java);
    return NULL;
}

void java_symbols_free(struct java_symbols *java)
{
    if (!java)
        return;
    dex_store_free(&java->dex);
    for (size_t i = 0; i < java->jit_maps.count; i++)
        jit_map_free(&java->jit_maps.items[i]);
    for (size_t i = 0; i < java->mappings.count; i++)
        mapping_free(&java->mappings.items[i]);
    ARRAY_FREE(&java->jit_maps);
    ARRAY_FREE(&java->mappings);
    free(java);
}

static const struct dex_methods *list_entries(struct dex_store *store,
                                              struct stored_archive *archive)
{
    const struct dex_methods *methods = &archive->parts.items[0].dex.methods;
    for (size_t i = archive->entries.count; i < methods->count && !store->is_out_of_memory; i++) {
        struct dex_method entry = methods->items[i];
        entry.size = 1;
        store->is_out_of_memory = !ARRAY_PUSH(&archive->entries, entry);
    }
    return &archive->entries;
}

const struct dex_methods *java_find_dex(struct java_symbols *java, const char *archive_path,
                                        const char *extra_directory, struct text *diagnosis)
{
    dex_candidate_list candidates = {0};
    struct stored_archive *archive = NULL;
    dex_store_search(&java->dex, span_of(archive_path), extra_directory, &candidates, diagnosis);
    for (size_t i = 0; i < candidates.count && !archive; i++) {
        if (candidates.items[i].is_renamed)
            text_printf(diagnosis, "%s: it has another name\n", candidates.items[i].host_path);
        else
            archive = dex_store_try(&java->dex, candidates.items[i].host_path, diagnosis);
    }
    ARRAY_FREE(&candidates);
    if (!archive)
        return NULL;
    archive->is_used = true;
    return list_entries(&java->dex, archive);
}

void java_set_dex_offsets(struct java_symbols *java, const char *device_path,
                          const offset_list *offsets)
{
    dex_store_set_layout(&java->dex, device_path, offsets);
}

bool java_has_jit_maps(const struct java_symbols *java)
{
    return java->jit_maps.count > 0;
}

frame_id java_jit_frame(struct java_symbols *java, struct profile *profile,
                        const struct jit_query *query)
{
    return jit_frame(&java->jit_maps, profile, query);
}

bool symbolize_java(struct profile *profile, struct java_symbols *java)
{
    return symbolize_jit(profile, &java->jit_maps) && mark_java_frames(profile) &&
           symbolize_dex(profile, &java->dex, &java->mappings) &&
           deobfuscate(profile, &java->mappings);
}
