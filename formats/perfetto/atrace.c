/* The lines that atrace writes into the kernel's trace, such as "B|1234|draw". */
#include <xxhash.h>

#include "formats/perfetto/trace.h"

static bool take_pid(struct span *text, int32_t *pid)
{
    uint64_t number = 0;
    struct span digits = span_take_field(text, '|');
    bool is_number = span_to_decimal(digits, &number) && number <= INT32_MAX;
    *pid = is_number ? (int32_t)number : 0;
    return is_number;
}

/* Slices that belong to no thread are never frames, but --during can pick them. */
static void add_async(struct perfetto_trace *trace, uint32_t source, struct event event,
                      char letter, struct span rest)
{
    size_t last_bar = span_find_last(rest, '|');
    if (!trace->reading->options->during.source || last_bar == SPAN_ABSENT)
        return;
    struct span cookie = span_after(rest, last_bar + 1);
    struct span name = span_first(rest, last_bar);
    bool has_track = letter == 'G' || letter == 'H';
    struct span track = has_track ? span_take_field(&name, '|') : name;
    uint32_t label = slice_label(&trace->labels, name);
    if (!has_track && !label_matches_during(&trace->labels, label))
        return;
    uint64_t uuid = XXH3_64bits_withSeed(cookie.data, cookie.size, (uint64_t)event.pid);
    event.tid = (int32_t)track_number(trace, XXH3_64bits_withSeed(track.data, track.size, uuid));
    event.pid = ON_TRACK;
    bool begins = letter == 'S' || letter == 'G';
    event.name = begins ? label : 0;
    add_event(trace, begins ? EVENT_BEGIN_ONCE : EVENT_END, source, event);
}

void add_atrace_text(struct perfetto_trace *trace, uint32_t source, struct event event,
                     struct span text)
{
    while (text.size > 0 && (text.data[text.size - 1] == '\n' || text.data[text.size - 1] == '\0'))
        text.size--;
    if (text.size == 0 || (text.size > 1 && text.data[1] != '|') || text.data[0] == 'C')
        return;
    char letter = text.data[0];
    text = span_after(text, 2);
    bool has_pid = take_pid(&text, &event.pid);
    if (letter == 'E') {
        add_event(trace, EVENT_END, source, event);
    } else if (has_pid && (letter == 'B' || letter == 'I')) {
        event.name = slice_label(&trace->labels, text.size ? text : span_of("[empty slice name]"));
        add_event(trace, letter == 'B' ? EVENT_BEGIN : EVENT_COMPLETE, source, event);
    } else if (has_pid && (letter == 'S' || letter == 'F' || letter == 'G' || letter == 'H')) {
        add_async(trace, source, event, letter, text);
    }
}
