/* A file of `simpleperf report-sample --protobuf`. Its samples come before the tables that name
 * them, so reader.c sets them aside while it collects the tables, and samples.c then adds them. */
#ifndef FORMATS_SIMPLEPERF_REPORT_H
#define FORMATS_SIMPLEPERF_REPORT_H

#include "base/external_sort.h"
#include "formats/format.h"
#include "formats/time_bounds.h"

enum { LENGTH_BYTES = 4 };
enum { SAMPLE_TIME = 1, SAMPLE_TID, SAMPLE_FRAME, SAMPLE_COUNT, SAMPLE_EVENT, SAMPLE_FAILURE };
enum { SWITCH_IS_ON = 1, SWITCH_TIME, SWITCH_TID };

enum record_kind {
    RECORD_SAMPLE = 1,
    RECORD_LOSSES,
    RECORD_FILE,
    RECORD_THREAD,
    RECORD_ABOUT,
    RECORD_SWITCH,
};

/* A thread comes back to the CPU. */
struct cpu_return {
    uint64_t tid, time;
};

struct report_file {
    module_id module;
    size_t first_symbol, symbol_count;
};

/* Bytes between records, or after the last. */
struct report_gap {
    uint64_t offset, size;
    bool starts_with_end_mark; /* a length of zero */
};

struct sample_report {
    struct profile *profile;
    struct java_symbols *java;
    struct spool samples;         /* each after its length */
    struct external_sort returns; /* of struct cpu_return */
    struct time_bounds times;
    ARRAY(struct report_file) files;
    struct map file_numbers; /* by id: a place in `files`, from 1 */
    string_list symbols, event_types;
    struct map threads; /* by tid */
    const char *package;
    bool has_switches;
    uint64_t lost_samples, bad_records;
    uint64_t stated_samples, found_samples, bad_samples; /* of all types of event */
    uint64_t skipped_bytes, first_skipped_offset;
};

/* The next record's bytes, and what had to be skipped to find it. False at the end of the input. */
bool report_next_record(struct input *input, struct span *record, struct report_gap *gap);
thread_id report_thread(struct sample_report *report, uint64_t tid);

/* Adds the metrics and the samples. */
void report_add_samples(struct sample_report *report);

#endif
