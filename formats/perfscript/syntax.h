/* The lines that perf script prints. A sample is a header and its frames, the leaf first:
 *
 *     shop 4242/4243 [001] 100.000100:    1000000 cpu-clock:u:
 *     name pid  tid   cpu  seconds        period  event
 *               401140 load+0x10 (/opt/shop/bin/shop)
 *               401200 main+0x20 (/opt/shop/bin/shop)
 *
 * The option -F can leave out any field, and nothing says which it has. So fields are told by their
 * shape and by the width to which perf pads them. A sample that was recorded without callers has
 * its one frame at the end of the header. */
#ifndef FORMATS_PERFSCRIPT_SYNTAX_H
#define FORMATS_PERFSCRIPT_SYNTAX_H

#include "model/profile.h"

struct script_header {
    struct span name;
    int64_t pid, tid; /* NO_TASK_ID if missing */
    bool has_time, has_period;
    uint64_t time, period;
    struct span event; /* without its last colon */
    struct span rest;  /* what follows the event, such as a tracepoint's fields */
    struct span frame;
};

struct script_frame {
    uint64_t address;
    struct span symbol; /* without its offset; empty if unknown */
    struct span path;   /* empty if not given */
    bool is_inlined;
};

/* Never fails: any text parses, if only as a name. */
void script_parse_header(struct span line, struct script_header *header);
bool script_parse_frame(struct span line, struct script_frame *frame);

/* Whether the header has a field that no other text is likely to have. */
static inline bool script_header_is_evident(const struct script_header *header)
{
    return header->has_time || header->event.size > 0 || header->frame.size > 0;
}

#endif
