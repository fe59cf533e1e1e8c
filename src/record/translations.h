/* Turns the blocks that QEMU has translated into blocks of the recording. Every process translates
 * its code anew, and some do so twice, so many translations stand for one block. */
#ifndef RECORD_TRANSLATIONS_H
#define RECORD_TRANSLATIONS_H

#include "base/map.h"
#include "formats/recording/encoder.h"
#include "record/plugin/channel.h"

/* Starts as {.encoder}. */
struct translations {
    struct recording_encoder *encoder;
    ARRAY(uint32_t) blocks;             /* by translation; 0 if it is not known */
    ARRAY(uint32_t) instruction_counts; /* by block */
    struct map first_indexes;           /* by translation, where it is not 0 */
    struct map arm_sets; /* 1 + the set, by module and address, where branches lead */
};

/* Takes a MESSAGE_BLOCK. False when memory runs out. */
bool translations_add(struct translations *translations, const struct message *message,
                      struct span payload);

/* How many of a translation's instructions did not run, given ring.fault. The one that faulted is
 * among them. */
uint32_t translations_cut_count(const struct translations *translations, uint32_t translation,
                                uint32_t fault);

void translations_free(struct translations *translations);

#endif
