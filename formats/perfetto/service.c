/* What the tracing service and the device say about a session. */
#include "formats/perfetto/trace.h"

enum { SERVICE_ALL_SOURCES = 1, SERVICE_STARTED = 2, SERVICE_READ = 4, SERVICE_DISABLED = 5 };
enum { UUID_LOW = 2 };
enum { SERVICE_SLOW_TO_FLUSH = 8, SLOW_SOURCE = 1, SLOW_SOURCE_NAME = 2 };
enum { STATS_BUFFER = 1, STATS_FAILED_FLUSHES = 14, STATS_FINAL_FLUSH = 15 };
enum { FLUSH_SUCCEEDED = 1, FLUSH_FAILED = 2 };
enum {
    BUFFER_WRITTEN_BYTES = 1,
    BUFFER_OVERWRITTEN_CHUNKS = 3,
    BUFFER_FAILED_PATCHES = 6,
    BUFFER_ABI_VIOLATIONS = 9,
    BUFFER_OVERWRITTEN_BYTES = 13,
    BUFFER_DISCARDED_CHUNKS = 18,
    BUFFER_WRITER_LOSSES = 19,
};
enum {
    FTRACE_STATS_PHASE = 1,
    FTRACE_STATS_CPU = 2,
    FTRACE_STATS_ATRACE_ERRORS = 5,
    FTRACE_STATS_FAILED_EVENTS = 7,
    FTRACE_STATS_KEEPS_EARLIER = 8,
    FTRACE_STATS_PARSE_ERRORS = 9,
    PHASE_END = 2
};
enum { CPU_OVERRUN = 3, CPU_COMMIT_OVERRUN = 4, CPU_DROPPED = 8 };
enum { SYSTEM_UNAME = 1, SYSTEM_FINGERPRINT = 2, SYSTEM_API_LEVEL = 5 };
enum { UNAME_SYSTEM = 1, UNAME_RELEASE = 3, UNAME_MACHINE = 4 };
enum { LOG_EVENT = 1, LOG_PID = 2, LOG_TID = 3, LOG_TIME = 5, LOG_TAG = 6, LOG_MESSAGE = 8 };

#define TEST_RUNNER_TAG "TestRunner"

bool service_starts_again(const struct service_record *service, const struct payload *payload)
{
    /* The clone of a session goes on under a new UUID with the same low half. */
    if (payload->kind == PAYLOAD_UUID)
        return service->has_uuid && service->uuid_low != first_number(payload->bytes, UUID_LOW);
    if (payload->kind != PAYLOAD_SERVICE_EVENT)
        return false;
    struct proto_message fields;
    message_read(&fields, payload->bytes);
    /* Android 11 says only that all sources have started. */
    return message_number(&fields, SERVICE_STARTED)
               ? service->has_started || service->has_stats
               : message_number(&fields, SERVICE_ALL_SOURCES) && service->has_all_sources &&
                     !service->has_started;
}

static void read_event(struct service_record *service, struct span bytes, uint64_t time)
{
    struct proto_message fields;
    message_read(&fields, bytes);
    if (message_number(&fields, SERVICE_STARTED)) {
        service->has_started = true;
        service->started = time;
    }
    if (message_number(&fields, SERVICE_DISABLED)) {
        service->has_disabled = true;
        service->disabled = time;
    }
    if (message_number(&fields, SERVICE_ALL_SOURCES)) {
        service->has_all_sources = true;
        service->all_sources_started = time;
    }
    if (service->has_disabled && message_number(&fields, SERVICE_READ)) {
        service->has_final_read = true;
        service->final_read = time;
    }
    struct cursor in = cursor_over(message_bytes(&fields, SERVICE_SLOW_TO_FLUSH));
    for (struct span source; next_bytes(&in, SLOW_SOURCE, &source);) {
        service->names_slow_sources = true;
        service->slow_content |= content_of_source(first_bytes(source, SLOW_SOURCE_NAME));
    }
}

static void read_stats(struct service_record *service, struct span bytes)
{
    struct cursor in = cursor_over(bytes);
    struct span buffer;
    struct proto_message fields;
    message_read(&fields, bytes);
    service->has_stats = true;
    service->failed_flushes = message_number(&fields, STATS_FAILED_FLUSHES);
    service->has_failed_final_flush = message_number(&fields, STATS_FINAL_FLUSH) == FLUSH_FAILED;
    service->has_good_final_flush = message_number(&fields, STATS_FINAL_FLUSH) == FLUSH_SUCCEEDED;
    for (size_t i = 0; i < MAX_BUFFERS && next_bytes(&in, STATS_BUFFER, &buffer); i++) {
        message_read(&fields, buffer);
        service->buffers[i] = (struct buffer_stats){
            message_number(&fields, BUFFER_WRITTEN_BYTES),
            message_number(&fields, BUFFER_OVERWRITTEN_BYTES),
            message_number(&fields, BUFFER_OVERWRITTEN_CHUNKS),
            message_number(&fields, BUFFER_DISCARDED_CHUNKS),
            message_number(&fields, BUFFER_FAILED_PATCHES),
            message_number(&fields, BUFFER_ABI_VIOLATIONS),
            message_number(&fields, BUFFER_WRITER_LOSSES),
        };
    }
}

