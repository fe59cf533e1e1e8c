/* What the text and the binary form of HPROF both hold: threads, traces, and tables that give
 * traces a weight. Most of a file is traces, and many may never get any weight, so they wait in a
 * spool and enter the call tree only at the end. */
#ifndef FORMATS_HPROF_DUMP_H
#define FORMATS_HPROF_DUMP_H

#include "base/text.h"
#include "formats/format.h"

enum table_kind { TABLE_SAMPLES, TABLE_TIMES };

struct hprof_trace {
    thread_id thread;
    uint32_t depth;
    uint64_t samples, cpu_ns, calls;
};

struct sample_table {
    enum table_kind kind;
    uint64_t total;      /* as declared: samples or ms */
    uint64_t rows_total; /* samples, or hundredths of a percent */
};

struct hprof_place {
    struct span file;
    uint64_t line; /* 0 when unknown */
};

struct dump {
    struct profile *profile;
    bool keeps_lines;
    struct text scratch;
    struct map threads, trace_numbers; /* by serial */
    ARRAY(struct hprof_trace) traces;
    struct spool frames; /* of each trace in turn, leaf first, as varints */
    struct sample_table table;

    /* The reader of each form fills these in. */
    uint32_t depth_limit; /* 0 if not recorded */
    bool has_heap_records;
    uint64_t bad_entries;
    char first_bad_entry[32], cut_place[32]; /* such as "line 12"; empty if there is none */

    uint64_t table_counts[TABLE_TIMES + 1];
    uint64_t weight_total;
    uint64_t samples_under_cutoff, ns_under_cutoff, samples_in_cut_tables, samples_without_trace;
    uint64_t cut_tables;
};

void hprof_read_text(struct dump *dump, struct input *input);
bool hprof_read_binary(struct dump *dump, struct input *input, struct error *error);

void dump_start_thread(struct dump *dump, uint64_t serial, struct span name);
/* `name` is the class and the method, in pieces that are joined by a dot unless one is empty. */
frame_id dump_frame(struct dump *dump, const struct span name[2], struct span signature,
                    struct hprof_place place);
/* `thread_serial` is 0 if threads were not recorded. Frames follow, leaf first. */
void dump_begin_trace(struct dump *dump, uint64_t serial, uint64_t thread_serial);
void dump_add_frames(struct dump *dump, const frame_id *frames, size_t count);

void dump_begin_table(struct dump *dump, enum table_kind kind, uint64_t total);
/* `share` is in hundredths of a percent, and matters only for times. False if it is too large. */
bool dump_add_row(struct dump *dump, uint64_t trace_serial, uint64_t count, uint64_t share);
void dump_end_table(struct dump *dump, bool is_whole);

/* Counts a line or record that makes no sense. `unit` is "line" or "byte". */
void dump_skip_entry(struct dump *dump, const char *unit, uint64_t position);
/* Records that the file ends early. */
void dump_mark_cut(struct dump *dump, const char *unit, uint64_t position);

/* Builds the call tree, and adds the facts and notes. False if the file had no table. */
bool dump_conclude(struct dump *dump, struct error *error);
void dump_free(struct dump *dump);

#endif
