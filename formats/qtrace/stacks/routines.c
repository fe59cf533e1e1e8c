#include "formats/qtrace/stacks/routines.h"

#include "formats/qtrace/stacks/naming.h"

bool routines_open(struct routines *routines, struct profile *profile, const struct trace *trace,
                   struct symbols *symbols, struct error *error)
{
    size_t count = trace->table.blocks.count;
    *routines = (struct routines){.profile = profile,
                                  .table = &trace->table,
                                  .sites = calloc(count, sizeof *routines->sites),
                                  .details = calloc(count, sizeof *routines->details)};
    return placements_open(&routines->placements, trace, symbols, error) &&
           ((routines->sites && routines->details && ARRAY_EXTEND(&routines->all, 1)) ||
            error_no_memory(error));
}

void routines_close(struct routines *routines)
{
    placements_close(&routines->placements);
    free(routines->sites);
    free(routines->details);
    ARRAY_FREE(&routines->all);
    ARRAY_FREE(&routines->modules);
    ARRAY_FREE(&routines->user_blocks);
    interner_free(&routines->keys);
    line_frames_free(&routines->line_frames);
}

void routines_enter_task(struct routines *routines, const struct task *task)
{
    uint64_t version = task ? task->space->version : 0;
    if (version == routines->space_version)
        return;
    routines->space_version = version;
    while (routines->user_blocks.count > 0)
        routines->sites[routines->user_blocks.items[--routines->user_blocks.count]].routine = 0;
}

frame_id marker_frame(struct profile *profile, const char *name)
{
    return profile_plain_frame(
        profile,
        profile_function(profile, (struct function){.name = name, .kind = FUNCTION_MARKER}));
}

