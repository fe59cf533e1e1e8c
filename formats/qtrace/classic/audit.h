/* Whether the files of a trace agree with each other, and with the files of symbols. */
#ifndef FORMATS_QTRACE_CLASSIC_AUDIT_H
#define FORMATS_QTRACE_CLASSIC_AUDIT_H

#include "formats/qtrace/classic/namer.h"
#include "formats/qtrace/slot_times.h"

/* Reads the namer's trace to its end. Appends to `faults` a sentence for each kind of fault, which
 * names the file, the first place and the cause, and is followed by a zero byte. */
void audit_trace(struct namer *namer, struct slot_times *times, struct text *faults);

#endif
