/* Method traces of Dalvik and ART: reads the header, and tells the layouts apart. */
#include <inttypes.h>

#include "base/cursor.h"
#include "base/lines.h"
#include "formats/dmtrace/method_log.h"
#include "formats/registry.h"

#define KEY_MAGIC "*version"
#define DATA_MAGIC "SLOW"

enum {
    STREAMING_FLAG = 0xF0,
    VERSION_SIZED_RECORDS = 3,
    VERSION_PACKETS = 4,
    VERSION_DUAL_PACKETS = 5,
    VERSION_END = 6, /* where the version ends in the header */
    RECORD_HEADER_BYTES = 16,
    PACKET_HEADER_BYTES = 32,
    FIELD_BYTES = 4, /* the method, and each time */
};

static enum probe probe(struct span head)
{
    struct span text = lines_skip_preface(head);
    bool has_key = span_starts_with(text, KEY_MAGIC "\n") || span_starts_with(text, KEY_MAGIC "\r");
    bool has_data =
        span_starts_with(head, DATA_MAGIC) && head.size >= VERSION_END && head.data[5] == '\0';
    return has_key || has_data ? PROBE_SURE : PROBE_NO;
}

static bool refuse_cut_header(struct error *error)
{
    return error_set(error, ERROR_INPUT, "the method trace is cut off within its header");
}

static void assume_clock(struct method_log *log, enum method_clock clock)
{
    if (log->clock_count > 1 || log->options.clock != LOG_CLOCK_UNSTATED)
        return;
    log->options.clock = clock;
    profile_note(log->profile, (struct note){.kind = NOTE_CAVEAT, .code = "dmtrace-clock-assumed"},
                 "The file does not say which clock it has, so its times are taken for %s time.",
                 clock == LOG_CLOCK_CPU ? "CPU" : "wall");
}

static bool read_packet_layout(struct method_log *log, struct input *input, unsigned version,
                               struct error *error)
{
    struct span header = input_take(input, PACKET_HEADER_BYTES);
    if (header.size < PACKET_HEADER_BYTES)
        return refuse_cut_header(error);
    log->thread_mask = UINT32_MAX;
    log_begin_calls(log, version == VERSION_DUAL_PACKETS ? 2 : 1, 1);
    log_read_packets(log, input, span_after(header, VERSION_END));
    assume_clock(log, LOG_CLOCK_WALL);
    return true;
}

/* Dalvik's start is a date, while ART's is time since boot. */
static void set_start(struct profile *profile, uint64_t start_us)
{
    static const uint64_t year_2000_us = UINT64_C(946684800000000);
    struct recording *recording = latest_recording(profile);
    recording->has_unix_time = start_us > year_2000_us && start_us < INT64_MAX / NS_PER_US;
    recording->unix_start_ns = recording->has_unix_time ? start_us * NS_PER_US : 0;
}

static bool read_record_layout(struct method_log *log, struct input *input, unsigned version,
                               bool is_streaming, struct error *error)
{
    struct cursor header = cursor_over(input_peek(input, PACKET_HEADER_BYTES));
    cursor_take(&header, VERSION_END);
    size_t header_bytes = cursor_le16(&header);
    set_start(log->profile, cursor_le(&header, 8));
    struct record_layout layout = {version == 1 ? 1 : 2, 0, is_streaming};
    size_t least = layout.thread_bytes + FIELD_BYTES + FIELD_BYTES;
    layout.size = version == VERSION_SIZED_RECORDS ? cursor_le16(&header) : least;
    if (header.overrun || !input_skip(input, header_bytes))
        return refuse_cut_header(error);
    if (header_bytes < RECORD_HEADER_BYTES || layout.size < least)
        return error_set(error, ERROR_INPUT,
                         "the method trace's header is damaged: it gives %zu bytes for itself and "
                         "%zu for a record",
                         header_bytes, layout.size);
    bool may_be_dual = is_streaming || log->options.clock == LOG_CLOCK_DUAL;
    log->thread_mask = version == 1 ? UINT8_MAX : UINT16_MAX;
    log_begin_calls(log, may_be_dual && layout.size >= least + FIELD_BYTES ? 2 : 1, NS_PER_US);
    log_read_records(log, input, layout);
    assume_clock(log, is_streaming ? LOG_CLOCK_WALL : LOG_CLOCK_CPU);
    return true;
}

static bool read_data(struct method_log *log, struct input *input, bool has_key,
                      struct error *error)
{
    struct span head = input_peek(input, VERSION_END);
    if (head.size < VERSION_END)
        return error_set(error, ERROR_INPUT,
                         "the method trace has a key but no records: it is cut off, or is the "
                         ".key half of a pair, to be joined with cat NAME.key NAME.data");
    if (!span_starts_with(head, DATA_MAGIC))
        return error_set(error, ERROR_INPUT,
                         "no records follow the method trace's key, at byte %" PRIu64,
                         input_offset(input));
    unsigned stated = load_le16((const uint8_t *)head.data + strlen(DATA_MAGIC));
    bool is_streaming = (stated & ~0xFU) == STREAMING_FLAG;
    unsigned version = is_streaming ? stated - STREAMING_FLAG : stated;
    if (version == 0 || version > VERSION_DUAL_PACKETS || (is_streaming && version == 1))
        return error_set(error, ERROR_INPUT,
                         "this method trace has version %u, and only 1 to 5 are known", version);
    profile_add_fact(log->profile, "Layout", "version %u%s", version,
                     is_streaming ? ", streamed" : "");
    if (version >= VERSION_PACKETS)
        return read_packet_layout(log, input, version, error);
    if (!has_key && !is_streaming)
        return error_set(error, ERROR_INPUT,
                         "this is the .data half of a method trace; put its key in front, with "
                         "cat NAME.key NAME.data");
    return read_record_layout(log, input, version, is_streaming, error);
}

static bool read_parts(struct method_log *log, struct input *input, struct error *error)
{
    bool has_key = !span_starts_with(input_peek(input, VERSION_END), DATA_MAGIC);
    if (has_key && !log_read_key(log, input))
        return error_set(error, ERROR_INPUT,
                         "the method trace is cut off within its key, before any record");
    if (!read_data(log, input, has_key, error))
        return false;
    log_end_calls(log);
    log_add_notes(log);
    return true;
}

static bool read_dmtrace(const struct reading *reading)
{
    if (reading->options->is_sampled && reading->options->is_instrumented)
        return error_set(reading->error, ERROR_USAGE,
                         "--sampled and --instrumented contradict each other; give one");
    struct method_log log = {
        .profile = reading->profile, .read = reading->options, .thread_mask = UINT16_MAX};
    bool ok = read_parts(&log, reading->input, reading->error);
    struct map *maps[] = {&log.thread_numbers.map, &log.methods.map, &log.named_functions,
                          &log.late_names, &log.open_counts};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    ARRAY_FREE(&log.threads);
    return ok;
}

const struct reader dmtrace_reader = {"dmtrace", probe, read_dmtrace};
