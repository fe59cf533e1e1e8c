/* Names for managed code: dex files, JIT maps, and R8 or ProGuard mappings. */
#ifndef SYMBOLS_JAVA_JAVA_SYMBOLS_H
#define SYMBOLS_JAVA_JAVA_SYMBOLS_H

#include "base/text.h"
#include "model/profile.h"
#include "symbols/java/dex_methods.h"
#include "symbols/symbols.h"

struct java_symbols;

/* Borrows `options`. */
struct java_symbols *java_symbols_open(const struct symbol_options *options, struct error *error);
void java_symbols_free(struct java_symbols *java);

/* The methods of classes.dex in the archive with that path on the device: from --dex, or else
 * found under the directories of symbols or `extra_directory`, which may be NULL. If there are
 * none, gives NULL, and `diagnosis` gets a line for each place that was tried. A method is found
 * only at its very start, which is what a trace records, so that another build gives no false
 * names. */
const struct dex_methods *java_find_dex(struct java_symbols *java, const char *archive_path,
                                        const char *extra_directory, struct text *diagnosis);

/* Tells where the dex files begin within a file on the device, such as base.vdex, so that an apk
 * can stand in for it. */
void java_set_dex_offsets(struct java_symbols *java, const char *device_path,
                          const offset_list *offsets);

/* An address in a process, as it was at one moment. */
struct jit_query {
    int64_t pid;
    uint64_t address;
    uint64_t monotonic_ns; /* 0 when unknown */
    module_id module;      /* that the frame is to belong to */
};

/* Whether any --jit-map was given. Without one, readers need not ask for frames. */
bool java_has_jit_maps(const struct java_symbols *java);
/* The frame for generated code, or 0 if no map covers it. Readers call this, since only they know
 * the time, and addresses get reused. */
frame_id java_jit_frame(struct java_symbols *java, struct profile *profile,
                        const struct jit_query *query);

/* The two transforms that follow return false, with profile->failure set, if they fail. */

/* Finds names and lines from dex offsets, and then the real names of obfuscated code. */
bool symbolize_java(struct profile *profile, struct java_symbols *java);
/* Hides ART's interpreter frames, and makes the tiers of one method one function. */
bool tidy_java(struct profile *profile);

#endif
