/* Applies task events: forks, switches, execs, mappings and added symbols. */
#include "formats/qtrace/tasks.h"

#include "base/binary_search.h"

/* The first mapping that ends after `address`. */
static size_t find_mapping(const struct guest_address_space *space, uint32_t address)
{
    return COUNT_AT_OR_BEFORE(&space->mappings, end, address);
}

/* The first symbol after `address`. */
static size_t find_symbol(const struct guest_address_space *space, uint32_t address)
{
    return COUNT_AT_OR_BEFORE(&space->symbols, address, address);
}

const struct guest_mapping *space_mapping_at(const struct guest_address_space *space,
                                             uint32_t address)
{
    size_t at = find_mapping(space, address);
    bool is_mapped = at < space->mappings.count && space->mappings.items[at].start <= address;
    return is_mapped ? &space->mappings.items[at] : NULL;
}

const struct added_symbol *space_symbol_at(const struct guest_address_space *space,
                                           uint32_t address)
{
    size_t after = find_symbol(space, address);
    const struct added_symbol *symbol = after > 0 ? &space->symbols.items[after - 1] : NULL;
    bool is_near = symbol && find_mapping(space, symbol->address) == find_mapping(space, address) &&
                   space_mapping_at(space, symbol->address) == space_mapping_at(space, address);
    return is_near ? symbol : NULL;
}

static bool unmap(struct guest_address_space *space, uint32_t start, uint32_t end)
{
    size_t first = find_mapping(space, start);
    size_t after = first;
    while (after < space->mappings.count && space->mappings.items[after].start < end)
        after++;
    if (first == after || start >= end)
        return true;
    struct guest_mapping head = space->mappings.items[first];
    struct guest_mapping tail = space->mappings.items[after - 1];
    head.end = start;
    tail.start = end;
    ARRAY_REMOVE(&space->mappings, first, after - first);
    return (tail.start >= tail.end || ARRAY_INSERT(&space->mappings, first, tail)) &&
           (head.start >= head.end || ARRAY_INSERT(&space->mappings, first, head));
}

static void remove_symbol(struct guest_address_space *space, uint32_t address)
{
    size_t after = find_symbol(space, address);
    if (after > 0 && space->symbols.items[after - 1].address == address)
        ARRAY_REMOVE(&space->symbols, after - 1, 1);
}

static void release_space(struct guest_address_space *space)
{
    if (space && --space->user_count == 0) {
        ARRAY_FREE(&space->mappings);
        ARRAY_FREE(&space->symbols);
        free(space);
    }
}

/* Gives a task a space of its own: a copy of `model`, or an empty one. */
static bool give_space(struct tasks *tasks, struct task *task,
                       const struct guest_address_space *model)
{
    struct guest_address_space *space = calloc(1, sizeof *space);
    if (!space)
        return false;
    *space = (struct guest_address_space){.version = ++tasks->latest_version, .user_count = 1};
    bool ok = true;
    for (size_t i = 0; ok && model && i < model->mappings.count; i++)
        ok = ARRAY_PUSH(&space->mappings, model->mappings.items[i]);
    for (size_t i = 0; ok && model && i < model->symbols.count; i++)
        ok = ARRAY_PUSH(&space->symbols, model->symbols.items[i]);
    release_space(task->space);
    task->space = space;
    return ok;
}

static struct task *find_task(const struct tasks *tasks, uint32_t pid)
{
    uint32_t number = map_get(&tasks->by_pid, pid);
    return number ? tasks->all.items[number - 1] : NULL;
}

static struct task *add_task(struct tasks *tasks, uint32_t pid, uint32_t tgid)
{
    struct task *task = calloc(1, sizeof *task);
    if (!task || !ARRAY_PUSH(&tasks->all, task)) {
        free(task);
        return NULL;
    }
    struct task *process = pid == tgid ? NULL : find_task(tasks, tgid);
    *task = (struct task){.index = (uint32_t)tasks->all.count - 1,
                          .pid = pid,
                          .tgid = tgid,
                          .leader = process ? process : task,
                          .name = "",
                          .program = "",
                          .arguments = span_of("")};
    return map_put(&tasks->by_pid, pid, task->index + 1) ? task : NULL;
}

