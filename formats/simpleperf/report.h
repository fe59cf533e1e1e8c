/* A file of `simpleperf report-sample --protobuf`. Its samples come before the tables that name
 * them, so reader.c sets them aside while it collects the tables, and samples.c then adds them. */
#ifndef FORMATS_SIMPLEPERF_REPORT_H
#define FORMATS_SIMPLEPERF_REPORT_H

#include "formats/format.h"

enum record_kind {
    RECORD_SAMPLE = 1,
    RECORD_LOSSES,
    RECORD_FILE,
    RECORD_THREAD,
    RECORD_ABOUT,
    RECORD_SWITCH,
};

struct report_file {
    module_id module;
    size_t first_symbol, symbol_count;
};

struct sample_report {
    struct profile *profile;
    struct java_symbols *java;
    struct spool timed; /* samples and context switches, framed as in the file */
    ARRAY(struct report_file) files;
    struct map file_numbers; /* by id: a place in `files`, from 1 */
    string_list symbols, event_types;
    struct map threads; /* by tid */
    const char *package;
    bool has_switches;
    uint64_t lost_samples, bad_records;
};

/* The next record's bytes, which follow their length. False at the end, wherever that is. */
bool report_next_record(struct input *input, struct span *record, bool *is_whole);
thread_id report_thread(struct sample_report *report, uint64_t tid);

/* Adds the metrics and the samples. */
void report_add_samples(struct sample_report *report);

#endif
