/* Turns a request to run a program into the command that runs it under QEMU, pinning all that could
 * make counts vary. This serves the first program, and each that execve starts. */
#ifndef RECORD_LAUNCH_H
#define RECORD_LAUNCH_H

#include "base/text.h"
#include "record/emulator.h"
#include "record/record.h"

/* Starts as {.options, .channel_id}. */
struct launcher {
    const struct record_options *options;
    int channel_id;
    enum guest_architecture first_architecture; /* to which --qemu and --cpu apply */
    bool has_launched;
    struct emulator emulators[GUEST_COUNT]; /* each is found when it is first needed */
    char sysroots[GUEST_COUNT][PATH_MAX];   /* the latest that was used, or empty */
};

/* Strings one after another, each with a zero byte after it. It starts as {0}. */
struct packed_strings {
    struct text bytes;
    uint32_t count;
};

/* As execve takes them. */
struct launch_request {
    const char *directory; /* that relative paths start from */
    const char *path;
    string_list arguments, variables;
};

/* Starts as {0}. */
struct launch {
    struct packed_strings arguments, variables; /* QEMU's */
    char program[PATH_MAX];                     /* the ELF file that runs, as an absolute path */
    enum guest_architecture architecture;
    const char *cpu;
    enum record_failure failure; /* if there is an error */
};

/* Free `launch` even if this fails. */
bool launch_prepare(struct launcher *launcher, const struct launch_request *request,
                    struct launch *launch, struct error *error);
void launch_free(struct launch *launch);

/* The environment of the first program. The strings are borrowed. False when memory runs out. */
bool launch_choose_variables(const struct record_options *options, string_list *variables);

#endif
