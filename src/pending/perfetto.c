/* Parts that are not written yet. Each refuses, or does nothing. */
#include "pending/pending.h"

PENDING_READER(zip);
PENDING_VIEW(timeline);
