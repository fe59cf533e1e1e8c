/* Reads Chrome's JSON piece by piece, with yajl, and hands over each event as it ends.
 *
 * The file is an array of events, or an object that has one as "traceEvents". yajl stops for good
 * at a fault, and holds each string whole. So in two cases a new parser takes over, which is first
 * fed the brackets that are open: at the next event after a fault, and after one of the strings
 * that hold the kernel's text, which are read here line by line. */
#ifndef FORMATS_CHROME_STREAM_H
#define FORMATS_CHROME_STREAM_H

#include "base/input.h"
#include "formats/chrome/json_event.h"

struct json_listener {
    /* False if the event is damaged. */
    bool (*take_event)(void *context, const struct json_event *event);
    /* A line of "systemTraceEvents" or "androidProcessDump", numbered within its string. */
    void (*take_line)(void *context, struct span line, uint64_t number);
    void *context;
    const struct error *failure; /* reading stops once this is set */
};

struct json_faults {
    uint64_t count; /* of damaged events, and of places where the syntax is wrong */
    uint64_t first_line, first_offset;
    bool is_cut;
};

/* Failures are recorded in input->failure. */
struct json_faults json_stream_read(struct input *input, const struct json_listener *listener);

#endif
