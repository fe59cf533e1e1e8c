/* Works out when a session began and ended, and which times are impossible in it. */
#include "formats/perfetto/trace.h"

#include "base/time_units.h"

/* How long after its end, and before its start, a session can have events. A program that traces
 * its own start has them from before it reached the service. */
#define LATE_NS NS_PER_SECOND
#define EARLY_NS (NS_PER_SECOND * 120)

/* The service reports its steps in order, so a time that breaks the order is damaged. */
static bool mend_service_times(struct service_record *service)
{
    uint64_t next = service->has_all_sources ? service->all_sources_started : service->disabled;
    bool starts_late = service->has_started &&
                       (service->has_all_sources || service->has_disabled) &&
                       service->started > next;
    bool ends_late = service->has_final_read && service->disabled > service->final_read + LATE_NS;
    if (starts_late)
        service->started = next;
    if (ends_late)
        service->disabled = MAX_OF(service->final_read, service->started);
    return starts_late || ends_late;
}

/* Nothing is recorded after the service has stopped the session, nor long before it starts it. */
static void find_possible_times(struct trace_session *session)
{
    struct service_record *service = &session->service;
    session->importer.latest = NEVER;
    if (session->clocks.all.count == 0 || session->losses[LOSS_CLOCK_UNKNOWN].count > 0)
        return;
    session->losses[LOSS_TIME_IMPOSSIBLE].count += mend_service_times(service);
    if (service->has_started)
        session->importer.earliest = service->started - MIN_OF(service->started, EARLY_NS);
    if (service->has_disabled && service->disabled > service->started)
        session->importer.latest = MAX_OF(service->disabled, service->final_read) + LATE_NS;
}

static void add_bounds(struct trace_session *session, struct timed_count *bounds,
                       struct timed_count part)
{
    if (!part.has_time)
        return;
    bool is_early = part.first < session->importer.earliest;
    bool is_late = part.last > session->importer.latest;
    session->losses[LOSS_TIME_IMPOSSIBLE].count += (uint64_t)is_early + is_late;
    if (!is_early && part.first <= session->importer.latest)
        timed_count_add(bounds, part.first, 0);
    if (!is_late && part.last >= session->importer.earliest)
        timed_count_add(bounds, part.last, 0);
}

/* The timeline holds predictions too, so a time far outside the session is no sign of damage. */
static void add_frame_bounds(const struct trace_session *session, struct timed_count *bounds)
{
    const struct timed_count *times = &session->frame_timeline.times;
    const uint64_t edges[] = {times->first, times->last};
    for (size_t i = 0; times->has_time && i < COUNT_OF(edges); i++)
        if (edges[i] >= session->importer.earliest && edges[i] <= session->importer.latest)
            timed_count_add(bounds, edges[i], 0);
}

struct timed_count find_bounds(struct trace_session *session)
{
    const struct service_record *service = &session->service;
    struct timed_count bounds = {0};
    struct timed_count ftrace = session->ftrace.times;
    find_possible_times(session);
    if (service->keeps_earlier_ftrace && ftrace.has_time)
        timed_count_add(&bounds, ftrace.first, 0);
    ftrace.first = MAX_OF(ftrace.first, service->started);
    add_bounds(session, &bounds, ftrace);
    add_bounds(session, &bounds, session->track_times);
    add_frame_bounds(session, &bounds);
    for (size_t i = 0; i < session->samples.threads.count; i++)
        add_bounds(session, &bounds, session->samples.threads.items[i].times);
    add_bounds(session, &bounds, session->losses[LOSS_KERNEL_RING]);
    add_bounds(session, &bounds, session->losses[LOSS_NO_STACK]);
    if (service->has_started)
        timed_count_add(&bounds, service->started, 0);
    if (service->has_disabled)
        timed_count_add(&bounds, service->disabled, 0);
    return bounds;
}
