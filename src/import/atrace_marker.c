/* Parses atrace markers into events for the importer. The begin and end of an async slice are
 * paired by a hash of the pid, the cookie, and the track or else the name. */
#include "import/atrace_marker.h"

#include <xxhash.h>

/* Takes "1234|" from the front. Markers are most of a trace, so this parses the digits itself. */
static bool take_pid(struct span *text, int32_t *pid)
{
    uint64_t number = 0;
    size_t size = 0;
    for (; size < text->size && number <= INT32_MAX && (uint8_t)(text->data[size] - '0') < 10;
         size++)
        number = number * 10 + (uint8_t)(text->data[size] - '0');
    bool is_pid =
        size > 0 && number <= INT32_MAX && (size == text->size || text->data[size] == '|');
    *pid = is_pid ? (int32_t)number : 0;
    *text = span_after(*text, size + 1);
    return is_pid;
}

static enum event_kind async_kind(char letter)
{
    if (letter == 'N')
        return EVENT_ASYNC_INSTANT;
    return letter == 'S' || letter == 'G' ? EVENT_ASYNC_BEGIN_ONCE : EVENT_ASYNC_END;
}

static void add_async(struct importer *importer, uint32_t source, struct event event, char letter,
                      struct span rest)
{
    enum event_kind kind = async_kind(letter);
    size_t name_end = kind == EVENT_ASYNC_INSTANT ? rest.size : span_find_last(rest, '|');
    if (name_end == SPAN_ABSENT || !importer_accepts_async(importer, kind))
        return;
    struct span cookie = span_after(rest, name_end + 1);
    struct span name = span_first(rest, name_end);
    bool has_track = letter != 'S' && letter != 'F';
    struct span track = has_track ? span_take_field(&name, '|') : name;
    uint64_t seed = XXH3_64bits_withSeed(cookie.data, cookie.size, (uint64_t)event.pid);
    event.value = XXH3_64bits_withSeed(track.data, track.size, seed);
    if (kind != EVENT_ASYNC_END) {
        event.name = slice_name(&importer->names, name);
        event.category = has_track ? slice_name(&importer->names, track) : 0;
    }
    importer_add(importer, kind, source, event);
}

void import_atrace_marker(struct importer *importer, uint32_t source, struct event event,
                          struct span text)
{
    while (text.size > 0 && (text.data[text.size - 1] == '\n' || text.data[text.size - 1] == '\0'))
        text.size--;
    if (text.size == 0 || (text.size > 1 && text.data[1] != '|') || text.data[0] == 'C')
        return;
    char letter = text.data[0];
    text = span_after(text, 2);
    bool has_pid = take_pid(&text, &event.pid);
    struct span name = text.size > 0 ? text : span_of("[empty slice name]");
    if (!importer->wants_slices) {
        if (letter == 'B' || letter == 'E')
            importer_attach_thread(importer, source, event);
    } else if (letter == 'E') {
        importer_add(importer, EVENT_END, source, event);
    } else if (has_pid && letter == 'B') {
        importer_begin_slice(importer, source, event, name);
    } else if (has_pid && letter == 'I') {
        event.name = slice_name(&importer->names, name);
        importer_add(importer, EVENT_COMPLETE, source, event);
    } else if (has_pid && letter != '\0' && strchr("SFGHN", letter)) {
        add_async(importer, source, event, letter, text);
    }
}
