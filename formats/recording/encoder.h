/* Writes a recording as it happens, in memory that does not grow with the stream.
 * An encoder remembers that memory ran out and carries on harmlessly, so one check is enough. */
#ifndef FORMATS_RECORDING_ENCODER_H
#define FORMATS_RECORDING_ENCODER_H

#include <stdio.h>

#include "formats/recording/recording.h"

struct recording_encoder;

/* Errors in writing stay in `stream`. NULL when memory runs out. */
struct recording_encoder *recording_encoder_new(FILE *stream,
                                                const struct recording_header *header);
void recording_encoder_free(struct recording_encoder *encoder);

/* These return the number of the new entry. A block that was added before keeps its number. */
uint32_t recording_add_module(struct recording_encoder *encoder,
                              const struct recorded_module *module);
uint32_t recording_add_block(struct recording_encoder *encoder, const struct recorded_block *block);
/* `event` is a RECORDED_THREAD, whose `thread` is passed over. */
uint32_t recording_add_thread(struct recording_encoder *encoder,
                              const struct recorded_event *event);

void recording_add_signal_handler(struct recording_encoder *encoder, uint64_t address);

/* A fault kept `cut_count` instructions of the last of these blocks from running. */
void recording_add_run(struct recording_encoder *encoder, uint32_t thread, const uint32_t *blocks,
                       size_t count, uint32_t cut_count);

/* A RECORDED_EXEC, a RECORDED_SIGRETURN or a RECORDED_NAME. */
void recording_add_event(struct recording_encoder *encoder, const struct recorded_event *event);

/* False if memory ran out at any time. */
bool recording_finish(struct recording_encoder *encoder, const struct recording_ending *ending);

#endif
