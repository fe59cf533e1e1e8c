/* The inner loop: follows a run of executions on the running task's stack. */
#ifndef FORMATS_QTRACE_STACKS_EXECUTIONS_H
#define FORMATS_QTRACE_STACKS_EXECUTIONS_H

#include "formats/qtrace/stacks/machine.h"

/* `task` is NULL if it is unknown. */
void follow_run(struct machine *machine, const struct task *task, const struct run *run);

#endif
