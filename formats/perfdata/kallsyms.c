/* Names for the kernel of a Linux perf recording, from the list of symbols that the running kernel
 * has, or that perf's cache has for the recorded one. A line is "ADDRESS TYPE NAME [MODULE]". */
#include <sys/utsname.h>

#include "base/path.h"
#include "formats/perfdata/perfdata.h"
#include "symbols/native/host_files.h"

#define RUNNING_SYMBOLS "/proc/kallsyms"
#define RUNNING_NOTES "/sys/kernel/notes"

struct listed_symbol {
    uint64_t address; /* 0 if the line is malformed, or the reader may not know addresses */
    struct span name, module;
    bool is_code;
};

static struct listed_symbol take_symbol(struct span *list)
{
    struct span line = span_take_field(list, '\n');
    struct listed_symbol symbol = {0};
    if (!span_to_hex(span_take_word(&line), &symbol.address))
        return (struct listed_symbol){0};
    struct span type = span_take_word(&line);
    symbol.is_code = type.size == 1 && strchr("TtWw", type.data[0]);
    symbol.name = span_take_word(&line);
    symbol.module = span_after(span_take_word(&line), 1);
    symbol.module = span_take_field(&symbol.module, ']');
    return symbol;
}

/* With no size, a function lasts until the next begins. */
void perf_add_kernel_symbols(struct perf_binaries *binaries, struct span list)
{
    struct perf_binary *kernel = perf_binary_named(binaries, span_of(KERNEL_PATH));
    while (kernel && list.size > 0) {
        struct listed_symbol symbol = take_symbol(&list);
        if (symbol.address != 0 && symbol.is_code)
            perf_binary_add_symbol(binaries, kernel, symbol.address, UINT64_MAX, symbol.name);
    }
}

/* Empty if the file cannot be read. Close the input either way. */
static struct span read_whole(struct perfdata *perf, struct input *input, const char *path)
{
    struct error error = {0};
    struct span bytes = {0};
    if (!input_open_stored(input, path, &error))
        input_open_memory(input, path, span_of(""));
    else if (!input_take_all(input, &bytes, &error))
        bytes = (struct span){0};
    profile_check(perf->profile, error.kind != ERROR_MEMORY);
    return bytes;
}

/* A string of the profile, or NULL. */
static const char *running_build_id(struct perfdata *perf)
{
    enum { BUILD_ID_NOTE = 3 };
    struct input input;
    struct perf_binary running = {0};
    for (struct cursor in = cursor_over(read_whole(perf, &input, RUNNING_NOTES));
         cursor_left(&in) > 0;) {
        uint64_t name_bytes = cursor_le32(&in), id_bytes = cursor_le32(&in);
        uint32_t type = cursor_le32(&in);
        struct span name = cursor_take(&in, (name_bytes + 3) / 4 * 4);
        struct span id = span_first(cursor_take(&in, (id_bytes + 3) / 4 * 4), (size_t)id_bytes);
        if (type == BUILD_ID_NOTE && span_is(span_take_field(&name, '\0'), "GNU"))
            perf_binary_set_build_id(&perf->binaries, &running, id);
    }
    input_close(&input);
    return running.build_id;
}

/* Where the list has the symbol at which the recorded mapping starts, or 0. */
static uint64_t anchor_in(const struct perfdata *perf, struct span list)
{
    while (list.size > 0) {
        struct listed_symbol symbol = take_symbol(&list);
        if (symbol.module.size == 0 && span_is(symbol.name, perf->kernel_anchor))
            return symbol.address;
    }
    return 0;
}

/* For a recording without build ids: its kernel must begin and end where the running one does. */
static bool is_running_kernel(const struct perfdata *perf, const struct perf_binary *kernel,
                              struct span list)
{
    struct utsname own;
    if (uname(&own) != 0 || anchor_in(perf, list) != perf->kernel_anchor_address ||
        (perf->machine.release && strcmp(perf->machine.release, own.release) != 0))
        return false;
    while (list.size > 0)
        if (take_symbol(&list).address == perf->kernel_anchor_address + kernel->mapping.bytes)
            return true;
    return false;
}

/* perf calls the module nf_nat "[nf_nat]", or by the path of its file, "nf-nat.ko.xz". */
static bool is_module_named(const char *path, struct span name)
{
    const char *own = path_base_name(path);
    own += *own == '[';
    size_t size = strcspn(own, ".]");
    for (size_t i = 0; size == name.size && i < size; i++)
        if (name.data[i] != (own[i] == '-' ? '_' : own[i]))
            return false;
    return size == name.size;
}

static void add_module_symbol(struct perfdata *perf, struct listed_symbol symbol)
{
    const struct perf_region *region =
        perf_region_at(&perf->tasks, perf_space_at(&perf->tasks, KERNEL_PID, UINT64_MAX),
                       symbol.address, UINT64_MAX);
    struct perf_binary *module = region ? &perf->binaries.list.items[region->binary] : NULL;
    if (module && symbol.is_code && is_module_named(module->path, symbol.module))
        perf_binary_add_symbol(&perf->binaries, module,
                               symbol.address - region->start + region->file_offset, UINT64_MAX,
                               symbol.name);
}

/* The kernel's own symbols are in order, and each ends at the next. It may have booted at another
 * address since, and then its modules have moved too. */
static bool add_list(struct perfdata *perf, struct perf_binary *kernel, struct span list)
{
    uint64_t anchor = anchor_in(perf, list), slide = perf->kernel_anchor_address - anchor;
    struct listed_symbol last = {0};
    while (anchor != 0 && list.size > 0) {
        struct listed_symbol symbol = take_symbol(&list);
        if (symbol.module.size > 0) {
            if (slide == 0)
                add_module_symbol(perf, symbol);
            continue;
        }
        if (last.is_code && symbol.address > last.address)
            perf_binary_add_symbol(&perf->binaries, kernel, last.address + slide,
                                   symbol.address - last.address, last.name);
        if (symbol.is_code || symbol.address != last.address)
            last = symbol;
    }
    return anchor != 0;
}

/* A module that has been loaded again no longer starts where it was recorded. */
static void drop_moved_modules(struct perf_binaries *binaries, const struct perf_binary *kernel)
{
    for (size_t i = 0; i < binaries->list.count; i++) {
        struct perf_binary *module = &binaries->list.items[i];
        if (module != kernel && module->is_in_kernel &&
            !perf_symbol_at(module, module->mapping.offset))
            module->symbols.count = 0;
    }
}

void perf_find_kernel_symbols(struct perfdata *perf)
{
    struct perf_binary *kernel = perf_binary_named(&perf->binaries, span_of(KERNEL_PATH));
    if (!kernel || !perf->kernel_anchor_address)
        return;
    const char *running = running_build_id(perf);
    struct input input;
    bool is_added = false;
    if (!kernel->build_id || kernel->build_id == running) {
        struct span list = read_whole(perf, &input, RUNNING_SYMBOLS);
        if (kernel->build_id || is_running_kernel(perf, kernel, list)) {
            is_added = add_list(perf, kernel, list);
            kernel->build_id = running;
        }
        input_close(&input);
    }
    if (!is_added && kernel->build_id) {
        struct text path = {0};
        host_cache_path(&path, kernel->build_id, "kallsyms");
        add_list(perf, kernel, read_whole(perf, &input, text_string(&path)));
        input_close(&input);
        profile_check(perf->profile, !path.failed);
        text_free(&path);
    }
    perf_binaries_sort(&perf->binaries);
    drop_moved_modules(&perf->binaries, kernel);
}
