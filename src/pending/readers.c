/* Parts that are not written yet. Each refuses, or does nothing. */
#include "pending/pending.h"

PENDING_READER(simpleperf);
PENDING_READER(pprof);
PENDING_WRITER(pprof);
PENDING_WRITER(perfetto);
PENDING_WRITER(speedscope);
