/* Follows each task's Java methods, and keeps each block's function until its address space
 * changes. */
#include "classic/block_names.h"

#include "base/escape.h"
#include "classic/trace_walk.h"
#include "symbols/native/demangle.h"

/* Stands for the address space once the task is unknown. */
#define UNKNOWN_VERSION UINT64_MAX

static bool check(struct block_names *names, bool is_allocated)
{
    return is_allocated || error_no_memory(&names->failure);
}

bool block_names_open(struct block_names *names, struct symbols *symbols, struct error *error)
{
    const struct qtrace *trace = names->trace;
    names->java = (struct java_methods){.directory = trace->directory, .symbols = symbols};
    names->by_block = calloc(trace->table.blocks.count, sizeof *names->by_block);
    return ((names->by_block && ARRAY_EXTEND(&names->functions, 1)) || error_no_memory(error)) &&
           block_locator_open(&names->locator, trace, symbols, error);
}

void block_names_close(struct block_names *names)
{
    for (size_t i = 0; i < names->stacks.count; i++)
        ARRAY_FREE(&names->stacks.items[i]);
    ARRAY_FREE(&names->stacks);
    ARRAY_FREE(&names->functions);
    block_locator_close(&names->locator);
    java_methods_free(&names->java);
    free(names->by_block);
    map_free(&names->by_place);
    interner_free(&names->strings);
    text_free(&names->name_text);
    text_free(&names->printable);
}

bool block_names_check(const struct block_names *names, struct error *error)
{
    return error_forward(error, &names->failure) && error_forward(error, &names->locator.failure) &&
           error_forward(error, &names->java.failure);
}

static struct span keep_printable(struct block_names *names, const char *string)
{
    text_clear(&names->printable);
    escape_printable(&names->printable, string);
    uint32_t number = interner_add(&names->strings, text_span(&names->printable));
    check(names, number != 0 && !names->printable.failed);
    return interner_get(&names->strings, number);
}

/* A function is known by its file's path and its address there. */
static uint64_t place_key(struct block_names *names, const char *path, uint32_t address)
{
    uint32_t number = interner_add(&names->strings, span_of(path));
    check(names, number != 0);
    return map_pair(number, address);
}

/* Adds the function that `name_text` names, or gives the one that stands for its whole group. */
static uint32_t add_function(struct block_names *names, uint64_t key, const char *path,
                             enum code_group group)
{
    bool is_lumped = selection_lumps(names->selection, group);
    uint32_t number = is_lumped ? names->lumps[group] : 0;
    if (number == 0) {
        const char *name = is_lumped ? code_group_name(group) : text_string(&names->name_text);
        struct named_function function = {
            .name = keep_printable(names, name),
            .path = keep_printable(names, path),
            .group = group,
            .is_selected = selection_has_function(names->selection, name, group),
        };
        if (!check(names, !names->name_text.failed && ARRAY_PUSH(&names->functions, function)))
            return 0;
        number = (uint32_t)names->functions.count - 1;
    }
    names->lumps[group] = is_lumped ? number : 0;
    check(names, map_put(&names->by_place, key, number));
    return number;
}

void append_classic_name(struct text *out, const char *symbol, const char *path, bool keeps_mangled)
{
    if (strcmp(symbol, ".plt") == 0)
        text_printf(out, "%s:", path);
    if (keeps_mangled)
        text_add(out, symbol);
    else
        demangle_name(out, symbol);
}

static uint32_t native_function_at(struct block_names *names, const struct nearest_symbol *nearest)
{
    struct text *name_text = &names->name_text;
    /* Generated code has no file, and one address can have several names in turn. */
    bool is_generated = strcmp(nearest->path, UNKNOWN_NAME) == 0;
    uint64_t key = place_key(names, is_generated ? nearest->name : nearest->path, nearest->address);
    uint32_t number = map_get(&names->by_place, key);
    if (number)
        return number;
    text_clear(name_text);
    append_classic_name(name_text, nearest->name, nearest->path, names->keeps_mangled);
    return add_function(names, key, nearest->path, nearest->group);
}

static void settle_cycles(struct block_names *names, struct block_name *name)
{
    names->functions.items[name->function].cycles += name->cycles;
    name->cycles = 0;
}

void block_names_look_up(struct block_names *names, uint32_t block)
{
    const struct qtrace *trace = names->trace;
    struct block_name *name = &names->by_block[block];
    bool is_everywhere = trace->table.blocks.items[block].address >= names->locator.kernel_start;
    name->version = names->version;
    if (name->function && is_everywhere)
        return;
    const struct guest_address_space *space =
        names->version == UNKNOWN_VERSION ? NULL : trace->tasks.current->space;
    struct nearest_symbol nearest = nearest_symbol_of(&names->locator, space, block);
    settle_cycles(names, name);
    name->function = native_function_at(names, &nearest);
    name->offset = nearest.offset;
}

