/* Entry points of parts that are not written yet. */
#include "analysis/views/view.h"
#include "cli/commands.h"
#include "formats/qtrace/qtrace.h"
#include "formats/registry.h"
#include "render/html/page.h"
#include "render/render.h"
#include "symbols/java/dexlist.h"
#include "symbols/java/java_symbols.h"
#include "symbols/native/elf_store.h"
#include "symbols/native/symbolize.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define NOT_YET(error) error_set(error, ERROR_USAGE, "this is not written yet")
static inline enum probe no_probe(struct span head) { return PROBE_NO; }
static inline bool no_write(struct profile *p, const struct write_options *o, FILE *s, struct error *e) { return NOT_YET(e); }
static inline bool no_view(const struct view_request *r, struct table *t, struct error *e) { return NOT_YET(e); }
#define PENDING_READER(id) const struct reader id##_reader = {.name = #id, .probe = no_probe}
#define PENDING_WRITER(id) const struct writer id##_writer = {.name = #id, .write = no_write}
#define PENDING_VIEW(id) const struct view id##_view = {.name = #id, .summary = "(not written yet)", .build = no_view}
#define PENDING_COMMAND(id) int command_##id(int argc, char **argv) { fputs("this is not written yet\n", stderr); return 2; } extern int command_##id(int, char **)
