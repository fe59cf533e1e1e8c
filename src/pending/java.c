/* Parts that are not written yet. Each refuses, or does nothing. */
#include "pending/pending.h"

PENDING_VIEW(tiers);
PENDING_READER(perfdata);
struct java_symbols *java_symbols_open(const struct symbol_options *options, struct error *error) { return malloc(1); }
void java_symbols_free(struct java_symbols *java) { free(java); }
const struct dex_methods *java_find_dex(struct java_symbols *java, const char *archive_path, const char *extra_directory, struct text *diagnosis) { return NULL; }
bool java_has_jit_maps(const struct java_symbols *java) { return false; }
frame_id java_jit_frame(struct java_symbols *java, struct profile *profile, const struct jit_query *query) { return 0; }
bool symbolize_java(struct profile *profile, struct java_symbols *java) { return true; }
bool tidy_java(struct profile *profile) { return true; }
