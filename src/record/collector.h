/* The recorder's side of the channel: it takes messages and rings in order, answers the plugin's
 * requests, and hands everything to the encoder. */
#ifndef RECORD_COLLECTOR_H
#define RECORD_COLLECTOR_H

#include "formats/recording/encoder.h"
#include "record/launch.h"

struct collector;

/* The arguments are borrowed. `program` is the first that will start. NULL when memory runs out. */
struct collector *collector_new(struct channel *channel, struct launcher *launcher,
                                struct recording_encoder *encoder, const char *program);
void collector_free(struct collector *collector);

/* Processes all that is in the channel. After an error, nothing more can be taken. */
bool collector_take(struct collector *collector, struct error *error);

/* Whether any thread is running, or any program is on its way through execve. */
bool collector_is_busy(const struct collector *collector);

/* Fills in what was lost. False if no thread ever started. */
bool collector_finish(struct collector *collector, struct recording_ending *ending);

#endif
