/* Runs a program under QEMU's user mode, and records every instruction.
 *
 * Three processes take part. QEMU runs the program, with our plugin in it (plugin/plugin.h). The
 * recorder drains the memory that the two share (plugin/channel.h) and writes the file
 * (collector.h). The caller starts both, passes signals on and waits. The recorder has a process
 * group of its own, so that it can finish the file even if the caller's whole group is killed. */
#ifndef RECORD_RECORD_H
#define RECORD_RECORD_H

#include "base/output.h"
#include "formats/recording/recording.h"

/* Strings are borrowed, and NULL stands for the default. */
struct record_options {
    string_list command;
    string_list functions; /* count only inside these */
    string_list variables; /* NAME=VALUE, or NAME for the caller's value */
    const char *sysroot, *cpu, *qemu;
    bool keeps_environment, has_real_random;
};

enum record_failure { RECORD_FAILED, RECORD_CANNOT_RUN, RECORD_NOT_FOUND };

struct record_result {
    struct recording_ending ending;
    enum record_failure failure; /* if there is an error */
};

/* Closes `output`, and commits it unless this fails. It forks, so call it with no other threads. */
bool record_program(const struct record_options *options, struct output *output,
                    struct record_result *result, struct error *error);

#endif
