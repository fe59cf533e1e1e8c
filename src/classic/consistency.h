/* Whether the files of a trace agree with each other, and with the files of symbols. */
#ifndef CLASSIC_CONSISTENCY_H
#define CLASSIC_CONSISTENCY_H

#include "classic/block_names.h"
#include "formats/qtrace/slot_times.h"

/* Reads names->trace to its end. Appends to `faults` a sentence for each kind of fault, which
 * names the file, the first place and the cause, and is followed by a zero byte. */
void check_consistency(struct block_names *names, struct slot_times *times, struct text *faults);

#endif
