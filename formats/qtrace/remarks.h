/* The notes and facts about a trace that has been replayed. */
#ifndef FORMATS_QTRACE_REMARKS_H
#define FORMATS_QTRACE_REMARKS_H

#include "formats/qtrace/stacks/machine.h"

void qtrace_remark(const struct machine *machine);

#endif
