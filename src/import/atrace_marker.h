/* The lines that Android's programs write into the kernel's trace, such as "B|1234|draw":
 *
 *     B|pid|name, E      begin and end a slice of the thread that writes
 *     I|pid|name         an instant on that thread
 *     S|pid|name|cookie, F|pid|name|cookie            an async slice
 *     G|pid|track|name|cookie, H|pid|track|cookie     an async slice on a named track
 *     N|pid|track|name   an instant on a named track
 *
 * Counters, which start with C, are not read. */
#ifndef IMPORT_ATRACE_MARKER_H
#define IMPORT_ATRACE_MARKER_H

#include "import/importer.h"

/* Imports one line. `event` gives the time and the thread that wrote it. */
void import_atrace_marker(struct importer *importer, uint32_t source, struct event event,
                          struct span text);

#endif
