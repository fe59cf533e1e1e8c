/* pprof files: tells ours from those of other producers. */
#include "formats/pprof/entries.h"
#include "formats/pprof/message.h"
#include "formats/registry.h"

static bool is_own(struct span head)
{
    struct cursor message = cursor_over(head);
    struct proto_field empty, mark;
    return proto_next(&message, &empty) && empty.number == PPROF_STRING && empty.bytes.size == 0 &&
           proto_next(&message, &mark) && mark.number == PPROF_STRING &&
           span_starts_with(mark.bytes, OWN_MARK);
}

static enum probe probe(struct span head)
{
    return is_own(head) || gperftools_probe(head) ? PROBE_SURE : pprof_message_probe(head);
}

static bool read_pprof(const struct reading *reading)
{
    struct span head = input_peek(reading->input, PROBE_BYTES);
    if (gperftools_probe(head))
        return gperftools_read(reading);
    bool was_ours = is_own(head);
    struct pprof_message message = {.profile = reading->profile};
    pprof_message_read(&message, reading->input);
    bool ok = !profile_failed(reading->profile) &&
              (was_ours ? pprof_read_own(&message, reading->options->needs, reading->error)
                        : pprof_read_foreign(&message, reading->error));
    pprof_message_free(&message);
    return ok;
}

const struct reader pprof_reader = {"pprof", probe, read_pprof};
