/* Translates Chrome's events, by their phase, into slices and the names of threads and processes. A
 * pid or tid that is not a small positive number gets a stand-in number until the import is
 * over. */
#include "formats/chrome/events.h"

#include <xxhash.h>

/* Linux has no larger pid, so stand-in numbers cannot collide with those in the kernel's text. */
enum { MAX_PLAIN_ID = 1 << 30 };

/* Removes digits from the front, and appends them to `number`. Gives how many did not fit. */
static int64_t take_digits(struct span *text, uint64_t *number)
{
    int64_t dropped = 0;
    for (; text->size > 0 && (uint8_t)(*text->data - '0') < 10; *text = span_after(*text, 1)) {
        if (*number < UINT64_MAX / 10 - 1)
            *number = *number * 10 + (uint8_t)(*text->data - '0');
        else
            dropped++;
    }
    return dropped;
}

/* Reads microseconds such as -12.5 or 1.7E15. A double would lose the nanoseconds of a date. */
static bool parse_ns(struct span text, int64_t *ns)
{
    enum { MAX_EXPONENT = 400 };
    uint64_t digits = 0, exponent = 0;
    bool is_negative = span_take_prefix(&text, "-");
    size_t size = text.size;
    int64_t power = 3 + take_digits(&text, &digits);
    if (text.size == size)
        return false;
    if (span_take_prefix(&text, ".")) {
        size = text.size;
        power += take_digits(&text, &digits);
        power -= (int64_t)(size - text.size);
    }
    if (span_take_prefix(&text, "e") || span_take_prefix(&text, "E")) {
        bool is_small = !span_take_prefix(&text, "+") && span_take_prefix(&text, "-");
        take_digits(&text, &exponent);
        power += (is_small ? -1 : 1) * (int64_t)MIN_OF(exponent, MAX_EXPONENT);
    }
    for (; power > 0 && digits > 0 && digits <= LATEST_TIME / 10; power--)
        digits *= 10;
    for (; power < 0 && digits > 0; power++)
        digits = (digits + (power == -1 ? 5 : 0)) / 10;
    bool fits = (power == 0 || digits == 0) && digits < LATEST_TIME;
    *ns = fits ? (is_negative ? -1 : 1) * (int64_t)digits : 0;
    return fits && text.size == 0;
}

/* `absent` if the member is missing or negative. */
static uint64_t member_ns(const struct json_event *event, enum member member, uint64_t absent)
{
    int64_t ns;
    return parse_ns(json_member(event, member), &ns) && ns >= 0 ? (uint64_t)ns : absent;
}

/* `pid` is 0 to find a pid, and else the process whose tid is to be found. */
static NOINLINE int32_t stand_in_for(struct chrome_events *events, struct span id, int32_t pid)
{
    struct importer *importer = events->importer;
    text_clear(&events->scratch);
    text_append(&events->scratch, (struct span){(const char *)&pid, sizeof pid});
    text_append(&events->scratch, id);
    uint32_t key = interner_add(&events->stand_in_keys, text_span(&events->scratch));
    int32_t stand_in = INT32_MAX - (int32_t)(key % MAX_PLAIN_ID);
    if (key != 0 && key <= events->shown_ids.count)
        return stand_in;
    uint64_t number = 0;
    bool is_number = span_to_decimal(id, &number) && number <= INT64_MAX;
    int64_t shown = is_number ? (int64_t)number : NO_TASK_ID;
    profile_check(importer->profile,
                  key != 0 && !events->scratch.failed && ARRAY_PUSH(&events->shown_ids, shown));
    if (!is_number && id.size > 0)
        importer_add(importer, pid ? EVENT_THREAD : EVENT_PROCESS_HINT, FROM_PROGRAM,
                     (struct event){.tid = stand_in,
                                    .pid = pid ? pid : stand_in,
                                    .name = profile_string_id(importer->profile, id),
                                    .value = RANK_GUESS});
    return stand_in;
}

static inline int32_t find_id(struct chrome_events *events, struct span id, int32_t pid)
{
    uint64_t number;
    if (span_to_decimal(id, &number) && number > 0 && number < MAX_PLAIN_ID)
        return (int32_t)number;
    return stand_in_for(events, id, pid);
}

static void take_metadata(struct chrome_events *events, const struct json_event *json,
                          const struct chrome_event *event)
{
    struct span what = json_member(json, MEMBER_NAME);
    bool is_thread = span_is(what, "thread_name");
    struct span name = json_member(json, MEMBER_ARGS_NAME);
    if ((is_thread || span_is(what, "process_name")) && name.size > 0)
        importer_add(events->importer, is_thread ? EVENT_THREAD : EVENT_PROCESS, FROM_PROGRAM,
                     (struct event){.tid = event->tid,
                                    .pid = event->pid,
                                    .name = profile_string_id(events->importer->profile, name),
                                    .value = is_thread ? RANK_PROGRAM : 0});
}

/* The category and the id pair a begin with its end, and in the older phases the name too. */
static uint64_t async_key(const struct json_event *json, int32_t pid, bool has_name)
{
    struct span local = json_member(json, MEMBER_LOCAL_ID);
    const struct span parts[] = {json_member(json, MEMBER_CATEGORY),
                                 local.size > 0 ? local : json_member(json, MEMBER_ID),
                                 json_member(json, has_name ? MEMBER_NAME : MEMBER_OTHER)};
    uint64_t key = local.size > 0 || parts[1].size == 0 ? (uint64_t)pid : 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = XXH3_64bits_withSeed(parts[i].data, parts[i].size, key);
    return key;
}

