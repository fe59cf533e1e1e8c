/* What the writers of timelines for other viewers have in common. */
#ifndef FORMATS_EXPORT_H
#define FORMATS_EXPORT_H

#include "formats/format.h"

/* Notes it if the entries and exits that a playback in `metric` gives are not real calls. */
void export_note_layout(struct profile *profile, size_t metric);

#endif
