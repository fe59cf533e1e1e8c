/* What a program's file says about how to run it. */
#ifndef RECORD_PROGRAM_H
#define RECORD_PROGRAM_H

#include "base/error.h"
#include "base/text.h"
#include "record/plugin/channel.h"

struct program {
    /* Of a script: the program after "#!", and the rest of that line. Of an ELF file: its dynamic
     * loader, or nothing. */
    char interpreter[PATH_MAX], argument[PATH_MAX];
    bool is_script;
    enum guest_architecture architecture;
    bool needs_pointer_authentication; /* it has instructions that older processors refuse */
};

/* False, with a message that starts with `name`, if it is nothing that can be recorded. */
bool program_inspect(const char *path, const char *name, struct program *program,
                     struct error *error);

/* Looks as a shell does: a name without a slash in $PATH. False if there is no such file. */
bool program_find(const char *name, struct text *path);

#endif
