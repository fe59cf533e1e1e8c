/* From an address in a process to a module, an address in its file, and a name. */
#include "formats/perfdata/perfdata.h"
#include "symbols/java/java_symbols.h"
#include "symbols/java/managed_code.h"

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

/* Turns an address of a process into one among the recording's symbols. */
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

struct code_place perf_code_place(struct perfdata *perf, const struct perf_region *region,
                                  uint64_t address)
{
    struct perf_binary *binary = &perf->binaries.list.items[region->binary];
    if (!binary->module)
        perf_find_file(perf, binary);
    /* Android's runtime keeps no frame pointers, so its generated code cannot be unwound. */
    if (region->is_absolute)
        return (struct code_place){.origin = perf->is_simpleperf ? CODE_OF_FILE : CODE_GENERATED};
    return (struct code_place){CODE_OF_FILE, binary->image, translate(region, binary, address)};
}

static frame_id make_frame(struct perfdata *perf, const struct perf_region *region,
                           struct perf_binary *binary, uint64_t address, enum function_kind kind)
{
    struct profile *profile = perf->profile;
    if (!binary->module)
        perf_find_file(perf, binary);
    uint64_t slide = binary->type == BINARY_KERNEL ? kernel_slide(perf, binary->image) : 0;
    bool is_generated = binary->type == BINARY_SYMBOL_MAP || (region && region->is_absolute);
    address = translate(region, binary, address);
    struct function function = {.module = binary->module, .kind = kind};
    struct frame frame = {.address = address - slide};
    const struct perf_symbol *symbol = perf_symbol_at(binary, address);
    if (symbol) {
        function.name = interner_get(&perf->binaries.symbol_names, symbol->name).data;
        function.address = symbol->address - slide;
    }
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
    const struct module *module = module_at(profile, function->module);
    if (!function->is_unnamed || *module->build_id || *module->symbol_file)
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
