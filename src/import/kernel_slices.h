/* The kernel's events that make slices, whether a trace has them as text or as protobuf. In each
 * function, `event` has the time and the thread. */
#ifndef IMPORT_KERNEL_SLICES_H
#define IMPORT_KERNEL_SLICES_H

#include "import/importer.h"

/* The tracepoints whose fields do not matter. */
enum tracepoint {
    TRACEPOINT_BINDER_LOCK,
    TRACEPOINT_BINDER_LOCKED,
    TRACEPOINT_BINDER_UNLOCK,
    TRACEPOINT_WORK_END,
    TRACEPOINT_RECLAIM_BEGIN,
    TRACEPOINT_RECLAIM_END,
    TRACEPOINT_FENCE_WAIT_START,
    TRACEPOINT_FENCE_WAIT_END,
};

void import_tracepoint(struct importer *importer, uint32_t source, struct event event,
                       enum tracepoint tracepoint);

/* An item of a work queue begins. */
void import_work_start(struct importer *importer, uint32_t source, struct event event,
                       struct span function);

struct binder_fields {
    uint32_t id;
    int32_t server_pid;
    bool is_reply;
    uint64_t flags;
};

void import_binder_transaction(struct importer *importer, uint32_t source, struct event event,
                               struct binder_fields fields);
/* The driver answers with `code`. Some codes mean that no reply will come, and so end the call. */
void import_binder_return(struct importer *importer, uint32_t source, struct event event,
                          uint64_t code);

#endif
