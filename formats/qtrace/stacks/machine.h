/* Replays a trace into a profile: the stacks of all tasks, item by item. */
#ifndef FORMATS_QTRACE_STACKS_MACHINE_H
#define FORMATS_QTRACE_STACKS_MACHINE_H

#include "formats/qtrace/stacks/detail.h"
#include "formats/qtrace/stacks/exceptions.h"
#include "formats/qtrace/stacks/method_frames.h"

struct machine {
    struct trace *trace;
    struct profile *profile;
    struct follower follower;
    struct detail detail;
    struct method_frames methods;

    ARRAY(struct native_stack *) stacks; /* for unknown tasks, then by task; NULL until needed */
    /* The processor goes on through a switch of tasks, so these belong to none of them. */
    uint32_t previous_block; /* 0 when tracing has just begun */
    struct departure departure;
    uint32_t
        cut_slot_count; /* of the present run's last block, which an exception kept from running */
    uint32_t link_address; /* of the branch that the latest EXIT_LINK makes a call; odd if none */
    bool is_linking;       /* the running block is that branch */

    bool has_lost_stacks, has_lost_methods;
    uint64_t start;
    uint64_t restart_count; /* of tracing */
    bool has_stopped;
};

/* Close it either way. */
bool machine_open(struct machine *machine, struct trace *trace, const struct reading *reading);
/* Reads to the end of the trace, or until the profile has failed. */
void machine_run(struct machine *machine);
void machine_close(struct machine *machine);

#endif
