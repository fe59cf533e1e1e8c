/* Parts that are not written yet. Each refuses, or does nothing. */
#include "pending/pending.h"

PENDING_COMMAND(graph);
PENDING_COMMAND(flame);
bool render_page(const struct profile *profile, size_t metric, FILE *stream, struct error *error) { return NOT_YET(error); }
