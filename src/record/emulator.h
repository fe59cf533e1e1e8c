/* Finds QEMU for an architecture, and the build of the plugin that it loads. */
#ifndef RECORD_EMULATOR_H
#define RECORD_EMULATOR_H

#include "base/error.h"
#include "record/plugin/channel.h"

struct emulator {
    char path[PATH_MAX], plugin[PATH_MAX]; /* both absolute */
    char version[64];                      /* as in "QEMU 7.2.0" */
};

/* `name` is the user's choice of a program, or NULL. The message says what to install. */
bool emulator_find(enum guest_architecture architecture, const char *name,
                   struct emulator *emulator, struct error *error);

#endif
