/* Names a block by a symbol, an unwind range or the nearest entry point. */
#include "formats/recording/function_map.h"

#include "arch/arm_linux.h"
#include "base/binary_search.h"
#include "symbols/native/demangle.h"

struct machine_code function_map_code_of(void *context, uint32_t block)
{
    const struct function_map *map = context;
    const struct recorded_block *at = &map->tables->blocks.items[block];
    return (struct machine_code){at->set,        at->address, at->instruction_count,
                                 at->byte_count, at->sizes,   at->bytes};
}

static bool add_entry_point(struct module_code *module, uint64_t address)
{
    return ARRAY_PUSH(&module->entry_points, (struct entry_point){address});
}

/* A call with a fixed target stays within its file. One to the next instruction only reads the
 * program counter. */
static bool add_entry_points_of(struct function_map *map, uint32_t number)
{
    const struct recorded_block *block = &map->tables->blocks.items[number];
    struct module_code *module = &map->modules[block->module];
    struct machine_code code = function_map_code_of(map, number);
    struct block_exit exit = arch_examine(&code).exit;
    bool is_call = exit.kind == EXIT_CALL && exit.target != 0 && exit.target != exit.next;
    return (!is_call ||
            add_entry_point(module, exit.target - block->address + block->file_address)) &&
           (!map_get(&map->signal_handlers, block->address) ||
            add_entry_point(module, block->file_address));
}

static int compare_entry_points(const void *a, const void *b)
{
    return COMPARE(((const struct entry_point *)a)->address,
                   ((const struct entry_point *)b)->address);
}

/* A branch that passes a function's start has left its own function, so it is a tail call. Each
 * module's first `sorted_count` entry points are in order. */
static bool add_tail_call_target(struct function_map *map, uint32_t number)
{
    const struct recorded_block *block = &map->tables->blocks.items[number];
    struct module_code *module = &map->modules[block->module];
    struct machine_code code = function_map_code_of(map, number);
    struct block_exit exit = arch_examine(&code).exit;
    if (exit.kind != EXIT_PLAIN || exit.target == 0)
        return true;
    uint64_t target = exit.target - block->address + block->file_address;
    entry_point_list sorted = {module->entry_points.items, module->sorted_count, 0};
    return LAST_AT_OR_BEFORE(&sorted, target) ==
               LAST_AT_OR_BEFORE(&sorted, block->file_address + block->byte_count - 1) ||
           add_entry_point(module, target);
}

static void sort_entry_points(struct function_map *map)
{
    for (size_t i = 0; i < map->tables->modules.count; i++) {
        ARRAY_SORT(&map->modules[i].entry_points, compare_entry_points);
        map->modules[i].sorted_count = map->modules[i].entry_points.count;
    }
}

static bool find_entry_points(struct function_map *map)
{
    const struct recording_tables *tables = map->tables;
    bool ok = true;
    for (uint32_t block = 1; ok && block < tables->blocks.count; block++)
        ok = add_entry_points_of(map, block);
    for (size_t i = 0; ok && i < tables->modules.count; i++) {
        const struct recorded_module *module = &tables->modules.items[i];
        for (size_t j = 0; ok && module->image.is_arm32 && j < module->unwind_ranges.count; j++)
            ok = add_entry_point(&map->modules[i], module->unwind_ranges.items[j].start);
    }
    sort_entry_points(map);
    for (uint32_t block = 1; ok && block < tables->blocks.count; block++)
        ok = add_tail_call_target(map, block);
    sort_entry_points(map);
    return ok;
}

bool function_map_open(struct function_map *map, const struct reading *reading,
                       const struct recording_tables *tables, struct code_map *code)
{
    *map = (struct function_map){
        .reading = reading,
        .tables = tables,
        .code = code,
        .modules = calloc(tables->modules.count, sizeof *map->modules),
        .has_run = calloc(tables->header.functions.count + 1, sizeof *map->has_run)};
    bool ok = map->modules && map->has_run;
    for (size_t i = 0; ok && i < tables->signal_handlers.count; i++)
        ok = map_put(&map->signal_handlers, tables->signal_handlers.items[i], 1);
    return ok && find_entry_points(map);
}

void function_map_close(struct function_map *map)
{
    for (size_t i = 0; map->modules && i < map->tables->modules.count; i++) {
        ARRAY_FREE(&map->modules[i].entry_points);
        map_free(&map->modules[i].whole_functions);
    }
    free(map->modules);
    free(map->has_run);
    map_free(&map->signal_handlers);
    text_free(&map->demangled);
}

/* 1 + the index of the only symbol with that name, or 0. */
static uint32_t find_only_symbol(const struct elf_image *image, struct span name)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < image->symbols.count; i++) {
        const char *other = image->symbols.items[i].name;
        if (strncmp(other, name.data, name.size) != 0 || other[name.size] != '\0')
            continue;
        if (found != 0)
            return 0;
        found = i + 1;
    }
    return found;
}

