/* The notes and facts about a trace that has been replayed. */
#ifndef FORMATS_QTRACE_NOTES_H
#define FORMATS_QTRACE_NOTES_H

#include "formats/qtrace/replayer.h"

void qtrace_add_notes(const struct replayer *replayer);

#endif
