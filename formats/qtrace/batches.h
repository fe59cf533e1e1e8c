/* Puts executions in order on a second thread, a few batches ahead of their use. What comes out
 * does not depend on the thread, and if none can be started the caller does the work. */
#ifndef FORMATS_QTRACE_BATCHES_H
#define FORMATS_QTRACE_BATCHES_H

#include "formats/qtrace/ordering.h"

struct batches;

/* `file` belongs to the batches until they have ended or are freed. NULL when memory runs out. */
struct batches *batches_start(struct qtrace_file *file, size_t block_count);

/* The next batch, valid until the next call, or NULL at the end. */
const struct batch *batches_next(struct batches *batches);

/* After the end: see struct ordering. */
uint32_t batches_unknown_block(const struct batches *batches);

void batches_free(struct batches *batches);

#endif
