/* The programs that the recorded processes start with execve. */
#ifndef RECORD_EXECS_H
#define RECORD_EXECS_H

#include <time.h>

#include "base/interner.h"
#include "record/launch.h"

/* A call of execve that has neither failed nor led to a plugin that announced itself. */
struct pending_exec {
    uint32_t pid, thread;
    const char *program; /* NULL if it is not followed */
    time_t start_seconds;
    bool is_overdue;
};

/* Starts as {.launcher}. */
struct exec_table {
    struct launcher *launcher;
    struct interner programs;
    ARRAY(struct pending_exec) pending;
    uint32_t lost_count;
};

/* Answers a MESSAGE_EXEC in `channel`. The `caller` has its own program. False when memory runs
 * out. */
bool exec_table_answer(struct exec_table *table, struct pending_exec caller,
                       const struct message *message, struct span payload, struct channel *channel);

/* Removes the call of that process. False if it has none. */
bool exec_table_take(struct exec_table *table, uint32_t pid, struct pending_exec *taken);

/* Marks the calls whose process has died or takes too long. Call it before taking the messages,
 * which may yet tell that such a program did start. */
void exec_table_look(struct exec_table *table);

/* Counts as lost the calls that are still marked, and any call of `thread` that was not followed.
 * `thread` is a thread that has ended, or UINT32_MAX. */
void exec_table_expire(struct exec_table *table, uint32_t thread);

void exec_table_free(struct exec_table *table);

bool is_process_gone(uint32_t pid);

#endif
