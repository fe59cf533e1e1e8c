/* Recognizes two builds of one program by the module that holds main(). The later build gets the
 * path of the earlier, so that their functions match. */
#include "compare/programs.h"

#include "base/path.h"

/* The one module whose main() ran, or 0. */
static module_id find_program(const struct profile *part)
{
    module_id found = 0;
    for (node_id id = 1; id < part->tree.nodes.count; id++) {
        const struct function *function = function_at(part, node_function(part, id));
        if (strcmp(function->name, "main") != 0)
            continue;
        if (found && found != function->module)
            return 0;
        found = function->module;
    }
    return found;
}

static void note_pairing(struct profile *shared, const char *earlier, const char *later)
{
    const struct note note = {.kind = NOTE_CAVEAT, .code = "programs-paired"};
    if (!profile_find_note(shared, note.code))
        profile_note(shared, note, "The programs %s and %s are compared as two builds of one.",
                     path_base_name(earlier), path_base_name(later));
}

void pair_programs(struct runs *runs, struct profile *part)
{
    struct run *run = &ARRAY_LAST(&runs->list);
    module_id id = profile_find_metric(part, METRIC_INSTRUCTIONS) == 0 ? find_program(part) : 0;
    if (id == 0)
        return;
    struct module *program = module_at(part, id);
    const struct run *first = runs->list.items;
    while (first < run && !(first->program && first->benchmark == run->benchmark))
        first++;
    if (first < run && strcmp(path_base_name(first->program), path_base_name(program->path)) != 0) {
        note_pairing(runs->shared, first->program, program->path);
        program->path = profile_copy(part, first->program);
    }
    run->program = profile_copy(runs->shared, program->path);
}
