/* The guest's tasks and their address spaces, as the events of qtrace.pid leave them. */
#ifndef FORMATS_QTRACE_TASKS_H
#define FORMATS_QTRACE_TASKS_H

#include "base/interner.h"
#include "base/map.h"
#include "formats/qtrace/records.h"

/* What is left of one mmap event. Later emulators record every path as empty. */
struct guest_mapping {
    uint32_t start, end;
    uint32_t original_start, original_offset;
    const char *path;
    const char *program; /* argv[0] if this is the first mapping after an exec, else "" */
    uint32_t number;     /* of the event, from 1: the same in every copy of the mapping */
};

/* A name that a program gave to generated code. */
struct added_symbol {
    uint32_t address;
    const char *name;
};

struct guest_address_space {
    ARRAY(struct guest_mapping) mappings; /* in order, and not overlapping */
    ARRAY(struct added_symbol) symbols;   /* in order */
    uint64_t version; /* changes with its content, and is never that of another space */
    size_t user_count;
};

/* A thread. Its pid can be reused by a later task. */
struct task {
    uint32_t index; /* in the order of appearance, from 0 */
    uint32_t pid, tgid;
    struct task *parent; /* NULL if it is older than the trace */
    struct task *leader; /* of its process; perhaps itself */
    const char *name;
    const char *program;   /* argv[0] of its latest exec, or else its parent's when it was made */
    struct span arguments; /* of its latest exec, each followed by a zero byte */
    struct guest_address_space *space;
    bool expects_program; /* it has mapped nothing since an exec */
    bool has_exited;      /* though it still runs kernel code after that */
};

struct tasks {
    struct task *current;
    ARRAY(struct task *) all;
    struct map by_pid;
    struct interner strings;
    uint32_t mapping_count;
    uint64_t latest_version;
};

/* Begins with task 0, which is never announced. This and tasks_apply() return false when memory
 * runs out. */
bool tasks_begin(struct tasks *tasks);
/* A new task is the last of `all`. */
bool tasks_apply(struct tasks *tasks, const struct task_event *event);
void tasks_free(struct tasks *tasks);

/* The mapping that holds `address`, or NULL. */
const struct guest_mapping *space_mapping_at(const struct guest_address_space *space,
                                             uint32_t address);
/* The last added symbol at or before `address`, if no mapping starts or ends between them. */
const struct added_symbol *space_symbol_at(const struct guest_address_space *space,
                                           uint32_t address);

#endif
