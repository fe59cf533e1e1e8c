/* The importer's last steps, for a format that has slices and scheduling but never samples. */
#ifndef IMPORT_SLICE_TRACE_H
#define IMPORT_SLICE_TRACE_H

#include "import/importer.h"

/* Makes the events that were added into the latest recording, which spans these times. */
void slice_trace_import(struct importer *importer, uint64_t start, uint64_t end);

/* Follows the last recording. Fails if the user has asked for a source that no such trace has. */
bool slice_trace_conclude(struct profile *profile, const struct read_options *options,
                          const struct import_counts *counts, struct error *error);

#endif