static uint32_t method_at(struct block_names *names, const struct task *task, uint32_t address)
{
    struct java_place place;
    if (!java_place_of(&names->java, task->space, address, &place))
        return 0;
    const struct dex_method *method = place.method;
    names->unnamed_method_count +=
        place.archive->methods && (!method || method->offset != place.offset);
    if (!method)
        return 0;
    uint64_t key = place_key(names, place.archive->path, method->offset);
    uint32_t number = map_get(&names->by_place, key);
    if (number)
        return number;
    text_clear(&names->name_text);
    text_printf(&names->name_text, "%s%s", method->name, method->signature);
    return add_function(names, key, place.archive->path, GROUP_LIBRARIES);
}

/* A VM that starts enters address 0, which is no method, and never leaves it. */
static bool enters_java_method(const struct method_record *record)
{
    return record->action == METHOD_ENTER && record->address != 0;
}

/* How many frames a return looks through for its own, in case its callees' returns are missing. */
enum { MOST_MISSED_RETURNS = 64 };

/* A native method can leave from another address than it entered at, so only nesting pairs them. A
 * return with no frame is from a method that is older than the trace. */
static void leave_method(method_stack *stack, const struct method_record *record)
{
    bool is_native = record->action >= NATIVE_ENTER;
    size_t reach = MIN_OF(stack->count, is_native ? 1U : MOST_MISSED_RETURNS);
    for (size_t depth = 1; depth <= reach; depth++) {
        const struct method_frame *frame = &stack->items[stack->count - depth];
        if (frame->is_native == is_native && (is_native || frame->address == record->address)) {
            stack->count -= depth;
            return;
        }
    }
}

/* `function` is that of a Java method which the record enters. False when memory runs out. */
static bool method_stack_apply(method_stack *stack, const struct method_record *record,
                               uint32_t function)
{
    bool is_native = record->action == NATIVE_ENTER;
    if (is_native || enters_java_method(record))
        return ARRAY_PUSH(stack, (struct method_frame){record->address, function, is_native});
    if (record->action != METHOD_ENTER)
        leave_method(stack, record);
    return true;
}

static void follow_method(struct block_names *names, const struct method_record *record)
{
    const struct tasks *tasks = &names->trace->tasks;
    uint32_t number = map_get(&tasks->by_pid, record->pid);
    if (number == 0 || !check(names, ARRAY_EXTEND(&names->stacks, number)))
        return;
    const struct task *task = tasks->all.items[number - 1];
    uint32_t function = enters_java_method(record) ? method_at(names, task, record->address) : 0;
    check(names, method_stack_apply(&names->stacks.items[number - 1], record, function));
}

enum trace_item block_names_next(struct block_names *names)
{
    struct qtrace *trace = names->trace;
    enum trace_item item = trace_next(trace);
    const struct task *task = trace->tasks.current;
    bool knows_task = trace_knows(trace, PID_FILE);
    if (item == TRACE_METHOD && knows_task)
        follow_method(names, &trace->method);
    method_stack *stack =
        task->index < names->stacks.count ? &names->stacks.items[task->index] : NULL;
    if (stack && item == TRACE_EVENT && trace->event.type == EVENT_EXEC)
        stack->count = 0;
    bool is_in_method = stack && stack->count > 0 && knows_task && trace_knows(trace, METHOD_FILE);
    names->method = is_in_method ? ARRAY_LAST(stack).function : 0;
    names->version = knows_task ? task->space->version : UNKNOWN_VERSION;
    bool has_failed = names->failure.kind != ERROR_NONE || names->java.failure.kind != ERROR_NONE;
    return has_failed ? TRACE_END : item;
}

const struct execution_run *block_names_next_run(struct block_names *names)
{
    for (enum trace_item item; (item = block_names_next(names)) != TRACE_END;)
        if (item == TRACE_RUN &&
            selection_has_pid(names->selection, trace_current_pid(names->trace)))
            return &names->trace->run;
    return NULL;
}

static void add_native_cycles(struct block_names *names, const struct execution_run *run)
{
    struct block_name *by_block = names->by_block;
    uint64_t version = names->version;
    const struct execution *end = run->items + run->count;
    for (const struct execution *item = run->items; item < end; item++) {
        struct block_name *name = &by_block[item->block];
        if (UNLIKELY(name->version != version))
            block_names_look_up(names, item->block);
        name->cycles += item->cycles;
    }
}

void block_names_add_cycles(struct block_names *names)
{
    for (const struct execution_run *run; (run = block_names_next_run(names));) {
        if (names->method)
            names->functions.items[names->method].cycles += run->end - run->start;
        else
            add_native_cycles(names, run);
    }
    for (size_t i = 0; i < names->trace->table.blocks.count; i++)
        settle_cycles(names, &names->by_block[i]);
}
