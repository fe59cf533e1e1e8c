/* Pairs the starts and ends in the frame timeline, and gives each frame to the importer as an
 * interval. Only open frames are held, and their slots are reused. */
#include "formats/perfetto/frame_timeline.h"

#include "base/proto_message.h"

enum { EXPECTED_DISPLAY = 1, ACTUAL_DISPLAY, EXPECTED_SURFACE, ACTUAL_SURFACE, FRAME_END };
enum { FRAME_COOKIE = 1, FRAME_TOKEN = 2 };
enum { DISPLAY_PID = 3, DISPLAY_PRESENT_TYPE = 4, DISPLAY_JANK_TYPES = 7 };
enum { SURFACE_PID = 4, SURFACE_LAYER = 5, SURFACE_PRESENT_TYPE = 6, SURFACE_JANK_TYPES = 9 };

static string_id present_type_name(struct profile *profile, uint64_t type)
{
    static const char *const names[] = {"Unspecified Present", "On-time Present",
                                        "Late Present",        "Early Present",
                                        PRESENT_TYPE_DROPPED,  "Unknown Present"};
    return profile_string_id(profile, span_of(names[type < COUNT_OF(names) ? type : 0]));
}

static struct interval parse_start(struct profile *profile, uint32_t event,
                                   const struct proto_message *fields)
{
    bool is_surface = event >= EXPECTED_SURFACE;
    struct interval frame = {
        .kind = INTERVAL_EXPECTED_FRAME,
        .thread = (uint32_t)message_id(fields, is_surface ? SURFACE_PID : DISPLAY_PID),
        .number = (int64_t)message_number(fields, FRAME_TOKEN)};
    if (is_surface) {
        struct span layer = message_bytes(fields, SURFACE_LAYER);
        frame.name = profile_string_id(profile, layer.size > 0 ? layer : span_of("(no name)"));
    }
    if (event == ACTUAL_DISPLAY || event == ACTUAL_SURFACE) {
        frame.kind = INTERVAL_ACTUAL_FRAME;
        frame.jank_types =
            (uint32_t)message_number(fields, is_surface ? SURFACE_JANK_TYPES : DISPLAY_JANK_TYPES);
        frame.detail =
            present_type_name(profile, message_number(fields, is_surface ? SURFACE_PRESENT_TYPE
                                                                         : DISPLAY_PRESENT_TYPE));
    }
    return frame;
}

static bool start_frame(struct frame_timeline *timeline, uint64_t cookie, struct interval frame)
{
    if (frame.kind == INTERVAL_EXPECTED_FRAME && frame.name != 0) {
        uint64_t key = map_pair(frame.thread, (uint32_t)frame.number);
        if (map_get(&timeline->expected_tokens, key))
            return true;
        if (!map_put(&timeline->expected_tokens, key, 1))
            return false;
    }
    uint32_t place = timeline->free_places.count > 0
                         ? timeline->free_places.items[--timeline->free_places.count]
                         : (uint32_t)timeline->open.count;
    if (!ARRAY_EXTEND(&timeline->open, (size_t)place + 1))
        return false;
    timeline->open.items[place] = frame;
    return map_put(&timeline->by_cookie, cookie, place + 1);
}

static bool end_frame(struct frame_timeline *timeline, struct importer *importer, uint64_t cookie,
                      uint64_t time)
{
    uint32_t place = map_get(&timeline->by_cookie, cookie);
    if (place-- == 0)
        return true;
    struct interval frame = timeline->open.items[place];
    frame.end = time;
    map_remove(&timeline->by_cookie, cookie);
    if (frame.start <= frame.end && (int32_t)frame.thread > 0)
        importer_add_frame(importer, (int32_t)frame.thread, frame);
    return ARRAY_PUSH(&timeline->free_places, place);
}

void frame_timeline_read(struct frame_timeline *timeline, struct importer *importer, uint64_t time,
                         struct span bytes)
{
    struct profile *profile = importer->profile;
    struct proto_message events, fields;
    if (time > 0)
        timed_count_add(&timeline->times, time, 1);
    if (!(importer->options->needs &
          (NEED_INTERVALS(INTERVAL_EXPECTED_FRAME) | NEED_INTERVALS(INTERVAL_ACTUAL_FRAME))))
        return;
    message_read(&events, bytes);
    for (uint32_t event = EXPECTED_DISPLAY; event <= FRAME_END; event++) {
        if (!message_has(&events, event))
            continue;
        message_read(&fields, message_bytes(&events, event));
        uint64_t cookie = message_number(&fields, FRAME_COOKIE);
        if (event == FRAME_END) {
            profile_check(profile, end_frame(timeline, importer, cookie, time));
        } else {
            struct interval frame = parse_start(profile, event, &fields);
            frame.start = time;
            profile_check(profile, start_frame(timeline, cookie, frame));
        }
    }
}

void frame_timeline_free(struct frame_timeline *timeline)
{
    ARRAY_FREE(&timeline->open);
    ARRAY_FREE(&timeline->free_places);
    map_free(&timeline->by_cookie);
    map_free(&timeline->expected_tokens);
}