/* For the view of lines, what clang worked on is the place of the slice. */
static string_id add_place(struct chrome_events *events, const struct json_event *json,
                           enum event_kind kind, string_id name)
{
    struct span detail = json_member(json, MEMBER_ARGS_DETAIL);
    if (kind == EVENT_ASYNC_END && events->has_async_places)
        return 0;
    if (detail.size == 0 || (kind != EVENT_COMPLETE && kind != EVENT_ASYNC_BEGIN))
        return name;
    events->has_async_places |= kind == EVENT_ASYNC_BEGIN;
    return slice_name_at_place(&events->importer->names, name, detail);
}

/* Gradle's profiler adds " (17)", the number that the operation happened to get in this build. */
static struct span without_operation_id(struct span name)
{
    size_t end = name.size - span_ends_with(name, ")");
    size_t start = end;
    while (start > 0 && (uint8_t)(name.data[start - 1] - '0') < 10)
        start--;
    bool has_id = start < end && end < name.size && start > strlen(" (") &&
                  span_ends_with(span_first(name, start), " (");
    return has_id ? span_first(name, start - strlen(" (")) : name;
}

static void add_slice(struct chrome_events *events, const struct json_event *json,
                      enum event_kind kind, struct chrome_event event)
{
    struct importer *importer = events->importer;
    struct span name = json_member(json, MEMBER_NAME);
    if (name.size == 0 && kind != EVENT_END && kind != EVENT_ASYNC_END)
        name = span_of("[empty slice name]");
    if (!importer->names.is_raw && span_is(json_member(json, MEMBER_CATEGORY), "BUILD_OPERATION"))
        name = without_operation_id(name);
    event.name = slice_name(&importer->names, name);
    if (importer->options->needs & NEED_LINES)
        event.name = add_place(events, json, kind, event.name);
    event.category = profile_string_id(importer->profile, json_member(json, MEMBER_CATEGORY));
    if (kind == EVENT_BEGIN)
        event.value = (uint64_t)slice_name_number(name);
    nesting_add(&events->nesting, kind, event);
}

static void add_async(struct chrome_events *events, const struct json_event *json, char phase,
                      struct chrome_event event)
{
    enum event_kind kind = phase == 'b' || phase == 'S'   ? EVENT_ASYNC_BEGIN
                           : phase == 'e' || phase == 'F' ? EVENT_ASYNC_END
                                                          : EVENT_ASYNC_INSTANT;
    event.value = async_key(json, event.pid, phase == 'S' || phase == 'F');
    add_slice(events, json, kind, event);
}

/* clang ends its file with the sum for each name, as a slice on a thread of its own. */
static bool is_total_row(const struct json_event *json)
{
    return json_member(json, MEMBER_ARGS_AVERAGE).size > 0 &&
           span_starts_with(json_member(json, MEMBER_NAME), "Total ");
}

static bool take_slice(struct chrome_events *events, const struct json_event *json, char phase,
                       struct chrome_event event)
{
    struct span scope = json_member(json, MEMBER_SCOPE);
    if (phase == 'X' && is_total_row(json)) {
        events->total_row_count++;
    } else if (phase == 'X' && json_member(json, MEMBER_LENGTH).size == 0) {
        events->lengthless_count++;
    } else if (phase == 'X') {
        event.value = member_ns(json, MEMBER_LENGTH, NEVER);
        event.cpu_ns = member_ns(json, MEMBER_CPU_LENGTH, NO_CPU_TIME);
        if (event.value > LIMIT_WEIGHT)
            return false;
        event.cpu_ns = event.cpu_ns > LIMIT_WEIGHT ? NO_CPU_TIME : event.cpu_ns;
        add_slice(events, json, EVENT_COMPLETE, event);
    } else if (phase == 'B' || phase == 'E') {
        event.cpu_ns = member_ns(json, MEMBER_CPU_TIME, NO_CPU_TIME);
        add_slice(events, json, phase == 'B' ? EVENT_BEGIN : EVENT_END, event);
    } else if (strchr("benSF", phase) || span_is(scope, "g") || span_is(scope, "p")) {
        add_async(events, json, phase, event);
    } else {
        add_slice(events, json, EVENT_COMPLETE, event);
    }
    return true;
}

bool chrome_events_take(struct chrome_events *events, const struct json_event *json)
{
    struct span phase = json_member(json, MEMBER_PHASE);
    struct span tid = json_member(json, MEMBER_TID);
    if (phase.size != 1 || *phase.data == '\0')
        return false;
    events->count++;
    if (!strchr("XBEiIRbenSFM", *phase.data))
        return true;
    struct chrome_event event = {.pid = find_id(events, json_member(json, MEMBER_PID), 0),
                                 .cpu_ns = NO_CPU_TIME};
    event.tid = tid.size > 0 ? find_id(events, tid, event.pid) : event.pid;
    if (*phase.data == 'M') {
        take_metadata(events, json, &event);
        return true;
    }
    int64_t time;
    if (!parse_ns(json_member(json, MEMBER_TIME), &time))
        return false;
    event.time = TIME_BIAS + (uint64_t)time;
    return take_slice(events, json, *phase.data, event);
}

static void restore_id(const struct chrome_events *events, int64_t *id)
{
    int64_t key = INT32_MAX - *id;
    if (key > 0 && (uint64_t)key <= events->shown_ids.count)
        *id = events->shown_ids.items[key - 1];
}

void chrome_events_restore_ids(const struct chrome_events *events)
{
    const struct profile *profile = events->importer->profile;
    for (thread_id thread = 1; thread < profile->threads.count; thread++) {
        restore_id(events, &thread_at(profile, thread)->pid);
        restore_id(events, &thread_at(profile, thread)->tid);
    }
}

void chrome_events_free(struct chrome_events *events)
{
    interner_free(&events->stand_in_keys);
    ARRAY_FREE(&events->shown_ids);
    text_free(&events->scratch);
}
