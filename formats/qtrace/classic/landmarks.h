/* What the classic programs call a place in native code: the nearest name at or below it, whatever
 * the size of that function. */
#ifndef FORMATS_QTRACE_CLASSIC_LANDMARKS_H
#define FORMATS_QTRACE_CLASSIC_LANDMARKS_H

#include "formats/qtrace/classic/selection.h"
#include "formats/qtrace/placements.h"

#define UNKNOWN_NAME "(unknown)"

struct landmark {
    const char *name; /* mangled */
    const char *path;
    uint32_t address; /* in its file */
    uint32_t offset;  /* of the block from it */
    enum code_group group;
};

/* For a block that runs in `space`, which is NULL if the task is unknown. */
struct landmark landmark_of(struct placements *placements, const struct address_space *space,
                            uint32_t block_number);

#endif
