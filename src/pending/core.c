/* Parts that are not written yet. Each refuses, or does nothing. */
#include "pending/pending.h"

PENDING_WRITER(dmtrace);
bool qtrace_is_directory(const char *path) { return false; }
bool qtrace_read(const char *directory, const struct reading *reading) { return NOT_YET(reading->error); }
