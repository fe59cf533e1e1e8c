/* The main() that all classic programs share. A program describes itself in a struct
 * classic_program. classic_main() then parses the command line, opens what the program `needs`,
 * calls its `run`, and prints any warnings. */
#ifndef CLASSIC_PROGRAM_H
#define CLASSIC_PROGRAM_H

#include <inttypes.h>

#include "classic/recorded_blocks.h"
#include "classic/trace_walk.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "formats/qtrace/slot_times.h"

/* For the help of a program that has run_on_recording. */
#define ON_RECORDINGS \
    "TRACE may also be a file from tracemill record, which needs no kernel. There, one\n" \
    "instruction counts as one cycle."

/* What a program reads, and so which operands and options it takes. */
enum classic_need {
    NEEDS_ONE_FILE = 1 << 0,   /* it opens a file itself, and `trace` stays closed */
    NEEDS_SLOT_TIMES = 1 << 1, /* opens `times` */
    NEEDS_NAMES = 1 << 2,      /* opens `names`; the kernel's ELF file is a second operand */
    TAKES_NAME_OPTIONS = 1 << 3,
};

struct classic_options {
    const char *root;
    struct selection selection;
    bool keeps_mangled;
    /* The remaining options are only for programs that list them in `own_options`. */
    bool is_exact;
    const char *start;
};

struct classic {
    const struct classic_program *program;
    struct classic_options options;
    const char *directory, *kernel;
    bool is_recording; /* `directory` is a file from tracemill record, and `trace` stays closed */
    bool is_on_terminal;
    struct qtrace trace;
    struct slot_times times;
    struct block_names names;
    struct text printable;
    struct error error;
};

struct classic_program {
    const char *name;
    const char *about; /* with the meaning of each column */
    unsigned needs;
    const struct option_spec *own_options; /* in struct classic_options; may be NULL */
    bool tells_faults_itself;
    /* Does the program's work. Returns false with classic->error set, or after printing what is
     * wrong. */
    bool (*run)(struct classic *classic);
    /* Like `run`, for a file from tracemill record; NULL if the program reads only qtraces. */
    bool (*run_on_recording)(struct classic *classic, struct recorded_blocks *recorded);
};

/* Gives 0, or 1 for any failure, as the old programs do. */
int classic_main(const struct classic_program *program, int argc, char **argv);

/* Prints a line on standard error, after the program's name. */
void classic_warn(const struct classic *classic, const char *format, ...) PRINTF_LIKE(2, 3);

/* Prints a line only on a terminal. */
void classic_heading(const struct classic *classic, const char *heading);

/* A string from the trace: as it is for scripts, but made safe for a terminal. It is valid until
 * the next call. */
const char *classic_printable(struct classic *classic, const char *string);

/* For NEEDS_ONE_FILE: opens a file of the trace, has it listed, and says if it was damaged. */
bool classic_list_file(struct classic *classic, const char *name,
                       void (*list)(struct classic *classic, struct qtrace_file *file));

#endif
