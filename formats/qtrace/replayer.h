/* Feeds a qtrace to call inference, item by item: runs of blocks, task events and Java methods. */
#ifndef FORMATS_QTRACE_REPLAYER_H
#define FORMATS_QTRACE_REPLAYER_H

#include "formats/format.h"
#include "formats/qtrace/block_routines.h"
#include "formats/qtrace/method_frames.h"
#include "formats/qtrace/timed_lines.h"

struct replayer {
    struct qtrace *trace;
    struct profile *profile;
    enum frames_mode frames;
    struct inference inference;
    struct block_routines routines;
    struct timed_lines timed_lines;
    struct method_frames methods;

    bool has_lost_methods;
    uint64_t start;
    uint64_t restart_count; /* of tracing */
    bool has_stopped;       /* the guest has switched tracing off */
};

/* The replayer must not move in memory afterwards. Close it even after a failure. */
bool replayer_open(struct replayer *replayer, struct qtrace *trace, const struct reading *reading);
/* Reads to the end of the trace, or until the profile has failed. */
void replayer_run(struct replayer *replayer);
void replayer_close(struct replayer *replayer);

#endif
