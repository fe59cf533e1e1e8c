/* Translates the tracepoints of binder, work queues, direct reclaim and DMA fences into events.
 * Those that only end or begin a slice with a fixed name are described by a table. */
#include "import/kernel_slices.h"

#define LOCK_WAITING "binder lock waiting"
#define WORK_CATEGORY "workqueue"
#define RECLAIM "mm_vmscan_direct_reclaim"

enum { REPLY_DEAD = 0x7205, REPLY_FAILED = 0x7211, REPLY_FROZEN = 0x7212, REPLY_PENDING = 0x7214 };
enum { ONE_WAY_FLAG = 1 };

static void add_slice(struct importer *importer, enum event_kind kind, uint32_t source,
                      struct event event, struct span name, const char *category)
{
    event.name = profile_string_id(importer->profile, name);
    event.category = profile_string_id(importer->profile, span_of(category));
    importer_add(importer, kind, source, event);
}

void import_tracepoint(struct importer *importer, uint32_t source, struct event event,
                       enum tracepoint tracepoint)
{
    /* The slices that each tracepoint ends and begins, or NULL. An end with no name fits any
     * slice. */
    static const struct effect {
        const char *ends, *begins, *category;
    } effects[] = {
        [TRACEPOINT_BINDER_LOCK] = {NULL, LOCK_WAITING, BINDER_CATEGORY},
        [TRACEPOINT_BINDER_LOCKED] = {LOCK_WAITING, BINDER_LOCK_HELD, BINDER_CATEGORY},
        [TRACEPOINT_BINDER_UNLOCK] = {BINDER_LOCK_HELD, NULL, BINDER_CATEGORY},
        [TRACEPOINT_WORK_END] = {"", NULL, WORK_CATEGORY},
        [TRACEPOINT_RECLAIM_BEGIN] = {NULL, RECLAIM, ""},
        [TRACEPOINT_RECLAIM_END] = {RECLAIM, NULL, ""},
        [TRACEPOINT_FENCE_WAIT_START] = {NULL, "dma_fence_wait", ""},
        [TRACEPOINT_FENCE_WAIT_END] = {"", NULL, ""},
    };
    const struct effect *effect = &effects[tracepoint];
    if (effect->ends)
        add_slice(importer, EVENT_END, source, event, span_of(effect->ends), effect->category);
    if (effect->begins)
        add_slice(importer, EVENT_BEGIN, source, event, span_of(effect->begins), effect->category);
}

void import_work_start(struct importer *importer, uint32_t source, struct event event,
                       struct span function)
{
    add_slice(importer, EVENT_BEGIN, source, event, function, WORK_CATEGORY);
}

void import_binder_transaction(struct importer *importer, uint32_t source, struct event event,
                               struct binder_fields fields)
{
    enum event_kind kind = fields.flags & ONE_WAY_FLAG ? EVENT_BINDER_ONE_WAY : EVENT_BINDER_CALL;
    event.value = fields.is_reply ? fields.id : map_pair((uint32_t)fields.server_pid, fields.id);
    importer_add(importer, fields.is_reply ? EVENT_BINDER_REPLY : kind, source, event);
}

void import_binder_return(struct importer *importer, uint32_t source, struct event event,
                          uint64_t code)
{
    if (code == REPLY_DEAD || code == REPLY_FAILED || code == REPLY_FROZEN || code == REPLY_PENDING)
        add_slice(importer, EVENT_END_TOP, source, event, span_of(BINDER_CALL_NAME),
                  BINDER_CATEGORY);
}
