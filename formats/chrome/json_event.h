/* One object of Chrome's array of events, with the members that matter, still as text:
 *
 *     {"ph": "X", "name": "Layout", "cat": "blink", "pid": 7, "tid": 9, "ts": 120.5, "dur": 30}
 */
#ifndef FORMATS_CHROME_JSON_EVENT_H
#define FORMATS_CHROME_JSON_EVENT_H

#include "base/text.h"

enum member {
    MEMBER_OTHER,
    MEMBER_PHASE,
    MEMBER_NAME,
    MEMBER_CATEGORY,
    MEMBER_PID,
    MEMBER_TID,
    MEMBER_TIME,
    MEMBER_LENGTH,
    MEMBER_CPU_TIME,
    MEMBER_CPU_LENGTH,
    MEMBER_SCOPE,
    MEMBER_ID,       /* "id", or "global" in "id2" */
    MEMBER_LOCAL_ID, /* "local" in "id2" */
    MEMBER_ARGS_NAME,
    MEMBER_ARGS_DETAIL,  /* the header or the function that clang worked on */
    MEMBER_ARGS_AVERAGE, /* "avg ms", which only clang's totals have */
    MEMBER_COUNT,
};

/* Strings and numbers are kept alike, since writers quote numbers at will. */
struct json_event {
    struct text values; /* one after another */
    struct {
        size_t start, size;
    } members[MEMBER_COUNT];
};

/* The text of a member, or empty if the event lacks it. */
static inline struct span json_member(const struct json_event *event, enum member member)
{
    return span_first(span_after(text_span(&event->values), event->members[member].start),
                      event->members[member].size);
}

#endif
