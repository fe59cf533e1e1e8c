/* From an address in a process to a module, an address in its file, and a name. */
#include "base/path.h"
#include "formats/perfdata/perfdata.h"
#include "symbols/java/java_symbols.h"
#include "symbols/java/managed_code.h"
#include "symbols/native/elf_store.h"

#define UNKNOWN_PATH "[unknown]"

/* simpleperf keeps the symbols of each batch of JIT code in a file of its own. */
static const char *module_path(const char *path)
{
    if (strstr(path, "_jit_app_cache"))
        return "[JIT app cache]";
    if (strstr(path, "_jit_zygote_cache"))
        return "[JIT zygote cache]";
    return span_starts_with(span_of(path_base_name(path)), "TemporaryFile-") ? JIT_MODULE_PATH
                                                                             : path;
}

static const struct elf_image *find_image(struct perfdata *perf, const char *path,
                                          const char *build_id)
{
    struct elf_query query = {.device_path = path, .build_id = build_id};
    elf_image_list found = {0};
    struct text diagnosis = {0};
    profile_check(perf->profile, elf_store_find(perf->symbols->elf, &query, &found, &diagnosis));
    const struct elf_image *image = found.count > 0 ? found.items[0] : NULL;
    ARRAY_FREE(&found);
    text_free(&diagnosis);
    return image;
}

/* Linux perf keeps no symbols, and reads them from the very files that ran. */
static const struct elf_image *open_on_host(struct perfdata *perf, const char *path,
                                            const char *build_id)
{
    struct error refusal = {0};
    const struct elf_image *image = *build_id && *path == '/' && path_is_file(path)
                                        ? elf_store_open(perf->symbols->elf, path, &refusal)
                                        : NULL;
    profile_check(perf->profile, refusal.kind != ERROR_MEMORY);
    return image && strcmp(image->build_id, build_id) == 0 ? image : NULL;
}

static void prepare(struct perfdata *perf, struct perf_binary *binary)
{
    struct profile *profile = perf->profile;
    const char *kernel = perf->symbols->options->kernel;
    binary->module = profile_module(
        profile, *binary->path ? module_path(binary->path) : UNKNOWN_PATH, binary->build_id);
    const char *build_id = module_at(profile, binary->module)->build_id;
    if (strcmp(binary->path, KERNEL_PATH) == 0) {
        binary->type = BINARY_KERNEL;
        binary->image = kernel ? elf_store_open(perf->symbols->elf, kernel, &profile->failure)
                               : find_image(perf, "/vmlinux", build_id);
    } else if (binary->type == BINARY_UNDESCRIBED) {
        binary->image = find_image(perf, binary->path, build_id);
        if (!binary->image && !perf->is_simpleperf) {
            binary->image = open_on_host(perf, binary->path, build_id);
            binary->is_on_host = binary->image != NULL;
        }
    }
    if (binary->is_on_host)
        module_at(profile, binary->module)->symbol_file = binary->path;
}

/* How far the kernel ran from where it was linked. _text begins its code, and _stext .text. */
static uint64_t kernel_slide(const struct perfdata *perf, const struct elf_image *image)
{
    for (size_t i = 0; image && perf->kernel_anchor_address && i < image->sections.count; i++) {
        const struct elf_section *section = &image->sections.items[i];
        if (strcmp(section->name, ".text") == 0 ||
            (strcmp(section->name, ".head.text") == 0 && strcmp(perf->kernel_anchor, "_text") == 0))
            return perf->kernel_anchor_address - section->address;
    }
    return 0;
}

/* The address as the recording's symbols count. */
static uint64_t translate(const struct perf_region *region, const struct perf_binary *binary,
                          uint64_t address)
{
    if (!region || region->is_absolute || binary->type == BINARY_KERNEL)
        return address;
    uint64_t distance = address - region->start, offset = distance + region->file_offset;
    if (binary->type == BINARY_DEX)
        return offset;
    struct elf_mapping mapping = {region->file_offset, region->size};
    if (binary->type == BINARY_UNDESCRIBED)
        return offset + (binary->image ? elf_load_bias(binary->image, mapping) : 0);
    if (binary->code_offset == UINT64_MAX)
        return distance + binary->code_address;
    return (binary->type == BINARY_ELF ? offset : distance) - binary->code_offset +
           binary->code_address;
}

