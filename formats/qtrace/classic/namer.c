#include "formats/qtrace/classic/namer.h"

#include "base/escape.h"
#include "formats/qtrace/classic/walk.h"
#include "symbols/native/demangle.h"

/* Stands for the address space once the task is unknown. */
#define UNKNOWN_VERSION UINT64_MAX

static bool check(struct namer *namer, bool is_allocated)
{
    return is_allocated || error_no_memory(&namer->failure);
}

bool namer_open(struct namer *namer, struct symbols *symbols, struct error *error)
{
    const struct trace *trace = namer->trace;
    namer->java = (struct java_methods){.directory = trace->directory, .symbols = symbols};
    namer->by_block = calloc(trace->table.blocks.count, sizeof *namer->by_block);
    return ((namer->by_block && ARRAY_EXTEND(&namer->functions, 1)) || error_no_memory(error)) &&
           placements_open(&namer->placements, trace, symbols, error);
}

void namer_close(struct namer *namer)
{
    for (size_t i = 0; i < namer->stacks.count; i++)
        ARRAY_FREE(&namer->stacks.items[i]);
    ARRAY_FREE(&namer->stacks);
    ARRAY_FREE(&namer->functions);
    placements_close(&namer->placements);
    java_methods_free(&namer->java);
    free(namer->by_block);
    map_free(&namer->by_place);
    interner_free(&namer->strings);
    text_free(&namer->spelling);
    text_free(&namer->printable);
}

bool namer_check(const struct namer *namer, struct error *error)
{
    return error_forward(error, &namer->failure) &&
           error_forward(error, &namer->placements.failure) &&
           error_forward(error, &namer->java.failure);
}

static struct span keep_printable(struct namer *namer, const char *string)
{
    text_clear(&namer->printable);
    escape_printable(&namer->printable, string);
    uint32_t number = interner_add(&namer->strings, text_span(&namer->printable));
    check(namer, number != 0 && !namer->printable.failed);
    return interner_get(&namer->strings, number);
}

/* A function is known by its file's path and its address there. */
static uint64_t place_key(struct namer *namer, const char *path, uint32_t address)
{
    uint32_t number = interner_add(&namer->strings, span_of(path));
    check(namer, number != 0);
    return map_pair(number, address);
}

/* Adds the function that `spelling` names, or gives the one that stands for its whole group. */
static uint32_t add_function(struct namer *namer, uint64_t key, const char *path,
                             enum code_group group)
{
    bool is_lumped = selection_lumps(namer->selection, group);
    uint32_t number = is_lumped ? namer->lumps[group] : 0;
    if (number == 0) {
        const char *name = is_lumped ? code_group_name(group) : text_string(&namer->spelling);
        struct named_function function = {
            .name = keep_printable(namer, name),
            .path = keep_printable(namer, path),
            .group = group,
            .is_selected = selection_has_function(namer->selection, name, group),
        };
        if (!check(namer, !namer->spelling.failed && ARRAY_PUSH(&namer->functions, function)))
            return 0;
        number = (uint32_t)namer->functions.count - 1;
    }
    namer->lumps[group] = is_lumped ? number : 0;
    check(namer, map_put(&namer->by_place, key, number));
    return number;
}

static uint32_t function_at(struct namer *namer, const struct landmark *landmark)
{
    struct text *spelling = &namer->spelling;
    /* Generated code has no file, and one address can have several names in turn. */
    bool is_generated = strcmp(landmark->path, UNKNOWN_NAME) == 0;
    uint64_t key =
        place_key(namer, is_generated ? landmark->name : landmark->path, landmark->address);
    uint32_t number = map_get(&namer->by_place, key);
    if (number)
        return number;
    text_clear(spelling);
    if (strcmp(landmark->name, ".plt") == 0)
        text_printf(spelling, "%s:", landmark->path);
    if (namer->keeps_mangled)
        text_add(spelling, landmark->name);
    else
        demangle_name(spelling, landmark->name);
    return add_function(namer, key, landmark->path, landmark->group);
}

static void settle_cycles(struct namer *namer, struct block_name *name)
{
    namer->functions.items[name->function].cycles += name->cycles;
    name->cycles = 0;
}

