/* Parts that are not written yet. Each refuses, or does nothing. */
#include "pending/pending.h"

PENDING_VIEW(tree);
PENDING_VIEW(callers);
PENDING_VIEW(peek);
PENDING_VIEW(lines);
PENDING_VIEW(classes);
PENDING_VIEW(packages);
PENDING_VIEW(modules);
PENDING_VIEW(latency);
PENDING_VIEW(calls);
PENDING_VIEW(blocks);
PENDING_VIEW(coverage);
bool idle_drop(struct profile *profile) { return NOT_YET(&profile->failure); }
