/* What a file of `tracemill record` holds. tracemill-recording(5) describes how it is stored.
 *
 * A recording has tables and a stream. The tables list the modules and the basic blocks of every
 * process. The stream tells which blocks each thread ran, and what happened to the threads.
 * encoder.h writes both, and decoder.h reads them back. */
#ifndef FORMATS_RECORDING_RECORDING_H
#define FORMATS_RECORDING_RECORDING_H

#include "model/code.h"
#include "symbols/native/unwind_table.h"

#define RECORDING_MAGIC "\x89tmill\r\n"

enum { RECORDING_MAGIC_BYTES = 8, RECORDING_VERSION = 1 };

/* How the program was run. */
struct recording_header {
    string_list command;      /* the program and its arguments */
    string_list functions;    /* if there are any, only what runs inside them is to be counted */
    const char *architecture; /* "aarch64", "arm" or "x86_64" */
    const char *emulator;     /* with its version */
    const char *cpu;          /* QEMU's name for the model */
};

/* An ELF file whose code ran. */
struct recorded_module {
    const char *path; /* as the program knows it */
    /* The image has host_path, build_id, is_arm32, has_fixed_address, the symbols, and the sections
     * without their code. It has no details, so it cannot give lines. */
    struct elf_image image;
    elf_extent_list unwind_ranges; /* of functions, in order of address */
};

/* A basic block. Code that is loaded at another address, or rewritten, is another block. */
struct recorded_block {
    uint64_t address;      /* at run time, without the Thumb bit */
    uint64_t file_address; /* as the module's symbols count; without a module, `address` */
    uint32_t module;       /* 0 for code that came from no ELF file */
    enum instruction_set set;
    uint32_t instruction_count, byte_count; /* at least 1 */
    const uint8_t *sizes;                   /* of each instruction */
    const uint8_t *bytes;
};

enum { RECORDED_BLOCK_MAX_INSTRUCTIONS = 4096 };

/* Whether a block of `byte_count` bytes can have instructions of these sizes. */
static inline bool recorded_sizes_fit(enum instruction_set set, struct span sizes,
                                      size_t byte_count)
{
    size_t sum = 0;
    for (size_t i = 0; i < sizes.size; i++) {
        size_t size = (uint8_t)sizes.data[i];
        if (set == ISA_X86_64 ? size == 0 || size > INSTRUCTION_MAX_BYTES
                              : size != 4 && (size != 2 || set != ISA_THUMB))
            return false;
        sum += size;
    }
    return sizes.size > 0 && sizes.size <= RECORDED_BLOCK_MAX_INSTRUCTIONS && sum == byte_count;
}

/* How the run ended. */
struct recording_ending {
    bool has_status;             /* false if `tracemill record` itself was killed */
    uint32_t exit_status;        /* of the first process, unless it died of a signal */
    uint32_t signal;             /* or 0 */
    uint32_t lost_programs;      /* started by execve, and not recorded */
    uint32_t lost_threads;       /* not recorded, because too many ran at once */
    uint32_t unfinished_threads; /* still running when the recording was stopped */
};

enum recorded_event_kind {
    RECORDED_BLOCKS,    /* the thread ran `executions` */
    RECORDED_THREAD,    /* the thread is new. This comes before its other events */
    RECORDED_EXEC,      /* its process became the program `name`, so its stack is empty */
    RECORDED_SIGRETURN, /* its next block is where the code that a signal interrupted goes on */
    RECORDED_NAME,      /* it called itself `name` */
};

struct recorded_event {
    enum recorded_event_kind kind;
    uint32_t thread; /* numbered from 0 in order of creation, over all processes */

    /* RECORDED_BLOCKS. The cycles of an execution are the instructions that ran. */
    const struct execution *executions;
    size_t count;       /* at least 1 */
    uint32_t cut_count; /* how many instructions at the end of the last one a fault kept from
                           running. It may be all of them */

    /* RECORDED_THREAD. For a fork, `creator` is the thread that forked, and the event stands at
     * that point among the creator's own. Otherwise it is some earlier thread of the process, or
     * `thread` itself if there is none. */
    uint32_t pid, tid, creator;
    bool is_fork;

    const char *name; /* RECORDED_EXEC and RECORDED_NAME */
};

#endif
