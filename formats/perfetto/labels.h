/* The names of slices, threads and processes, as numbers. Number 0 is the empty name. */
#ifndef FORMATS_PERFETTO_LABELS_H
#define FORMATS_PERFETTO_LABELS_H

#include "base/text.h"
#include "formats/format.h"

/* Set the first two members, and leave the rest zero. */
struct labels {
    struct profile *profile;
    const struct read_options *options;

    struct interner names;
    struct map translations; /* from the trace's own table */
    ARRAY(uint8_t) verdicts; /* of --during */
    struct text scratch;
};

uint32_t label_of(struct labels *labels, struct span name);
/* The same for a slice, whose name may be translated, and may lose its frame number. */
uint32_t slice_label(struct labels *labels, struct span name);

static inline const char *label_text(const struct labels *labels, uint32_t label)
{
    return interner_get(&labels->names, label).data;
}

bool label_matches_during(struct labels *labels, uint32_t label);
void labels_read_translations(struct labels *labels, struct span table);
void labels_free(struct labels *labels);

#endif
