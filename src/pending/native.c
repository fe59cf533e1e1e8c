/* Parts that are not written yet. Each refuses, or does nothing. */
#include "pending/pending.h"

PENDING_VIEW(annotate);
bool symbolize_native(struct profile *profile, struct symbols *symbols) { return true; }
