/* The records of qtrace.exc, qtrace.pid and qtrace.method.
 *
 * Each reader turns the record before, which starts as {0}, into the next one. It gives false at
 * the end of the file, whose state then tells how it ended. */
#ifndef FORMATS_QTRACE_RECORDS_H
#define FORMATS_QTRACE_RECORDS_H

#include "formats/qtrace/file.h"

/* A system call, interrupt, abort or undefined instruction, or the guest stopping the trace. */
struct exception_record {
    uint64_t time;
    uint64_t ordinal; /* of the execution that it ended, from 1 */
    uint64_t block_start;
    uint32_t block;
    uint32_t slot_count; /* how many of the block's slots were begun */
    uint32_t pc;         /* as recorded, which is wrong in Thumb code */
    uint32_t target;     /* the program counter at that moment, or 0 if tracing stopped */
};

bool qtrace_read_exception(struct qtrace_file *file, struct exception_record *exception);

enum task_event_type {
    EVENT_END,
    EVENT_FORK,
    EVENT_CLONE,
    EVENT_SWITCH,
    EVENT_EXEC,
    EVENT_MMAP,
    EVENT_EXIT,
    EVENT_EXISTING_TASK,
    EVENT_ADD_SYMBOL,
    EVENT_REMOVE_SYMBOL,
    EVENT_MUNMAP,
    EVENT_NAME = 12,
};

/* Only the fields that its type has are meaningful. Free `text` after the last event. */
struct task_event {
    uint64_t time;
    enum task_event_type type;
    uint32_t pid, tgid;          /* a thread, and its process */
    uint32_t start, end, offset; /* `start` is also a symbol's address */
    uint32_t status;             /* as wait() gives it */
    uint32_t argument_count;
    struct text text; /* a path or a name; or the arguments, each followed by a zero byte */
};

bool qtrace_read_task_event(struct qtrace_file *file, struct task_event *event);

enum method_action {
    METHOD_ENTER,
    METHOD_RETURN,
    METHOD_THROW,
    NATIVE_ENTER = 4,
    NATIVE_RETURN,
    NATIVE_THROW,
};

struct method_record {
    uint64_t time;
    uint32_t address, pid;
    enum method_action action;
};

bool qtrace_read_method(struct qtrace_file *file, struct method_record *record);

#endif
