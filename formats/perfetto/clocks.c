/* Converts times through a graph whose nodes are clocks and whose links come from clock snapshots.
 * A conversion is cached with the range of readings for which it holds, so that most timestamps
 * need no search. */
#include "formats/perfetto/clocks.h"

#include "base/binary_search.h"
#include "base/proto_message.h"

enum { SNAPSHOT_CLOCK = 1, SNAPSHOT_TRACE_CLOCK = 2 };
enum { READING_ID = 1, READING_VALUE = 2, READING_IS_INCREMENTAL = 3, READING_UNIT_NS = 4 };
/* The limit on clocks in a snapshot, on links from a clock, and on clocks that a search visits. */
enum { MAX_CLOCKS = 32 };

/* What two clocks read at one instant. */
struct instant {
    uint64_t from, to;
};

struct link {
    uint32_t target;
    ARRAY(struct instant) instants;
};

struct device_clock {
    uint64_t unit_ns, total;
    bool is_incremental, is_private;
    ARRAY(struct link) links;
    /* Its latest conversion to the trace clock, which lasts until there is another snapshot. */
    struct conversion recent;
    uint64_t snapshot_count;
};

struct clock_reading {
    uint32_t number;
    uint64_t ns;
};

static uint64_t key_of(const struct clocks *clocks, uint32_t sequence, uint32_t clock)
{
    if (clock == TRACE_CLOCK)
        return clocks->trace_clock ? clocks->trace_clock : BOOTTIME_CLOCK;
    return map_pair(clock_is_private(clock) ? sequence : 0, clock);
}

/* Clocks are numbered from 1, and 0 is one that no snapshot has. */
static uint32_t find_clock(const struct clocks *clocks, uint32_t sequence, uint32_t clock)
{
    return map_get(&clocks->numbers, key_of(clocks, sequence, clock));
}

static struct device_clock *clock_at(const struct clocks *clocks, uint32_t number)
{
    return &clocks->all.items[number - 1];
}

static uint32_t add_clock(struct clocks *clocks, uint32_t sequence, uint32_t clock)
{
    uint32_t number = find_clock(clocks, sequence, clock);
    struct device_clock fresh = {.unit_ns = 1, .is_private = clock_is_private(clock)};
    if (number == 0 && ARRAY_PUSH(&clocks->all, fresh) &&
        map_put(&clocks->numbers, key_of(clocks, sequence, clock), (uint32_t)clocks->all.count))
        return (uint32_t)clocks->all.count;
    return number;
}

static bool add_instant(struct clocks *clocks, struct clock_reading from, struct clock_reading to)
{
    struct device_clock *clock = clock_at(clocks, from.number);
    size_t at = 0;
    while (at < clock->links.count && clock->links.items[at].target != to.number)
        at++;
    if (at == MAX_CLOCKS)
        return true;
    if (!ARRAY_EXTEND(&clock->links, at + 1))
        return false;
    struct link *link = &clock->links.items[at];
    link->target = to.number;
    /* After a clock is set back, its readings are taken to be the newer ones. */
    while (link->instants.count > 0 && ARRAY_LAST(&link->instants).from >= from.ns)
        link->instants.count--;
    return ARRAY_PUSH(&link->instants, (struct instant){from.ns, to.ns});
}

/* Links the clocks of a snapshot. If the trace clock is among them, only links to it are needed. No
 * link leads to a private clock from a shared one. */
static bool link_all(struct clocks *clocks, const struct clock_reading *readings, size_t count)
{
    uint32_t trace = find_clock(clocks, 0, TRACE_CLOCK);
    bool has_trace = false;
    bool ok = true;
    for (size_t i = 0; i < count; i++)
        has_trace |= readings[i].number == trace;
    for (size_t pair = 0; pair < count * count; pair++) {
        struct clock_reading from = readings[pair / count];
        struct clock_reading to = readings[pair % count];
        if (from.number != to.number &&
            (!has_trace || from.number == trace || to.number == trace) &&
            (clock_at(clocks, from.number)->is_private || !clock_at(clocks, to.number)->is_private))
            ok &= add_instant(clocks, from, to);
    }
    clocks->recent = (struct conversion){0};
    clocks->snapshot_count++;
    return ok;
}

bool clocks_add_snapshot(struct clocks *clocks, uint32_t sequence, struct span snapshot)
{
    struct clock_reading readings[MAX_CLOCKS];
    size_t count = 0;
    struct proto_message fields;
    message_read(&fields, snapshot);
    if (clocks->trace_clock == 0)
        clocks->trace_clock = (uint32_t)message_number(&fields, SNAPSHOT_TRACE_CLOCK);
    struct cursor in = cursor_over(snapshot);
    for (struct span bytes; count < MAX_CLOCKS && next_bytes(&in, SNAPSHOT_CLOCK, &bytes);) {
        message_read(&fields, bytes);
        uint32_t number =
            add_clock(clocks, sequence, (uint32_t)message_number(&fields, READING_ID));
        if (number == 0)
            return false;
        struct device_clock *clock = clock_at(clocks, number);
        clock->unit_ns = MAX_OF(message_number(&fields, READING_UNIT_NS), 1);
        clock->is_incremental =
            clock->is_private && message_number(&fields, READING_IS_INCREMENTAL);
        clock->total = message_number(&fields, READING_VALUE) * clock->unit_ns;
        readings[count++] = (struct clock_reading){number, clock->total};
    }
    return link_all(clocks, readings, count);
}

