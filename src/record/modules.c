/* Adds an ELF file to the recording when its code first runs, and works out the load bias of each
 * mapping. A file is identified by its inode, size and modification time as well as its path, since
 * it may be replaced during the run. */
#include "record/modules.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "symbols/native/elf_store.h"

/* What Linux adds to the path of a mapped file that has no name any more. */
#define DELETED_SUFFIX " (deleted)"

/* A library that was loaded from memory, or removed at once, may still be open in the process. */
static bool find_open_file(uint32_t pid, uint64_t inode, char path[PATH_MAX], struct stat *status)
{
    char directory[64];
    snprintf(directory, sizeof directory, "/proc/%" PRIu32 "/fd", pid);
    DIR *descriptors = opendir(directory);
    bool is_found = false;
    for (const struct dirent *entry; descriptors && !is_found && (entry = readdir(descriptors));) {
        snprintf(path, PATH_MAX, "%s/%s", directory, entry->d_name);
        is_found = stat(path, status) == 0 && S_ISREG(status->st_mode) && status->st_ino == inode;
    }
    if (descriptors)
        closedir(descriptors);
    return is_found;
}

static const char *path_in_guest(const struct launcher *launcher, const char *host_path)
{
    for (size_t i = 0; i < GUEST_COUNT; i++) {
        struct span rest = span_of(host_path);
        if (*launcher->sysroots[i] && span_take_prefix(&rest, launcher->sysroots[i]) &&
            span_starts_with(rest, "/"))
            return rest.data;
    }
    return host_path;
}

/* Each file gets a store of its own, because a path can name another file later in the run. */
static bool add_module(struct module_table *table, const char *readable_path, const char *host_path,
                       struct known_module *known)
{
    const string_list no_directories = {0};
    struct error error = {0};
    struct elf_store *store = elf_store_new(&no_directories);
    const struct elf_image *image = store ? elf_store_open(store, readable_path, &error) : NULL;
    bool ok = store && error.kind != ERROR_MEMORY;
    if (image) {
        struct recorded_module module = {.path = path_in_guest(table->launcher, host_path),
                                         .image = *image};
        module.image.host_path = host_path;
        ok = elf_list_function_extents(image, &module.unwind_ranges);
        for (size_t i = 0; ok && i < image->segments.count; i++)
            ok = ARRAY_PUSH(&known->segments, image->segments.items[i]);
        known->number = recording_add_module(table->encoder, &module);
        ARRAY_FREE(&module.unwind_ranges);
    }
    elf_store_free(store);
    return ok;
}

static struct module_place place_in(const struct known_module *known, const struct message *message)
{
    const struct elf_segment *found = NULL;
    for (size_t i = 0; i < known->segments.count; i++) {
        const struct elf_segment *segment = &known->segments.items[i];
        if (message->module.offset - segment->offset < segment->memory_bytes &&
            !(found && found->is_executable))
            found = segment;
    }
    if (!found)
        return (struct module_place){0};
    uint64_t file_address = found->address + (message->module.offset - found->offset);
    return (struct module_place){known->number, message->module.address - file_address};
}

bool module_table_place(struct module_table *table, uint32_t pid, const struct message *message,
                        const char *host_path, struct module_place *place)
{
    *place = (struct module_place){0};
    struct span name = span_of(host_path);
    bool is_deleted = span_ends_with(name, DELETED_SUFFIX);
    name.size -= is_deleted ? strlen(DELETED_SUFFIX) : 0;
    char open_path[PATH_MAX];
    struct stat status;
    if (is_deleted ? !find_open_file(pid, message->module.inode, open_path, &status)
                   : stat(host_path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    char identity[PATH_MAX + 128];
    snprintf(identity, sizeof identity, "%ju %jd %jd.%ld %.*s", (uintmax_t)status.st_ino,
             (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
             SPAN_ARGS(name));
    uint32_t number = interner_add(&table->identities, span_of(identity));
    bool is_new = number > table->modules.count;
    if (number == 0 || !ARRAY_EXTEND(&table->modules, number))
        return false;
    struct known_module *known = &table->modules.items[number - 1];
    const char *kept_name = identity + strlen(identity) - MIN_OF(name.size, strlen(identity));
    if (is_new && !add_module(table, is_deleted ? open_path : host_path, kept_name, known))
        return false;
    *place = place_in(known, message);
    return true;
}

void module_table_free(struct module_table *table)
{
    for (size_t i = 0; i < table->modules.count; i++)
        ARRAY_FREE(&table->modules.items[i].segments);
    ARRAY_FREE(&table->modules);
    interner_free(&table->identities);
}
