/* What Chrome's events mean: turns each into events for the importer. */
#ifndef FORMATS_CHROME_EVENTS_H
#define FORMATS_CHROME_EVENTS_H

#include "formats/chrome/json_event.h"
#include "formats/chrome/nesting.h"

/* Set the first member, start `nesting`, and leave the rest zero. */
struct chrome_events {
    struct importer *importer;
    struct nesting nesting;
    uint64_t count;
    uint64_t total_row_count; /* of clang's sums, which are left out */
    /* Chrome writes no length for a slice that was still open when the recording stopped. */
    uint64_t lengthless_count;
    bool has_async_places; /* so that the name of an end need not be that of its begin */

    /* A pid or a tid may be missing, 0, huge or a name. Each of those gets a stand-in number,
     * counting down from INT32_MAX. */
    struct interner stand_in_keys;
    ARRAY(int64_t) shown_ids; /* by the number of the key less one; NO_TASK_ID unless a number */
    struct text scratch;
};

/* False if the event lacks what its phase needs. */
bool chrome_events_take(struct chrome_events *events, const struct json_event *event);
/* Gives the profile's threads the file's own numbers, once the importer has added them. */
void chrome_events_restore_ids(const struct chrome_events *events);
void chrome_events_free(struct chrome_events *events);

#endif
