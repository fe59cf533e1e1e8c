/* What a command wants in a profile beyond the call tree by function. Each costs time or memory,
 * so readers and the loader leave out whatever nobody has asked for. */
#ifndef MODEL_NEEDS_H
#define MODEL_NEEDS_H

enum need {
    NEED_TIMELINE = 1 << 0,
    NEED_LINES = 1 << 1, /* frames keep their file and line */
    NEED_TIERS = 1 << 2, /* frames keep their tier */
    NEED_PEERS = 1 << 3, /* frames keep their peer */
    NEED_BLOCKS = 1 << 4,
    NEED_INSTRUCTIONS = 1 << 5,
    NEED_ALL_FUNCTIONS = 1 << 6,
    NEED_CONFIG = 1 << 7,       /* profile->suggested_config */
    NEED_STATE_TOTALS = 1 << 8, /* each thread's `state_ns` */
    NEED_NO_STACKS = 1 << 9, /* the command never looks at the call tree, so a reader may skip it */
    NEED_INLINING = 1 << 10, /* frames keep `is_inlined`, as they do with their lines */
    NEED_WINDOW_OF_SLICES = 1 << 15, /* slices choose the time window, so their losses count */
};

/* The need for the intervals of one `enum interval_kind`. */
#define NEED_INTERVALS(kind) (1U << (16 + (kind)))
/* The needs for all the kinds of interval that come from a system trace. */
#define NEED_SYSTEM_INTERVALS (NEED_INTERVALS(INTERVAL_TEST) - NEED_INTERVALS(0))

#endif
