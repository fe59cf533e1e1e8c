/* Decides which file on the host is a module of the recording. */
#ifndef SYMBOLS_NATIVE_MODULE_FILE_H
#define SYMBOLS_NATIVE_MODULE_FILE_H

#include "base/text.h"
#include "model/profile.h"
#include "symbols/native/elf_image.h"
#include "symbols/symbols.h"

struct module_file {
    const struct elf_image *image; /* NULL if none can be trusted */
    uint64_t correction;           /* to add to the addresses of the recording */
};

/* `frames` are the module's, which a file has to fit where no build id vouches for it.
 * `diagnosis` gets a line for each place that was tried in vain. */
struct module_file choose_module_file(struct profile *profile, struct symbols *symbols,
                                      module_id module, const frame_list *frames,
                                      struct text *diagnosis);

/* What a reader knows of a module before it has made any frames. */
struct module_evidence {
    const char *host_path; /* a file that is known to be the module, or NULL */
    /* Without a build id, a file has to fit whichever of the following are known. */
    struct elf_mapping mapping;
    const char *processor; /* as uname -m gives it */
    const char *kernel_release;
};

/* Like choose_module_file(), for a reader that needs the file to make its frames. NULL if no file
 * can be trusted. */
const struct elf_image *choose_file_by_evidence(struct profile *profile, struct symbols *symbols,
                                                module_id module, struct module_evidence evidence,
                                                struct text *diagnosis);

#endif
