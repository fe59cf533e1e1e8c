/* A pprof file, taken apart. Its fields come in any order, so nothing can be understood until all
 * have been read: the tables are kept in memory, and the samples in a spool. */
#ifndef FORMATS_PPROF_MESSAGE_H
#define FORMATS_PPROF_MESSAGE_H

#include "base/proto_message.h"
#include "formats/format.h"
#include "formats/pprof/fields.h"

typedef ARRAY(struct span) span_list;

struct pprof_message {
    struct profile *profile;
    struct interner store;              /* holds the bytes of `tables` */
    span_list tables[PPROF_FIELDS_END]; /* by field, for those that hold bytes */
    uint64_t numbers[PPROF_FIELDS_END]; /* by field, for the others */
    ARRAY(uint64_t) comments;
    struct spool samples;
    uint64_t sample_count;
    bool is_cut;
    uint64_t end_offset;
};

/* Bids on whether `head` is the start of a pprof message. */
enum probe pprof_message_probe(struct span head);
/* Takes one field whole. False at the end, where `is_cut` tells whether it was a clean one. */
bool pprof_take_field(struct input *input, struct proto_field *field, struct span *encoded,
                      bool *is_cut);
/* Reads as far as it can. */
void pprof_message_read(struct pprof_message *message, struct input *input);
void pprof_message_free(struct pprof_message *message);

/* Empty if the table has no such string. */
struct span pprof_string(const struct pprof_message *message, uint64_t number);

/* How samples become stacks, which differs between our files and others'. */
struct sample_rules {
    size_t type_count;
    size_t metrics[LIMIT_METRICS]; /* by sample type */
    uint64_t scales[LIMIT_METRICS];
    /* Appends the location's frames, innermost first. False if there is no such location. */
    bool (*add_frames)(void *context, uint64_t location, frame_list *frames);
    /* Notes one label of the sample at hand. */
    void (*take_label)(void *context, const struct proto_message *label);
    /* The thread that the sample's labels name, or 0 if none. The labels are then forgotten. */
    thread_id (*take_thread)(void *context);
    void *context;
};

/* Adds the samples to the profile, with a note for those that cannot be. */
void pprof_add_samples(const struct pprof_message *message, const struct sample_rules *rules);

/* These read a message that tracemill wrote, one that another tool wrote, and the older format of
 * gperftools. */
bool pprof_read_own(const struct pprof_message *message, unsigned needs, struct error *error);
bool pprof_read_foreign(const struct pprof_message *message, struct error *error);
bool gperftools_probe(struct span head);
bool gperftools_read(const struct reading *reading);

/* Part of a file in a process's memory. */
struct mapped_file {
    module_id module;
    uint64_t start, limit, offset;
};

/* The frame for an address that has no name yet. */
frame_id mapped_frame(struct profile *profile, const struct mapped_file *file, uint64_t address);

#endif