void namer_look_up(struct namer *namer, uint32_t block)
{
    const struct trace *trace = namer->trace;
    struct block_name *name = &namer->by_block[block];
    bool is_everywhere = trace->table.blocks.items[block].address >= namer->placements.kernel_start;
    name->version = namer->version;
    if (name->function && is_everywhere)
        return;
    const struct address_space *space =
        namer->version == UNKNOWN_VERSION ? NULL : trace->tasks.current->space;
    struct landmark landmark = landmark_of(&namer->placements, space, block);
    settle_cycles(namer, name);
    name->function = function_at(namer, &landmark);
    name->offset = landmark.offset;
}

static uint32_t method_at(struct namer *namer, const struct task *task, uint32_t address)
{
    struct java_place place;
    if (!java_place_of(&namer->java, task->space, address, &place))
        return 0;
    const struct dex_method *method = place.method;
    namer->unnamed_method_count +=
        place.archive->methods && (!method || method->offset != place.offset);
    if (!method)
        return 0;
    uint64_t key = place_key(namer, place.archive->path, method->offset);
    uint32_t number = map_get(&namer->by_place, key);
    if (number)
        return number;
    text_clear(&namer->spelling);
    text_printf(&namer->spelling, "%s%s", method->name, method->signature);
    return add_function(namer, key, place.archive->path, GROUP_LIBRARIES);
}

static void follow_method(struct namer *namer, const struct method_record *record)
{
    const struct tasks *tasks = &namer->trace->tasks;
    uint32_t number = map_get(&tasks->by_pid, record->pid);
    if (number == 0 || !check(namer, ARRAY_EXTEND(&namer->stacks, number)))
        return;
    const struct task *task = tasks->all.items[number - 1];
    uint32_t function = enters_java_method(record) ? method_at(namer, task, record->address) : 0;
    check(namer, method_stack_apply(&namer->stacks.items[number - 1], record, function));
}

enum trace_item namer_next(struct namer *namer)
{
    struct trace *trace = namer->trace;
    enum trace_item item = trace_next(trace);
    const struct task *task = trace->tasks.current;
    bool knows_task = trace_knows(trace, PID_FILE);
    if (item == TRACE_METHOD && knows_task)
        follow_method(namer, &trace->method);
    method_stack *stack =
        task->index < namer->stacks.count ? &namer->stacks.items[task->index] : NULL;
    if (stack && item == TRACE_EVENT && trace->event.type == EVENT_EXEC)
        stack->count = 0;
    bool is_in_method = stack && stack->count > 0 && knows_task && trace_knows(trace, METHOD_FILE);
    namer->method = is_in_method ? ARRAY_LAST(stack).function : 0;
    namer->version = knows_task ? task->space->version : UNKNOWN_VERSION;
    bool has_failed = namer->failure.kind != ERROR_NONE || namer->java.failure.kind != ERROR_NONE;
    return has_failed ? TRACE_END : item;
}

const struct run *namer_next_run(struct namer *namer)
{
    for (enum trace_item item; (item = namer_next(namer)) != TRACE_END;)
        if (item == TRACE_RUN &&
            selection_has_pid(namer->selection, trace_current_pid(namer->trace)))
            return &namer->trace->run;
    return NULL;
}

static void add_native_cycles(struct namer *namer, const struct run *run)
{
    struct block_name *names = namer->by_block;
    uint64_t version = namer->version;
    const struct execution *end = run->items + run->count;
    for (const struct execution *item = run->items; item < end; item++) {
        struct block_name *name = &names[item->block];
        if (UNLIKELY(name->version != version))
            namer_look_up(namer, item->block);
        name->cycles += item->cycles;
    }
}

void namer_add_cycles(struct namer *namer)
{
    for (const struct run *run; (run = namer_next_run(namer));) {
        if (namer->method)
            namer->functions.items[namer->method].cycles += run->end - run->start;
        else
            add_native_cycles(namer, run);
    }
    for (size_t i = 0; i < namer->trace->table.blocks.count; i++)
        settle_cycles(namer, &namer->by_block[i]);
}
