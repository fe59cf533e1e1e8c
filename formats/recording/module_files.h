/* Finds the ELF file of a recorded module again, for what the recording does not hold: source
 * lines, and the names that were stripped from the file that ran. */
#ifndef FORMATS_RECORDING_MODULE_FILES_H
#define FORMATS_RECORDING_MODULE_FILES_H

#include "formats/format.h"
#include "formats/recording/decoder.h"

struct found_module {
    module_id id; /* in the profile */
    /* Where its names come from: the recording, or a file under --symbols that has more. */
    const struct elf_image *names;
    const struct elf_image *lines; /* NULL unless they are wanted, and a file has them */
    bool is_gone;                  /* lines are wanted, but no file is the one that ran */
};

/* Adds the module to the profile. Only the files under --symbols can change its names, so a
 * recording gives the same functions wherever it is read. */
struct found_module find_module(const struct reading *reading,
                                const struct recording_tables *tables, uint32_t module);

#endif
