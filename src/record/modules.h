/* Copies what a recording needs of each ELF file whose code runs: its symbols, its sections and the
 * extents of its functions. That is what lets the recording stand alone. */
#ifndef RECORD_MODULES_H
#define RECORD_MODULES_H

#include "base/interner.h"
#include "formats/recording/encoder.h"
#include "record/launch.h"

struct known_module {
    uint32_t number; /* in the recording; 0 if it is no ELF file */
    ARRAY(struct elf_segment) segments;
};

/* Starts as {.encoder, .launcher}. */
struct module_table {
    struct recording_encoder *encoder;
    const struct launcher *launcher;
    struct interner identities;         /* a path, an inode, a size and a time */
    ARRAY(struct known_module) modules; /* by identity, less 1 */
};

/* Answers a MESSAGE_MODULE of process `pid`. False when memory runs out. */
bool module_table_place(struct module_table *table, uint32_t pid, const struct message *message,
                        const char *host_path, struct module_place *place);

void module_table_free(struct module_table *table);

#endif