bool clocks_add_pair(struct clocks *clocks, uint32_t clock, uint64_t reading, uint64_t boottime)
{
    struct clock_reading pair[] = {{add_clock(clocks, 0, clock), reading}, {0, boottime}};
    pair[1].number = add_clock(clocks, 0, BOOTTIME_CLOCK);
    return pair[0].number && pair[1].number && link_all(clocks, pair, COUNT_OF(pair));
}

uint64_t snapshot_boottime(struct span snapshot)
{
    struct cursor in = cursor_over(snapshot);
    struct proto_message fields;
    for (struct span bytes; next_bytes(&in, SNAPSHOT_CLOCK, &bytes);)
        if (message_read(&fields, bytes) && message_number(&fields, READING_ID) == BOOTTIME_CLOCK)
            return message_number(&fields, READING_VALUE);
    return 0;
}

/* How a reading gets to another clock, and which readings around it go the same way. */
struct route {
    uint32_t number;
    struct conversion conversion;
};

/* Extends a route across a link, by the last snapshot that is not after the reading, or else by the
 * first. */
static struct route cross(struct conversion so_far, const struct link *link, uint64_t start_ns)
{
    const struct instant *instants = link->instants.items;
    uint64_t ns = start_ns + so_far.offset;
    size_t next = COUNT_AT_OR_BEFORE(&link->instants, from, ns);
    size_t used = next > 0 ? next - 1 : 0;
    if (used > 0)
        so_far.low = start_ns - MIN_OF(start_ns - so_far.low, ns - instants[used].from);
    if (used + 1 < link->instants.count)
        so_far.high = start_ns + MIN_OF(so_far.high - start_ns, instants[used + 1].from - ns);
    so_far.offset += instants[used].to - instants[used].from;
    return (struct route){link->target, so_far};
}

/* Searches the links breadth first for a route from the clock of `start` to `goal`. */
static bool find_conversion(const struct clocks *clocks, struct clock_reading start, uint32_t goal,
                            struct conversion *found)
{
    struct route queue[MAX_CLOCKS];
    size_t count = 0;
    if (start.number != 0)
        queue[count++] = (struct route){start.number, {.high = UINT64_MAX}};
    for (size_t at = 0; at < count; at++) {
        const struct device_clock *clock = clock_at(clocks, queue[at].number);
        for (size_t i = 0; i < clock->links.count; i++) {
            struct route next = cross(queue[at].conversion, &clock->links.items[i], start.ns);
            if (next.number == goal) {
                *found = next.conversion;
                return true;
            }
            size_t seen = 0;
            while (seen < count && queue[seen].number != next.number)
                seen++;
            if (seen == count && count < MAX_CLOCKS)
                queue[count++] = next;
        }
    }
    return false;
}

static bool link_to_trace_clock(struct clocks *clocks, struct clock_reading reading,
                                struct conversion *conversion)
{
    if (reading.number == 0)
        return false;
    struct device_clock *clock = clock_at(clocks, reading.number);
    if (clock->snapshot_count != clocks->snapshot_count ||
        !conversion_holds(&clock->recent, reading.ns)) {
        if (!find_conversion(clocks, reading, find_clock(clocks, 0, TRACE_CLOCK), &clock->recent))
            return false;
        clock->snapshot_count = clocks->snapshot_count;
    }
    *conversion = clock->recent;
    return true;
}

bool clocks_convert_anew(struct clocks *clocks, uint32_t sequence, uint32_t stated, uint64_t *time)
{
    /* A time with no clock is on BOOTTIME, unless the system has no such clock. */
    bool is_boottime = stated == 0 && find_clock(clocks, 0, BOOTTIME_CLOCK) != 0;
    uint32_t clock = is_boottime ? BOOTTIME_CLOCK : stated;
    struct clock_reading reading = {find_clock(clocks, sequence, clock), *time};
    bool is_plain = !clock_is_private(clock);
    if (reading.number != 0 && clock != TRACE_CLOCK) {
        struct device_clock *known = clock_at(clocks, reading.number);
        reading.ns *= known->unit_ns;
        if (known->is_incremental)
            reading.ns = known->total += reading.ns;
        is_plain &= known->unit_ns == 1;
    }
    struct conversion conversion = {.high = UINT64_MAX};
    bool is_linked = key_of(clocks, sequence, clock) == key_of(clocks, 0, TRACE_CLOCK) ||
                     link_to_trace_clock(clocks, reading, &conversion);
    if (is_linked && is_plain) {
        clocks->recent_clock = stated;
        clocks->recent = conversion;
    }
    *time = bounded_time(reading.ns + conversion.offset);
    return is_linked;
}

bool clocks_convert_back(const struct clocks *clocks, uint32_t clock, uint64_t *time)
{
    struct clock_reading reading = {find_clock(clocks, 0, TRACE_CLOCK), *time};
    struct conversion conversion = {0};
    bool is_linked = key_of(clocks, 0, clock) == key_of(clocks, 0, TRACE_CLOCK) ||
                     find_conversion(clocks, reading, find_clock(clocks, 0, clock), &conversion);
    *time += conversion.offset;
    return is_linked;
}

void clocks_free(struct clocks *clocks)
{
    for (size_t i = 0; i < clocks->all.count; i++) {
        struct device_clock *clock = &clocks->all.items[i];
        for (size_t link = 0; link < clock->links.count; link++)
            ARRAY_FREE(&clock->links.items[link].instants);
        ARRAY_FREE(&clock->links);
    }
    ARRAY_FREE(&clocks->all);
    map_free(&clocks->numbers);
}
