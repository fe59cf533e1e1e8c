/* Recognizes tracemill's own output by the mark that a writer leaves near the start of its file. */
#include "formats/own_output.h"

#include "formats/pprof/entries.h"
#include "formats/recording/decoder.h"

/* Our Perfetto traces open with a packet that clears sequence 1 and has nothing else. In a recorded
 * trace, that sequence is the service's, whose packets all have a user id too. */
#define PERFETTO_START "\x0A\x04\x68\x01\x50\x01"

enum { MARK_WITHIN_BYTES = 4096 };

bool is_own_output(struct span head)
{
    head = span_first(head, MARK_WITHIN_BYTES);
    return span_starts_with(head, PERFETTO_START) || recording_has_magic(head) ||
           span_starts_with(head, CALLGRIND_HEADING) ||
           (span_starts_with(head, "*version\n") &&
            span_find(head, "\nvm=tracemill\n") != SPAN_ABSENT) ||
           (span_starts_with(head, "{") &&
            span_find(head, "\"exporter\":\"tracemill\"") != SPAN_ABSENT) ||
           (span_starts_with(head, "\x32") && span_find(head, OWN_MARK) != SPAN_ABSENT);
}
