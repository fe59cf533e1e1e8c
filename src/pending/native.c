/* Parts that are not written yet. Each refuses, or does nothing. */
#include "pending/pending.h"

PENDING_VIEW(annotate);
struct elf_store *elf_store_new(const string_list *directories) { return malloc(1); }
void elf_store_free(struct elf_store *store) { free(store); }
const struct elf_image *elf_store_open(struct elf_store *store, const char *host_path, struct error *error) { (void)NOT_YET(error); return NULL; }
bool symbolize_native(struct profile *profile, struct symbols *symbols) { return true; }
bool demangle_functions(struct profile *profile) { return true; }
