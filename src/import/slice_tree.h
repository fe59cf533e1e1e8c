/* Makes the call tree and the timeline of slices, from the log that the slice tracker has written.
 * A slice becomes a call, and its time is split by what its thread was doing. */
#ifndef IMPORT_SLICE_TREE_H
#define IMPORT_SLICE_TREE_H

#include "import/importer.h"

/* Adds `wall` and `calls`, and makes the timeline an exact one. */
void slice_tree_add_metrics(struct profile *profile);

/* Adds the slices on the stacks of that kind, with the metrics that the recording allows. */
void slice_tree_build(struct importer *importer, enum stack_kind kind);

#endif
