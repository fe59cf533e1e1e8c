/* Reads a file of `tracemill record`: first all its tables, then its stream, event by event.
 *
 * Whatever the file holds, events name only blocks that are in the table and threads that have
 * been announced, and blocks name only modules that are in the table. */
#ifndef FORMATS_RECORDING_DECODER_H
#define FORMATS_RECORDING_DECODER_H

#include "base/input.h"
#include "formats/recording/recording.h"

struct recording_tables {
    struct recording_header header;
    struct recording_ending ending;        /* {0} if the file breaks off before it */
    ARRAY(struct recorded_module) modules; /* item 0 stands for no file, and is empty */
    ARRAY(struct recorded_block) blocks;   /* item 0 stands for no code, and is empty */
    ARRAY(uint64_t) signal_handlers;       /* addresses at run time, without the Thumb bit */
};

/* Where and why a file stops being trustworthy. */
struct recording_damage {
    const char *cause; /* as in "a checksum is wrong"; NULL if the file is whole */
    bool is_cut;       /* the file only ends early */
    uint64_t offset;
};

struct recording_decoder;

static inline bool recording_has_magic(struct span head)
{
    return span_starts_with(head, RECORDING_MAGIC);
}

/* Reads `input` to its end. NULL if nothing in it can be used; the message does not name it. */
struct recording_decoder *recording_decoder_open(struct input *input, struct error *error);
void recording_decoder_free(struct recording_decoder *decoder);

const struct recording_tables *recording_decoder_tables(const struct recording_decoder *decoder);

/* The next event, valid until the next call. NULL at the end, or with `error` set if memory or the
 * temporary file failed. */
const struct recorded_event *recording_decoder_next(struct recording_decoder *decoder,
                                                    struct error *error);

/* This is final once recording_decoder_next() has given NULL. */
struct recording_damage recording_decoder_damage(const struct recording_decoder *decoder);

#endif