static void read_ftrace_stats(struct service_record *service, struct span bytes)
{
    struct proto_message fields;
    message_read(&fields, bytes);
    service->keeps_earlier_ftrace |= message_number(&fields, FTRACE_STATS_KEEPS_EARLIER) != 0;
    service->has_ftrace_parse_errors |= message_has(&fields, FTRACE_STATS_PARSE_ERRORS);
    service->has_ftrace_setup_errors |= message_has(&fields, FTRACE_STATS_FAILED_EVENTS) ||
                                        message_bytes(&fields, FTRACE_STATS_ATRACE_ERRORS).size > 0;
    uint64_t *sum =
        &service->ftrace_overruns[message_number(&fields, FTRACE_STATS_PHASE) == PHASE_END];
    struct cursor in = cursor_over(bytes);
    *sum = 0;
    for (struct span cpu; next_bytes(&in, FTRACE_STATS_CPU, &cpu);) {
        message_read(&fields, cpu);
        *sum += message_number(&fields, CPU_OVERRUN) + message_number(&fields, CPU_COMMIT_OVERRUN) +
                message_number(&fields, CPU_DROPPED);
    }
}

/* From a release such as "5.10.43-android12". */
static uint32_t parse_kernel_version(struct span release)
{
    uint64_t major = 0, minor = 0;
    bool ok = span_to_decimal(span_take_field(&release, '.'), &major);
    release = span_take_field(&release, '.');
    ok = ok && span_to_decimal(span_take_field(&release, '-'), &minor);
    return ok ? KERNEL_VERSION((uint32_t)(uint16_t)major, (uint32_t)(uint16_t)minor) : 0;
}

/* From a fingerprint such as "brand/product/device:11/…". Later releases state their level. */
static uint32_t parse_api_level(struct span fingerprint)
{
    enum { FIRST_RELEASE = 9, LAST_RELEASE = 12, FIRST_API_LEVEL = 28 };
    uint64_t release;
    span_take_field(&fingerprint, ':');
    return span_to_decimal(span_take_field(&fingerprint, '/'), &release) &&
                   release >= FIRST_RELEASE && release <= LAST_RELEASE
               ? (uint32_t)(release - FIRST_RELEASE) + FIRST_API_LEVEL
               : 0;
}

static void read_system_info(struct perfetto_trace *trace, struct span bytes)
{
    struct span uname = first_bytes(bytes, SYSTEM_UNAME);
    struct span machine = first_bytes(uname, UNAME_MACHINE);
    struct span fingerprint = first_bytes(bytes, SYSTEM_FINGERPRINT);
    if (trace->session.service.has_system_info)
        return;
    trace->session.service.has_system_info = true;
    uint32_t api_level = (uint32_t)first_number(bytes, SYSTEM_API_LEVEL);
    trace->session.service.api_level = api_level ? api_level : parse_api_level(fingerprint);
    trace->session.ftrace.kernel_version = parse_kernel_version(first_bytes(uname, UNAME_RELEASE));
    /* In place of a long brand/product/device, some versions store a complaint of bionic's. */
    if (span_find(fingerprint, "/") != SPAN_ABSENT)
        profile_add_fact(trace->profile, "Device", "%.*s", SPAN_ARGS(fingerprint));
    else if (uname.size > 0)
        profile_add_fact(trace->profile, "Device", "%.*s %.*s%s%.*s",
                         SPAN_ARGS(first_bytes(uname, UNAME_SYSTEM)),
                         SPAN_ARGS(first_bytes(uname, UNAME_RELEASE)),
                         machine.size > 0 ? " on " : "", SPAN_ARGS(machine));
}

/* The times stay on the trace clock until the session ends. */
static void read_log(struct perfetto_trace *trace, struct span bytes)
{
    struct cursor in = cursor_over(bytes);
    for (struct span event; next_bytes(&in, LOG_EVENT, &event);) {
        struct proto_message fields;
        message_read(&fields, event);
        struct log_line line = {.time = message_number(&fields, LOG_TIME),
                                .pid = message_id(&fields, LOG_PID),
                                .tid = message_id(&fields, LOG_TID),
                                .recording = (uint32_t)trace->profile->recordings.count - 1,
                                .tag = TEST_RUNNER_TAG};
        if (!span_is(message_bytes(&fields, LOG_TAG), TEST_RUNNER_TAG))
            continue;
        if (!clocks_convert(&trace->session.clocks, 0, REALTIME_CLOCK, &line.time)) {
            trace->session.losses[LOSS_CLOCK_UNKNOWN].count++;
            line.time = trace->session.time;
        }
        line.message = profile_string(trace->profile, message_bytes(&fields, LOG_MESSAGE));
        profile_add_log_line(trace->profile, line);
    }
}

void read_service_payload(struct perfetto_trace *trace, const struct payload *payload)
{
    struct trace_session *session = &trace->session;
    switch (payload->kind) {
    case PAYLOAD_SERVICE_EVENT:
        read_event(&session->service, payload->bytes, session->time);
        break;
    case PAYLOAD_TRACE_STATS:
        read_stats(&session->service, payload->bytes);
        break;
    case PAYLOAD_FTRACE_STATS:
        read_ftrace_stats(&session->service, payload->bytes);
        break;
    case PAYLOAD_CONFIG:
        trace_config_read(&session->config, payload->bytes);
        profile_check(trace->profile, !session->config.bytes.failed);
        break;
    case PAYLOAD_SYSTEM_INFO:
        read_system_info(trace, payload->bytes);
        break;
    case PAYLOAD_SYNC_MARKER:
        session->service.has_marker = true;
        break;
    case PAYLOAD_UUID:
        session->service.has_uuid = true;
        session->service.uuid_low = first_number(payload->bytes, UUID_LOW);
        break;
    case PAYLOAD_ATTRIBUTES:
        text_append(&session->attributes, payload->bytes);
        profile_check(trace->profile, !session->attributes.failed);
        break;
    case PAYLOAD_LOG:
        if (trace->reading->options->needs & NEED_INTERVALS(INTERVAL_TEST))
            read_log(trace, payload->bytes);
        break;
    default:
        break;
    }
}