static bool add_child(struct tasks *tasks, const struct task_event *event)
{
    struct task *parent = tasks->current;
    struct task *child = add_task(tasks, event->pid, event->tgid);
    if (!child)
        return false;
    child->parent = parent;
    child->name = parent->name;
    child->program = parent->program;
    if (event->type == EVENT_FORK)
        return give_space(tasks, child, parent->space);
    child->space = parent->space;
    child->space->user_count++;
    return true;
}

/* The task with that pid, which is taken to be older than the trace if it was not announced. */
static struct task *existing_task(struct tasks *tasks, uint32_t pid, uint32_t tgid)
{
    struct task *task = find_task(tasks, pid);
    if (task)
        return task;
    task = add_task(tasks, pid, tgid);
    return task && give_space(tasks, task, NULL) ? task : NULL;
}

static bool add_mapping(struct tasks *tasks, const struct task_event *event, const char *path)
{
    struct task *task = tasks->current;
    struct guest_mapping mapping = {.start = event->start,
                                    .end = event->end,
                                    .original_start = event->start,
                                    .original_offset = event->offset,
                                    .path = path,
                                    .program = task->expects_program ? task->program : "",
                                    .number = ++tasks->mapping_count};
    task->expects_program = false;
    if (mapping.start >= mapping.end)
        return true;
    if (!unmap(task->space, mapping.start, mapping.end))
        return false;
    size_t at = find_mapping(task->space, mapping.start);
    return ARRAY_INSERT(&task->space->mappings, at, mapping);
}

static bool change_space(struct tasks *tasks, const struct task_event *event, const char *text)
{
    struct guest_address_space *space = tasks->current->space;
    struct added_symbol symbol = {event->start & ~1U, text};
    space->version = ++tasks->latest_version;
    if (event->type == EVENT_MMAP)
        return add_mapping(tasks, event, text);
    if (event->type == EVENT_MUNMAP)
        return unmap(space, event->start, event->end);
    remove_symbol(space, symbol.address);
    size_t at = find_symbol(space, symbol.address);
    return event->type == EVENT_REMOVE_SYMBOL || ARRAY_INSERT(&space->symbols, at, symbol);
}

bool tasks_begin(struct tasks *tasks)
{
    *tasks = (struct tasks){0};
    tasks->current = existing_task(tasks, 0, 0);
    return tasks->current != NULL;
}

bool tasks_apply(struct tasks *tasks, const struct task_event *event)
{
    uint32_t number = event->text.size ? interner_add(&tasks->strings, text_span(&event->text)) : 0;
    struct span text = interner_get(&tasks->strings, number);
    struct task *task = tasks->current;
    if (text.size != event->text.size)
        return false;
    switch (event->type) {
    case EVENT_FORK:
    case EVENT_CLONE:
        return add_child(tasks, event);
    case EVENT_SWITCH:
        task = existing_task(tasks, event->pid, event->pid);
        tasks->current = task ? task : tasks->current;
        return task != NULL;
    case EVENT_EXISTING_TASK:
    case EVENT_NAME:
        task =
            existing_task(tasks, event->pid, event->type == EVENT_NAME ? event->pid : event->tgid);
        if (task)
            task->name = text.data;
        return task != NULL;
    case EVENT_EXEC:
        task->arguments = text;
        task->program = text.data;
        task->expects_program = true;
        return give_space(tasks, task, NULL);
    case EVENT_EXIT:
        task->has_exited = true;
        return give_space(tasks, task, NULL);
    default:
        return change_space(tasks, event, text.data);
    }
}

void tasks_free(struct tasks *tasks)
{
    for (size_t i = 0; i < tasks->all.count; i++) {
        release_space(tasks->all.items[i]->space);
        free(tasks->all.items[i]);
    }
    ARRAY_FREE(&tasks->all);
    map_free(&tasks->by_pid);
    interner_free(&tasks->strings);
}
