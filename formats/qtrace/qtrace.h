/* The Android emulator's instruction traces: see tracemill-qtrace(5). */
#ifndef FORMATS_QTRACE_QTRACE_H
#define FORMATS_QTRACE_QTRACE_H

#include "formats/format.h"

bool qtrace_is_directory(const char *path);

/* reading->input is not used. */
bool qtrace_read(const char *directory, const struct reading *reading);

#endif
