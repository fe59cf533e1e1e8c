/* A qtrace directory that a test writes. Each function fails the test if it cannot do its job. */
#ifndef TESTS_UNIT_SUPPORT_SCRATCH_TRACE_H
#define TESTS_UNIT_SUPPORT_SCRATCH_TRACE_H

#include "base/text.h"
#include "model/profile.h"

struct scratch_trace {
    struct text directory, path;
};

void scratch_trace_begin(struct scratch_trace *trace);
void scratch_trace_put(struct scratch_trace *trace, const char *name, struct span content);
/* With no symbols and no transforms. NULL, with `error` set, if it is refused. */
struct profile *scratch_trace_read(const struct scratch_trace *trace, struct error *error);
/* Removes the directory. */
void scratch_trace_end(struct scratch_trace *trace);

#endif