/* GCC moves the unlikely paths of f to "f.cold". That is part of f, and no function of its own. */
static struct routine_name whole_function(struct function_map *map, struct module_code *module,
                                          struct routine_name part)
{
    const char *suffix = part.kind == ROUTINE_FUNCTION ? strstr(part.name, ".cold") : NULL;
    if (!suffix)
        return part;
    const struct elf_image *image = module->found.names;
    uint32_t number = map_get(&module->whole_functions, part.start);
    if (number == 0) {
        number = find_only_symbol(image, (struct span){part.name, (size_t)(suffix - part.name)});
        profile_check(map->code->profile,
                      map_put(&module->whole_functions, part.start, number ? number : UINT32_MAX));
    }
    const struct elf_symbol *whole =
        number - 1 < image->symbols.count ? &image->symbols.items[number - 1] : NULL;
    return whole ? (struct routine_name){ROUTINE_FUNCTION, whole->address, whole->name} : part;
}

/* `gap` is the code between two symbols that the block lies in. ARM's unwind table joins
 * neighbours that unwind alike, so it only gives entry points. */
static struct routine_name name_stripped(const struct function_map *map,
                                         const struct recorded_block *block,
                                         struct routine_name gap,
                                         struct block_description *description)
{
    const struct recorded_module *module = &map->tables->modules.items[block->module];
    size_t count = COUNT_AT_OR_BEFORE(&module->unwind_ranges, start, block->file_address);
    const struct elf_extent *range = count > 0 ? &module->unwind_ranges.items[count - 1] : NULL;
    bool is_in_range = range && block->file_address < range->end && !module->image.is_arm32;
    /* The PLT has a range too, but is known by its section if the file has any. */
    if (description->traits.looks_like_stub && (!is_in_range || module->image.sections.count == 0))
        return (struct routine_name){ROUTINE_STUB, 0, "(stub)"};
    if (is_in_range)
        return (struct routine_name){ROUTINE_FUNCTION, MAX_OF(range->start, gap.start), NULL};
    const struct entry_point *entry =
        LAST_AT_OR_BEFORE(&map->modules[block->module].entry_points, block->file_address);
    description->is_entry_point = entry && entry->address == block->file_address;
    gap.start = MAX_OF(gap.start, entry ? entry->address : 0);
    return gap;
}

/* A name matches as it is, demangled, without its parameters, or without a clone's suffix. */
static bool is_counted(struct function_map *map, const char *symbol)
{
    const string_list *wanted = &map->tables->header.functions;
    bool is_wanted = false;
    if (!symbol || wanted->count == 0)
        return false;
    text_clear(&map->demangled);
    demangle_name(&map->demangled, symbol);
    profile_check(map->code->profile, !map->demangled.failed);
    for (size_t i = 0; i < wanted->count; i++) {
        struct span rest = text_span(&map->demangled);
        bool matches = strcmp(symbol, wanted->items[i]) == 0 ||
                       (span_take_prefix(&rest, wanted->items[i]) &&
                        (rest.size == 0 || rest.data[0] == '(' || rest.data[0] == '.'));
        map->has_run[i] |= matches;
        is_wanted |= matches;
    }
    return is_wanted;
}

void function_map_locate(void *context, uint32_t number)
{
    struct function_map *map = context;
    const struct recorded_block *block = &map->tables->blocks.items[number];
    struct module_code *module = &map->modules[block->module];
    if (module->found.id == 0)
        module->found = find_module(map->reading, map->tables, block->module);
    struct machine_code code = function_map_code_of(map, number);
    struct block_description description = {.address = block->address,
                                            .file_address = block->file_address,
                                            .slot_count = block->instruction_count,
                                            .traits = arch_examine(&code)};
    struct routine_name name = routine_in_image(module->found.names, block->file_address, false);
    if (block->module == 0 && block->set == ISA_ARM && block->address >= ARM_VECTOR_PAGE) {
        /* The emulator does the work of the kernel's helper itself, and returns. */
        name = routine_in_vector_page(block->address);
        name.kind = ROUTINE_FUNCTION;
        description.traits.exit = (struct block_exit){.kind = EXIT_RETURN};
    } else if (name.kind == ROUTINE_UNNAMED) {
        name = name_stripped(map, block, name, &description);
    } else {
        name = whole_function(map, module, name);
    }
    /* A retpoline jumps by a call within itself and a return. */
    struct block_exit *exit = &description.traits.exit;
    if (name.kind == ROUTINE_STUB && block->set == ISA_X86_64)
        exit->kind = exit->target != 0           ? EXIT_PLAIN
                     : exit->kind == EXIT_RETURN ? EXIT_COMPUTED
                                                 : exit->kind;
    /* Another program of the recording may have had a handler at this address. */
    description.is_signal_handler =
        map_get(&map->signal_handlers, block->address) &&
        (name.start == block->file_address || name.kind == ROUTINE_STUB);
    struct routine routine = {.module = module->found.id,
                              .lines = module->found.lines,
                              .is_counted = is_counted(map, name.name)};
    description.routine = code_map_routine(map->code, routine, name);
    code_map_set_block(map->code, number, description);
}

void function_map_list_functions(struct function_map *map)
{
    for (size_t i = 1; i < map->tables->modules.count; i++) {
        const struct found_module *found = &map->modules[i].found;
        if (found->id != 0)
            code_map_list_functions(map->code, (struct routine){.module = found->id}, found->names);
    }
}
