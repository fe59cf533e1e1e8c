/* Names a block by its file's symbols, by a name that the guest gave it, or by its fixed place. */
#include "formats/qtrace/block_routines.h"

#include "arch/arm_linux.h"

bool block_routines_open(struct block_routines *routines, struct code_map *map,
                         const struct qtrace *trace, struct symbols *symbols, struct error *error)
{
    *routines = (struct block_routines){
        .map = map,
        .locations = calloc(trace->table.blocks.count, sizeof *routines->locations),
        .scratch = malloc(sizeof *routines->scratch)};
    return block_locator_open(&routines->locator, trace, symbols, error) &&
           ((routines->locations && routines->scratch) || error_no_memory(error));
}

void block_routines_close(struct block_routines *routines)
{
    block_locator_close(&routines->locator);
    free(routines->locations);
    free(routines->scratch);
    ARRAY_FREE(&routines->modules);
    ARRAY_FREE(&routines->user_blocks);
}

void block_routines_enter_task(struct block_routines *routines, const struct task *task)
{
    uint64_t version = task ? task->space->version : 0;
    routines->task = task;
    if (version == routines->space_version)
        return;
    routines->space_version = version;
    while (routines->user_blocks.count > 0)
        code_map_forget(routines->map, routines->user_blocks.items[--routines->user_blocks.count]);
}

static module_id module_of(struct block_routines *routines, const struct guest_file *file)
{
    struct profile *profile = routines->map->profile;
    if (!profile_check(profile, ARRAY_EXTEND(&routines->modules, (size_t)file->index + 1)))
        return 0;
    module_id *id = &routines->modules.items[file->index];
    if (*id == 0 && (*id = profile_module(profile, file->path, NULL)) != 0) {
        struct module *module = module_at(profile, *id);
        module->symbol_file = profile_copy(profile, file->image ? file->image->host_path : NULL);
        module->diagnosis = profile_string(profile, text_span(&file->diagnosis));
    }
    return *id;
}

static routine_id find_fixed_routine(struct code_map *map, uint32_t address)
{
    struct routine_name name = routine_in_vector_page(address);
    struct routine routine = {.is_kernel = name.kind == ROUTINE_VECTORS};
    if (name.kind == ROUTINE_FUNCTION)
        routine.module = profile_module(map->profile, "(kuser)", NULL);
    return code_map_routine(map, routine, name);
}

static routine_id find_routine(struct block_routines *routines, uint32_t address,
                               struct block_location location, bool looks_like_stub)
{
    const struct guest_file *file = location.file;
    const struct task *task = routines->task;
    /* Before paging is on, the boot loader and the kernel run at low addresses, as task 0. */
    bool is_booting = file == routines->locator.anonymous && task && task->index == 0;
    struct routine routine = {
        .is_kernel = file == routines->locator.kernel || is_booting,
        .lines =
            routines->wants_lines && file->image && elf_has_lines(file->image) ? file->image : NULL,
        .module = is_booting ? profile_module(routines->map->profile, "[boot]", NULL)
                             : module_of(routines, file)};
    struct routine_name name =
        routine_in_image(file->image, address - location.bias, routine.is_kernel);
    const struct added_symbol *added = task ? space_symbol_at(task->space, address) : NULL;
    if (name.kind == ROUTINE_UNNAMED && added && *added->name && !routine.is_kernel)
        name = (struct routine_name){ROUTINE_FUNCTION, added->address - location.bias, added->name};
    else if (name.kind == ROUTINE_UNNAMED && looks_like_stub)
        name = (struct routine_name){ROUTINE_STUB, 0, "(stub)"};
    return code_map_routine(routines->map, routine, name);
}

static void describe(struct block_routines *routines, uint32_t number,
                     struct block_location location)
{
    const struct block *block = &routines->locator.table->blocks.items[number];
    struct machine_code code = block_code(routines->locator.table, block, routines->scratch);
    struct block_description description = {.address = block->address,
                                            .file_address = block->address - location.bias,
                                            .slot_count = block->slot_count,
                                            .traits = arch_examine(&code)};
    description.routine =
        block->address >= ARM_VECTOR_PAGE
            ? find_fixed_routine(routines->map, block->address)
            : find_routine(routines, block->address, location, description.traits.looks_like_stub);
    code_map_set_block(routines->map, number, description);
    routines->locations[number] = (struct known_location){location.file->index + 1, location.bias};
}

void block_routines_locate(struct block_routines *routines, uint32_t block)
{
    struct profile *profile = routines->map->profile;
    const struct task *task = routines->task;
    struct block_location location =
        locate_block(&routines->locator, task ? task->space : NULL, block);
    struct known_location before = routines->locations[block];
    /* A library usually lies at one address in every process. */
    if (before.file == location.file->index + 1 && before.bias == location.bias &&
        location.file->image && (!task || task->space->symbols.count == 0))
        code_map_restore(routines->map, block);
    else
        describe(routines, block, location);
    if (location.file != routines->locator.kernel)
        profile_check(profile, ARRAY_PUSH(&routines->user_blocks, block));
    error_forward(&profile->failure, &routines->locator.failure);
}

void block_routines_list_functions(struct block_routines *routines)
{
    for (size_t i = 0; i < routines->modules.count; i++) {
        const struct guest_file *file = routines->locator.files.items[i];
        struct routine routine = {.is_kernel = file == routines->locator.kernel,
                                  .module = routines->modules.items[i]};
        if (routine.module != 0 && file->image)
            code_map_list_functions(routines->map, routine, file->image);
    }
}
