/* What the writers of timelines for other viewers have in common. */
#ifndef FORMATS_EXPORT_H
#define FORMATS_EXPORT_H

#include "formats/format.h"

/* Adds a note if the entries and exits of a playback in `metric` are not real calls. */
void export_note_layout(struct profile *profile, size_t metric);

#endif