static module_id module_of(struct routines *routines, const struct guest_file *file)
{
    struct profile *profile = routines->profile;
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

static frame_id frame_for(struct profile *profile, const struct routine *routine, const char *name)
{
    enum function_kind kind = routine->is_kernel ? FUNCTION_KERNEL : FUNCTION_NATIVE;
    if (routine->kind >= ROUTINE_VECTORS)
        return marker_frame(profile, name);
    struct function function = {
        .name = name, .module = routine->module, .kind = kind, .address = routine->start};
    return profile_plain_frame(
        profile, name ? profile_function(profile, function)
                      : profile_unnamed_function(profile, routine->module, routine->start, kind));
}

/* `routine` says all but what `stretch` does. */
static routine_id intern_routine(struct routines *routines, struct routine routine,
                                 struct stretch stretch)
{
    routine.kind = stretch.kind;
    routine.start = stretch.start;
    const uint64_t key[] = {map_pair(routine.module, routine.start), (uintptr_t)stretch.name,
                            map_pair(routine.kind, routine.is_kernel)};
    routine_id id = ARRAY_RESERVE(&routines->all, routines->all.count + 1)
                        ? interner_add(&routines->keys, INTERNER_KEY(key))
                        : 0;
    if (profile_check(routines->profile, id != 0) && id == routines->all.count) {
        routine.frame = frame_for(routines->profile, &routine, stretch.name);
        routines->all.items[routines->all.count++] = routine;
    }
    return id;
}

static routine_id find_fixed_routine(struct routines *routines, uint32_t address)
{
    struct stretch stretch = stretch_in_vector_page(address);
    struct routine routine = {.is_kernel = stretch.kind == ROUTINE_VECTORS};
    if (stretch.kind == ROUTINE_FUNCTION)
        routine.module = profile_module(routines->profile, "(kuser)", NULL);
    return intern_routine(routines, routine, stretch);
}

static routine_id find_routine(struct routines *routines, const struct task *task,
                               const struct block *block, struct placement placement)
{
    const struct guest_file *file = placement.file;
    /* Before paging is on, the boot loader and the kernel run at low addresses, as task 0. */
    bool is_booting = file == routines->placements.anonymous && task && task->index == 0;
    struct routine routine = {
        .is_kernel = file == routines->placements.kernel || is_booting,
        .lines =
            routines->wants_lines && file->image && elf_has_lines(file->image) ? file->image : NULL,
        .module = is_booting ? profile_module(routines->profile, "[boot]", NULL)
                             : module_of(routines, file)};
    struct stretch stretch =
        stretch_in_image(file->image, block->address - placement.bias, routine.is_kernel);
    const struct added_symbol *added = task ? space_symbol_at(task->space, block->address) : NULL;
    if (stretch.kind == ROUTINE_UNNAMED && added && *added->name && !routine.is_kernel)
        stretch = (struct stretch){ROUTINE_FUNCTION, added->address - placement.bias, added->name};
    else if (stretch.kind == ROUTINE_UNNAMED && block_looks_like_stub(routines->table, block))
        stretch = (struct stretch){ROUTINE_STUB, 0, "(stub)"};
    return intern_routine(routines, routine, stretch);
}

static void describe(struct routines *routines, const struct task *task, uint32_t number,
                     struct placement placement)
{
    const struct block *block = &routines->table->blocks.items[number];
    routine_id id = block->address >= VECTORS_START
                        ? find_fixed_routine(routines, block->address)
                        : find_routine(routines, task, block, placement);
    const struct routine *routine = routine_at(routines, id);
    uint32_t file_address = block->address - placement.bias;
    routines->details[number] = (struct site_details){
        .routine = id,
        .address = block->address,
        .file_address = file_address,
        .exit = block_exit_of(routines->table, block),
        .is_start = routine->kind == ROUTINE_FUNCTION && routine->start == file_address,
        .may_be_jump_target = block_may_be_jump_target(routines->table, block),
        .placement = placement,
    };
}

void routines_place(struct routines *routines, const struct task *task, uint32_t block)
{
    struct placements *placements = &routines->placements;
    struct placement placement = placement_of(placements, task ? task->space : NULL, block);
    const struct site_details *details = &routines->details[block];
    /* A library usually lies at one address in every process. */
    bool is_unchanged = details->placement.file == placement.file &&
                        details->placement.bias == placement.bias && placement.file->image &&
                        (!task || task->space->symbols.count == 0);
    if (!is_unchanged)
        describe(routines, task, block, placement);
    routines->sites[block] = (struct site){
        details->routine, details->exit.kind == EXIT_PLAIN ? details->routine : NO_ROUTINE,
        routines->table->blocks.items[block].slot_count};
    if (placement.file != placements->kernel)
        profile_check(routines->profile, ARRAY_PUSH(&routines->user_blocks, block));
    error_forward(&routines->profile->failure, &placements->failure);
}

frame_id routines_entry_frame(struct routines *routines, struct site_details *site)
{
    if (site->entry_frame != 0)
        return site->entry_frame;
    struct profile *profile = routines->profile;
    struct routine routine = *routine_at(routines, site->routine);
    routine.start = site->file_address;
    site->entry_frame =
        routine.kind == ROUTINE_UNNAMED ? frame_for(profile, &routine, NULL) : routine.frame;
    if (routine.lines)
        site->entry_frame =
            line_frame(&routines->line_frames, profile, routine.lines,
                       frame_at(profile, site->entry_frame)->function, site->file_address);
    return site->entry_frame;
}

void routines_list_functions(struct routines *routines)
{
    struct profile *profile = routines->profile;
    for (size_t i = 0; i < routines->placements.files.count; i++) {
        const struct guest_file *file = routines->placements.files.items[i];
        struct routine routine = {.is_kernel = file == routines->placements.kernel,
                                  .module =
                                      i < routines->modules.count ? routines->modules.items[i] : 0};
        for (size_t j = 0; routine.module && file->image && j < file->image->symbols.count; j++) {
            routine.start = (uint32_t)file->image->symbols.items[j].address;
            struct stretch stretch =
                stretch_in_image(file->image, routine.start, routine.is_kernel);
            if (stretch.kind == ROUTINE_FUNCTION && stretch.start == routine.start)
                profile_check(profile, ARRAY_PUSH(&profile->code.functions,
                                                  frame_for(profile, &routine, stretch.name)));
        }
    }
}
