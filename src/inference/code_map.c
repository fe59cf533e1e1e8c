/* Keeps each routine once, and makes its frames in the profile. */
#include "inference/code_map.h"

bool code_map_open(struct code_map *map, struct profile *profile, struct code_source source)
{
    *map = (struct code_map){.profile = profile,
                             .source = source,
                             .summaries = calloc(source.block_count, sizeof *map->summaries),
                             .blocks = calloc(source.block_count, sizeof *map->blocks)};
    return map->summaries && map->blocks && ARRAY_EXTEND(&map->routines, 1);
}

void code_map_close(struct code_map *map)
{
    free(map->summaries);
    free(map->blocks);
    ARRAY_FREE(&map->routines);
    interner_free(&map->routine_keys);
    line_frames_free(&map->line_frames);
}

frame_id marker_frame(struct profile *profile, const char *name)
{
    return profile_plain_frame(
        profile,
        profile_function(profile, (struct function){.name = name, .kind = FUNCTION_MARKER}));
}

static frame_id frame_for(struct profile *profile, const struct routine *routine, const char *name)
{
    enum function_kind kind = routine->is_kernel ? FUNCTION_KERNEL : FUNCTION_NATIVE;
    if (routine->kind == ROUTINE_VECTORS || routine->kind == ROUTINE_SIGNAL_RETURN)
        return marker_frame(profile, name);
    struct function function = {
        .name = name, .module = routine->module, .kind = kind, .address = routine->start};
    return profile_plain_frame(
        profile, name ? profile_function(profile, function)
                      : profile_unnamed_function(profile, routine->module, routine->start, kind));
}

routine_id code_map_routine(struct code_map *map, struct routine routine, struct routine_name name)
{
    routine.kind = name.kind;
    routine.start = name.start;
    const uint64_t key[] = {routine.start, (uintptr_t)name.name,
                            map_pair(routine.module, 2 * routine.kind + routine.is_kernel)};
    routine_id id = ARRAY_RESERVE(&map->routines, map->routines.count + 1)
                        ? interner_add(&map->routine_keys, INTERNER_KEY(key))
                        : 0;
    if (profile_check(map->profile, id != 0) && id == map->routines.count) {
        routine.role = routine_role_of(name.name);
        routine.frame = frame_for(map->profile, &routine, name.name);
        map->routines.items[map->routines.count++] = routine;
    }
    return id;
}

void code_map_set_block(struct code_map *map, uint32_t block, struct block_description description)
{
    routine_id id = description.routine;
    const struct routine *routine = &map->routines.items[id];
    bool is_start = description.is_entry_point || (routine->kind == ROUTINE_FUNCTION &&
                                                   routine->start == description.file_address);
    map->blocks[block] = (struct block_info){
        .address = description.address,
        .exit = description.traits.exit,
        .routine = id,
        .file_address = description.file_address,
        .is_start = is_start,
        .is_ordinary_callee =
            is_start && !description.is_signal_handler && routine->role == ROLE_NONE,
        .is_kernel = routine->is_kernel,
        .is_signal_handler = description.is_signal_handler,
        .is_plt_header = description.traits.looks_like_plt_header,
        .switches_stack = description.traits.switches_stack,
        .may_be_jump_target = description.traits.may_be_jump_target,
    };
    map->summaries[block] = (struct block_summary){
        id, description.traits.exit.kind == EXIT_PLAIN ? id : NO_ROUTINE, description.slot_count};
}

frame_id code_map_make_entry_frame(struct code_map *map, struct block_info *block)
{
    struct profile *profile = map->profile;
    struct routine routine = map->routines.items[block->routine];
    routine.start = block->file_address;
    block->entry_frame =
        routine.kind == ROUTINE_UNNAMED ? frame_for(profile, &routine, NULL) : routine.frame;
    if (routine.lines)
        block->entry_frame =
            line_frame(&map->line_frames, profile, routine.lines,
                       frame_at(profile, block->entry_frame)->function, block->file_address);
    return block->entry_frame;
}

void code_map_list_functions(struct code_map *map, struct routine routine,
                             const struct elf_image *image)
{
    struct profile *profile = map->profile;
    /* A symbol such as "f.cold" is only the unlikely part of f. */
    for (size_t i = 0; i < image->symbols.count; i++) {
        routine.start = image->symbols.items[i].address;
        struct routine_name name = routine_in_image(image, routine.start, routine.is_kernel);
        if (name.kind == ROUTINE_FUNCTION && name.start == routine.start &&
            !strstr(name.name, ".cold"))
            profile_check(profile, ARRAY_PUSH(&profile->code.functions,
                                              frame_for(profile, &routine, name.name)));
    }
}
