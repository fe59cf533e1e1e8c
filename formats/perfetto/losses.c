/* What the notes on all kinds of loss have in common. */
#include "formats/perfetto/losses.h"

struct note loss_note(const struct perfetto_trace *trace, const char *code,
                      const struct timed_count *timed_count)
{
    return (struct note){.kind = NOTE_LOSS,
                         .code = code,
                         .count = timed_count->count,
                         .has_time = timed_count->has_time,
                         .start = timeline_time(trace, timed_count->first),
                         .end = timeline_time(trace, timed_count->last),
                         .advice = text_string(&trace->scratch)};
}

void advise(struct perfetto_trace *trace, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_clear(&trace->scratch);
    text_vprintf(&trace->scratch, format, arguments);
    va_end(arguments);
}

void set_reach_of_losses(struct perfetto_trace *trace, unsigned content)
{
    struct profile *profile = trace->profile;
    size_t note = trace->losses.count > 0 ? ARRAY_LAST(&trace->losses).note + 1 : 0;
    for (; note < profile->notes.count; note++)
        if (profile->notes.items[note].kind == NOTE_LOSS)
            profile_check(profile, ARRAY_PUSH(&trace->losses, (struct loss_reach){note, content}));
}

static unsigned content_read(const struct perfetto_trace *trace)
{
    const struct read_options *options = trace->reading->options;
    unsigned window = options->needs & NEED_WINDOW_OF_SLICES ? CONTENT_SLICES : 0;
    if (options->needs & NEED_NO_STACKS)
        return CONTENT_SLICES;
    if (shows_samples(trace))
        return window | CONTENT_SAMPLES;
    if (options->source == SOURCE_METHODS)
        return window | CONTENT_TRACK_EVENTS;
    /* A trace with nothing in it may have lost samples or slices. */
    return trace->profile->calls_metric != NO_METRIC ? CONTENT_SLICES : CONTENT_ALL;
}

void mark_losses_elsewhere(struct perfetto_trace *trace)
{
    for (size_t i = 0; i < trace->losses.count; i++) {
        struct note *note = &trace->profile->notes.items[trace->losses.items[i].note];
        note->spares_slices |= !(trace->losses.items[i].content & CONTENT_KERNEL_SLICES);
        if ((trace->losses.items[i].content & content_read(trace)) == 0) {
            note->is_elsewhere = true;
            note->counts_samples = false;
        }
    }
}
