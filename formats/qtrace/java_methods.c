/* Finds a mapping's archive, and the list of methods for that archive. */
#include "formats/qtrace/java_methods.h"

#include "base/path.h"
#include "symbols/java/java_symbols.h"

void append_archive_path(struct text *out, const char *mapped_path)
{
    struct span name = span_of(path_base_name(mapped_path));
    size_t last = span_find_last(name, '@');
    if (last == SPAN_ABSENT) {
        text_add(out, mapped_path);
        return;
    }
    for (name = span_first(name, last); name.size > 0;) {
        text_add_char(out, '/');
        text_append(out, span_take_field(&name, '@'));
    }
}

static bool has_list(struct java_methods *java)
{
    if (java->has_read_list)
        return java->list != NULL;
    struct qtrace_file file;
    java->has_read_list = true;
    if (qtrace_file_open(&file, java->directory, "qtrace.dexlist", &java->failure) &&
        file.state != FILE_MISSING) {
        java->list = dexlist_read(&file.input, &java->damage, &java->failure);
        if (!java->list && !strstr(java->failure.message, file.name))
            error_add_context(&java->failure, text_string(&file.path));
    }
    qtrace_file_close(&file);
    return java->list != NULL;
}

/* A system image that was optimized when it was built has NAME.odex beside each archive. */
static const struct dex_methods *find_in_list(struct java_methods *java, const char *path)
{
    static const char *const extensions[] = {".apk", ".jar"};
    const struct dex_methods *methods = dexlist_find(java->list, path);
    struct span stem = span_of(path);
    struct text other = {0};
    for (size_t i = 0; !methods && span_ends_with(stem, ".odex") && i < COUNT_OF(extensions); i++) {
        text_clear(&other);
        text_append(&other, span_first(stem, stem.size - strlen(".odex")));
        text_add(&other, extensions[i]);
        methods = other.failed ? NULL : dexlist_find(java->list, text_string(&other));
    }
    if (other.failed)
        error_no_memory(&java->failure);
    text_free(&other);
    return methods;
}

static void find_methods(struct java_methods *java, struct java_archive *archive)
{
    if (!*archive->path) {
        text_add(&archive->diagnosis, "the emulator recorded no path for the methods' dex file, "
                                      "and they do not single out a list in qtrace.dexlist\n");
        return;
    }
    archive->methods = has_list(java) ? find_in_list(java, archive->path) : NULL;
    if (archive->methods)
        return;
    struct text own = {0};
    text_printf(&archive->diagnosis, "%s: %s\n", path_join(&own, java->directory, "qtrace.dexlist"),
                java->list ? "no list for this archive" : "no such file");
    archive->methods =
        java_find_dex(java->symbols->java, archive->path, java->directory, &archive->diagnosis);
    if (own.failed || archive->diagnosis.failed)
        error_no_memory(&java->failure);
    text_free(&own);
}

static struct java_archive *archive_for(struct java_methods *java, const char *mapped_path)
{
    struct text path = {0};
    append_archive_path(&path, mapped_path);
    uint32_t number = path.failed ? 0 : interner_add(&java->paths, text_span(&path));
    text_free(&path);
    bool is_new = number > java->archives.count;
    if (number == 0 || !ARRAY_EXTEND(&java->archives, number)) {
        error_no_memory(&java->failure);
        return NULL;
    }
    struct java_archive *archive = &java->archives.items[number - 1];
    if (is_new) {
        archive->path = interner_get(&java->paths, number).data;
        find_methods(java, archive);
    }
    return archive;
}

/* The VM maps the whole of a dex file, and a record gives the very start of a method. */
static bool fits(const struct dex_methods *methods, const struct guest_mapping *mapping,
                 scan_result offsets)
{
    if (methods->count == 0 || ARRAY_LAST(methods).offset >= mapping->end - mapping->original_start)
        return false;
    for (size_t i = 0; i < offsets.count; i++) {
        const struct dex_method *method = dex_method_at(methods, offsets.items[i]);
        if (!method || method->offset != offsets.items[i])
            return false;
    }
    return offsets.count > 0;
}

/* The product's folder on the host mirrors the device's. */
static const char *device_path_of(const char *host_path)
{
    const char *path = host_path;
    for (const char *at = host_path; (at = strchr(at, '/')); at++)
        if (span_starts_with(span_of(at), "/system/") || span_starts_with(span_of(at), "/data/"))
            path = at;
    return path;
}

/* The path of the only list that fits all the methods recorded in a mapping, or "". */
static const char *recover_path(struct java_methods *java, const struct guest_mapping *mapping)
{
    if (!has_list(java))
        return "";
    scan_result offsets =
        mapping_scan_find(&java->scan, SCAN_METHODS, java->directory, mapping, &java->failure);
    const char *found = "";
    const char *path;
    const struct dex_methods *methods;
    for (size_t i = 0; (methods = dexlist_at(java->list, i, &path)); i++) {
        if (!fits(methods, mapping, offsets))
            continue;
        if (*found && strcmp(found, device_path_of(path)) != 0)
            return "";
        found = device_path_of(path);
    }
    return found;
}

static const struct java_archive *archive_at(struct java_methods *java,
                                             const struct guest_mapping *mapping)
{
    if (!mapping || *mapping->path)
        return archive_for(java, mapping ? mapping->path : "");
    if (!ARRAY_EXTEND(&java->recovered_paths, (size_t)mapping->number + 1)) {
        error_no_memory(&java->failure);
        return NULL;
    }
    const char **path = &java->recovered_paths.items[mapping->number];
    *path = *path ? *path : recover_path(java, mapping);
    struct java_archive *archive = archive_for(java, *path);
    if (archive && **path)
        archive->is_recovered = true;
    return archive;
}

bool java_place_of(struct java_methods *java, const struct guest_address_space *space,
                   uint32_t address, struct java_place *place)
{
    const struct guest_mapping *mapping = space_mapping_at(space, address);
    *place = (struct java_place){.archive = archive_at(java, mapping),
                                 .offset = address - (mapping ? mapping->original_start : 0)};
    if (place->archive && place->archive->methods)
        place->method = dex_method_at(place->archive->methods, place->offset);
    return place->archive && java->failure.kind == ERROR_NONE;
}

void java_methods_free(struct java_methods *java)
{
    for (size_t i = 0; i < java->archives.count; i++)
        text_free(&java->archives.items[i].diagnosis);
    ARRAY_FREE(&java->archives);
    ARRAY_FREE(&java->recovered_paths);
    mapping_scan_free(&java->scan);
    interner_free(&java->paths);
    if (java->list)
        dexlist_free(java->list);
}
