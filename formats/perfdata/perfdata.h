/* A perf.data file on its way into a profile. The names come last in it, and it may be a pipe, so
 * the samples are spooled while it is read, and given their frames afterwards. */
#ifndef FORMATS_PERFDATA_PERFDATA_H
#define FORMATS_PERFDATA_PERFDATA_H

#include "formats/format.h"
#include "formats/perfdata/binaries.h"
#include "formats/perfdata/events.h"
#include "formats/perfdata/tasks.h"
#include "formats/time_bounds.h"

/* In the spool, its addresses follow it: the leaf first, and so the kernel's before the rest. */
struct spooled_sample {
    uint64_t time, moment, period;
    uint32_t pid, tid, event;
    uint16_t address_count, kernel_count;
};

/* What went wrong in recording or since. */
struct perf_losses {
    uint64_t lost_in_kernel;   /* as told at the time */
    uint64_t lost_in_summary;  /* the same losses, as newer recorders add them up at the end */
    uint64_t lost_in_recorder; /* by simpleperf itself */
    uint64_t lost_other_records, cut_stacks; /* by simpleperf too */
    uint64_t impossible_times;
    uint64_t throttles, raw_stacks;
    uint64_t bad_records, first_bad_offset;
    bool has_stopped;     /* the records were cut off or could not be followed, */
    uint64_t stop_offset; /* here */
    bool is_unfinished;   /* the recorder never completed the header */
    bool lacks_features;
};

struct perfdata {
    struct profile *profile;
    struct symbols *symbols;
    bool is_simpleperf, has_processor_trace;
    struct perf_events events;
    struct perf_binaries binaries;
    struct perf_tasks tasks;
    struct map symbol_maps; /* by pid: one more than the index of simpleperf's copy of its map */
    /* The symbol at which the kernel's mapping starts, such as "_text", and where it was. */
    const char *kernel_anchor;
    uint64_t kernel_anchor_address;

    struct spool samples;
    uint64_t record_count, sample_count, chain_count, period_sum;
    struct time_bounds times;
    struct perf_losses losses;
};

/* Each of these sets the profile's failure when memory runs out. */

/* stream.c: reads records until the input reaches `end`, which is UINT64_MAX if it is not known. */
void perf_read_records(struct perfdata *perf, struct input *input, uint64_t end);

/* records.c: false if the record is malformed. */
bool perf_take_record(struct perfdata *perf, uint32_t type, uint16_t flags, struct span body);

/* features.c: the sections that follow the records. */
bool perf_wants_feature(uint64_t feature);
void perf_take_feature(struct perfdata *perf, uint64_t feature, struct span bytes);
void perf_take_build_id(struct perfdata *perf, uint16_t flags, struct span body);

/* frames.c: the frame for an address in a process. `region` is NULL if nothing was mapped there. */
frame_id perf_frame(struct perfdata *perf, struct perf_region *region, uint64_t address,
                    bool is_kernel);
/* The frame that a JIT map has in place of an unnamed one, or else that frame. */
frame_id perf_jit_frame(struct perfdata *perf, const struct spooled_sample *sample,
                        uint64_t address, frame_id frame);

/* samples.c: adds the spooled samples to the profile. */
void perf_add_samples(struct perfdata *perf);

/* notes.c */
void perf_note_losses(struct perfdata *perf);

#endif