/* Fills in the name and the start of the function that holds `address`, if they are known. */
static void name_function(const struct perfdata *perf, const struct perf_binary *binary,
                          uint64_t address, struct function *function)
{
    const struct perf_symbol *recorded = perf_symbol_at(binary, address);
    const struct elf_symbol *found =
        binary->is_on_host ? elf_function_at(binary->image, address) : NULL;
    if (recorded) {
        function->name = interner_get(&perf->binaries.symbol_names, recorded->name).data;
        function->address = recorded->address;
    } else if (found) {
        function->name = found->name;
        function->address = found->address;
    }
}

static frame_id make_frame(struct perfdata *perf, const struct perf_region *region,
                           struct perf_binary *binary, uint64_t address, enum function_kind kind)
{
    struct profile *profile = perf->profile;
    if (!binary->module)
        prepare(perf, binary);
    uint64_t slide = binary->type == BINARY_KERNEL ? kernel_slide(perf, binary->image) : 0;
    bool is_generated = binary->type == BINARY_SYMBOL_MAP || (region && region->is_absolute);
    address = translate(region, binary, address);
    struct function function = {.module = binary->module, .kind = kind};
    struct frame frame = {.address = address - slide};
    name_function(perf, binary, address, &function);
    function.address -= slide;
    if (binary->type == BINARY_DEX) {
        function.kind = FUNCTION_JAVA;
        function.address = 0; /* overloads have no signatures here, so none could be told apart */
        frame.tier = TIER_INTERPRETED;
    } else if (function.name && is_generated) {
        function.address = frame.address = 0;
        frame.function = java_function(profile, span_of(function.name), function);
        frame.tier = frame.function ? TIER_JIT : TIER_UNKNOWN;
    }
    if (!function.name)
        frame.function =
            profile_unnamed_function(profile, binary->module, frame.address, function.kind);
    else if (!frame.function)
        frame.function = profile_function(profile, function);
    return profile_frame(profile, frame);
}

static frame_id kernel_frame(struct perfdata *perf, const struct perf_region *region,
                             uint64_t address)
{
    struct perf_binary *kernel = perf_binary_named(&perf->binaries, span_of(KERNEL_PATH));
    if (!kernel)
        return 0;
    struct perf_binary *own = region ? &perf->binaries.list.items[region->binary] : kernel;
    /* The kernel's own list has the functions of its modules too. */
    bool is_listed =
        !perf_symbol_at(own, translate(region, own, address)) && perf_symbol_at(kernel, address);
    return make_frame(perf, region, is_listed ? kernel : own, address, FUNCTION_KERNEL);
}

static frame_id user_frame(struct perfdata *perf, const struct perf_region *region,
                           uint64_t address)
{
    struct perf_binary *binary = region ? &perf->binaries.list.items[region->binary]
                                        : perf_binary_named(&perf->binaries, span_of(UNKNOWN_PATH));
    return binary ? make_frame(perf, region, binary, address, FUNCTION_NATIVE) : 0;
}

frame_id perf_frame(struct perfdata *perf, struct perf_region *region, uint64_t address,
                    bool is_kernel)
{
    frame_id frame = region ? map_get(&region->frames, address) : 0;
    if (frame)
        return frame;
    frame = is_kernel ? kernel_frame(perf, region, address) : user_frame(perf, region, address);
    if (region && frame)
        profile_check(perf->profile, map_put(&region->frames, address, frame));
    return frame;
}

frame_id perf_jit_frame(struct perfdata *perf, const struct spooled_sample *sample,
                        uint64_t address, frame_id frame)
{
    struct profile *profile = perf->profile;
    const struct function *function = function_at(profile, frame_at(profile, frame)->function);
    if (!function->is_unnamed || *module_at(profile, function->module)->build_id)
        return frame;
    uint32_t copied = map_get(&perf->symbol_maps, sample->pid);
    struct perf_binary *copy = copied ? &perf->binaries.list.items[copied - 1] : NULL;
    if (copy && perf_symbol_at(copy, address))
        return make_frame(perf, NULL, copy, address, FUNCTION_NATIVE);
    bool is_monotonic = perf->events.list.items[sample->event].is_monotonic;
    struct jit_query query = {.pid = sample->pid,
                              .address = address,
                              .monotonic_ns = is_monotonic ? sample->time : 0,
                              .module = profile_module(profile, JIT_MODULE_PATH, NULL)};
    frame_id named = java_jit_frame(perf->symbols->java, profile, &query);
    return named ? named : frame;
}
