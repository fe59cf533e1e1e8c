/* The state of the reader of perf.data files. Names come last in such a file, and it may be a pipe,
 * so the samples are spooled while it is read, and given their frames afterwards. */
#ifndef FORMATS_PERFDATA_PERFDATA_H
#define FORMATS_PERFDATA_PERFDATA_H

#include <time.h>

#include "formats/format.h"
#include "formats/perfdata/binaries.h"
#include "formats/perfdata/events.h"
#include "formats/perfdata/tasks.h"
#include "formats/time_bounds.h"
#include "symbols/unwind/unwind.h"

/* The fixed part of a sample. In the spool, it is followed by its addresses, its counts and its
 * registers. The addresses have the leaf first, and so the kernel's before the rest. After any
 * registers comes the 64-bit offset of its copy of the stack in the file, or, if that cannot be
 * read again, 0 and the copy itself. */
struct spooled_sample {
    uint64_t time, moment, period;
    uint32_t pid, tid, event;
    uint16_t address_count, kernel_count;
    uint32_t stack_bytes;
    uint16_t register_bytes; /* 0 unless it has a stack to unwind */
    uint16_t other_events;   /* how many perf_counts it has */
};

/* What the recording says of the machine that made it. Each is NULL if it does not. */
struct perf_machine {
    const char *name, *release, *processor;
};

/* What went wrong in recording or since. */
struct perf_losses {
    uint64_t lost_in_kernel;   /* as told at the time */
    uint64_t lost_in_summary;  /* the same losses, as newer recorders add them up at the end */
    uint64_t lost_in_recorder; /* by simpleperf itself */
    uint64_t lost_other_records, cut_stacks; /* by simpleperf too */
    uint64_t impossible_times;
    uint64_t throttles;
    uint64_t unwound[UNWIND_OUTCOMES]; /* raw stacks, by how far they could be followed */
    uint64_t foreign_stacks;           /* raw stacks of other processors */
    uint64_t bad_records, first_bad_offset;
    bool has_stopped;     /* the records were cut off or could not be followed */
    uint64_t stop_offset; /* where that happened */
    bool is_unfinished;   /* the recorder never completed the header */
    bool lacks_features;
};

struct perfdata {
    struct profile *profile;
    struct symbols *symbols;
    bool is_simpleperf, has_processor_trace;
    struct perf_machine machine;
    struct timespec recording_time; /* when the file was last written; 0 for a pipe */
    struct perf_events events;
    struct perf_binaries binaries;
    struct perf_tasks tasks;
    struct map symbol_maps; /* by pid: one more than the index of simpleperf's copy of its map */
    /* The symbol at which the kernel's mapping starts, such as "_text", and where it was. */
    const char *kernel_anchor;
    uint64_t kernel_anchor_address;
    struct frame_rules frame_rules;

    int descriptor;       /* of the file if its bytes can be read again as they are, or else -1 */
    uint64_t body_offset; /* of the current record's body in the file; 0 if it was decoded */
    struct spool samples;
    bool has_raw_stacks, has_kernel_samples;
    uint64_t record_count, sample_count, chain_count, period_sum;
    struct time_bounds times;
    struct perf_losses losses;
};

/* Each function that follows sets the profile's failure when memory runs out. */

/* stream.c: reads records until the input reaches `end`, which is UINT64_MAX if it is not known. */
void perf_read_records(struct perfdata *perf, struct input *input, uint64_t end);

/* records.c: false if the record is malformed. */
bool perf_take_record(struct perfdata *perf, uint32_t type, uint16_t flags, struct span body);

/* features.c: the sections that follow the records. */
bool perf_wants_feature(uint64_t feature);
void perf_take_feature(struct perfdata *perf, uint64_t feature, struct span bytes);
void perf_take_build_id(struct perfdata *perf, uint16_t flags, struct span body);

/* kallsyms.c: adds the functions in a copy of /proc/kallsyms that the recording holds. */
void perf_add_kernel_symbols(struct perf_binaries *binaries, struct span list);
/* Adds the functions from a kallsyms of this machine, if one belongs to the recorded kernel. The
 * tasks must have been sealed. */
void perf_find_kernel_symbols(struct perfdata *perf);

/* files.c: gives a binary its module and, if it can be found, its image. */
void perf_find_file(struct perfdata *perf, struct perf_binary *binary);

/* raw_stacks.c: replaces `frames` with the addresses of user code, leaf first, and counts how far
 * they could be followed. */
void perf_unwind(struct perfdata *perf, const struct spooled_sample *sample, struct raw_stack raw,
                 address_list *frames);

/* frames.c: the file and the address in it, for the unwinder. */
struct code_place perf_code_place(struct perfdata *perf, const struct perf_region *region,
                                  uint64_t address);
/* The frame for an address in a process. `region` is NULL if nothing was mapped there. */
frame_id perf_frame(struct perfdata *perf, struct perf_region *region, uint64_t address,
                    bool is_kernel);
/* The frame that a JIT map gives for the address if `frame` is unnamed, and otherwise `frame`. */
frame_id perf_jit_frame(struct perfdata *perf, const struct spooled_sample *sample,
                        uint64_t address, frame_id frame);

/* samples.c: adds the spooled samples to the profile. */
void perf_add_samples(struct perfdata *perf);

/* notes.c */
void perf_note_losses(struct perfdata *perf);

#endif
