/* The text of a method trace: its options, and the names of its threads and methods. */
#include <inttypes.h>

#include "base/lines.h"
#include "formats/dmtrace/loss_option.h"
#include "formats/dmtrace/method_log.h"
#include "formats/dmtrace/method_names.h"
#include "model/remap.h"

enum key_section { SECTION_OPTIONS, SECTION_THREADS, SECTION_METHODS, SECTION_UNKNOWN };

static function_id placeholder(struct method_log *log, uint64_t id)
{
    char name[32];
    snprintf(name, sizeof name, "(0x%" PRIx64 ")", id);
    return profile_function(log->profile, (struct function){.name = name, .kind = FUNCTION_JAVA});
}

static frame_id set_method(struct method_log *log, uint64_t id, function_id function)
{
    frame_id frame = profile_plain_frame(log->profile, function);
    log->has_reused_ids |= id_cache_get(&log->methods, id) != 0;
    profile_check(log->profile, frame && id_cache_put(&log->methods, id, frame));
    return frame;
}

frame_id log_unlisted_method(struct method_log *log, uint64_t id)
{
    log->unlisted_methods++;
    return set_method(log, id, placeholder(log, id));
}

void log_name_method(struct method_log *log, uint64_t id, struct span fields)
{
    struct profile *profile = log->profile;
    struct function parsed = parse_method(profile, fields, log->read->is_raw);
    log->has_java |= parsed.kind == FUNCTION_JAVA;
    function_id function = profile_function(profile, parsed);
    frame_id known = id_cache_get(&log->methods, id);
    function_id former = frame_at(profile, known)->function;
    if (former == function)
        return;
    /* Two ids with one name, as from two class loaders, are two methods. */
    if (map_get(&log->named_functions, function)) {
        parsed.address = id + 1;
        function = profile_function(profile, parsed);
    }
    profile_check(profile, map_put(&log->named_functions, function, 1));
    if (known == 0 || map_get(&log->named_functions, former)) {
        set_method(log, id, function);
        return;
    }
    /* The placeholder is on the stacks, so it stays until the end. */
    frame_id frame = profile_plain_frame(profile, function);
    log->unlisted_methods -= map_get(&log->late_names, known) == 0;
    profile_check(profile, frame && map_put(&log->late_names, known, frame));
}

static void take_late_name(struct profile *profile, frame_id frame, frame_list *out, void *names)
{
    frame_id named = map_get(names, frame);
    remap_put(profile, out, named ? named : frame);
}

void log_apply_late_names(struct method_log *log)
{
    if (log->late_names.count > 0)
        remap_frames(log->profile, take_late_name, &log->late_names);
}

void log_read_method_line(struct method_log *log, struct span line)
{
    struct span digits = span_take_field(&line, '\t');
    uint64_t id;
    bool is_hex = span_starts_with(digits, "0x");
    if (line.size > 0 && (is_hex ? span_to_hex(digits, &id) : span_to_decimal(digits, &id)))
        log_name_method(log, id, line);
    else
        log->bad_key_lines++;
}

void log_name_thread(struct method_log *log, uint64_t number, struct span name)
{
    struct log_thread *thread = log_thread(log, number & log->thread_mask);
    if (!thread)
        return;
    thread_at(log->profile, thread->id)->tid = (int64_t)(number & INT64_MAX);
    thread_at(log->profile, thread->id)->name = parse_key_name(log->profile, name);
}

static void read_thread_line(struct method_log *log, struct span line)
{
    uint64_t number;
    if (span_to_decimal(span_take_field(&line, '\t'), &number))
        log_name_thread(log, number, line);
    else
        log->bad_key_lines++;
}

static enum method_clock parse_clock(struct span value)
{
    if (span_is(value, "dual"))
        return LOG_CLOCK_DUAL;
    if (span_is(value, "wall") || span_is(value, "global"))
        return LOG_CLOCK_WALL;
    return span_is(value, "thread-cpu") ? LOG_CLOCK_CPU : LOG_CLOCK_UNSTATED;
}

static void read_elapsed(struct log_options *options, struct span value, uint64_t unit_ns)
{
    uint64_t amount;
    if (span_to_decimal(value, &amount))
        options->elapsed_ns = MIN_OF(amount, LIMIT_WEIGHT / unit_ns) * unit_ns;
}

static void read_option(struct method_log *log, struct span value)
{
    struct log_options *options = &log->options;
    struct span key = span_take_field(&value, '=');
    options->is_converted |= span_is(key, "vm") && span_is(value, "tracemill");
    if (span_is(key, "clock"))
        options->clock = parse_clock(value);
    else if (span_is(key, "data-file-overflow"))
        options->has_overflowed = span_is(value, "true");
    else if (span_is(key, "elapsed-time-usec"))
        read_elapsed(options, value, NS_PER_US);
    else if (span_is(key, "elapsed-time-nsec"))
        read_elapsed(options, value, 1);
    else if (span_is(key, "is_precise_trace"))
        options->is_imprecise = span_is(value, "false");
    else if (span_is(key, LOSS_OPTION))
        log->bad_key_lines += !loss_option_read(log->profile, value);
    else if (span_is(key, "num-method-calls"))
        span_to_decimal(value, &options->record_count);
    else if (span_is(key, "clock-call-overhead-nsec"))
        span_to_decimal(value, &options->overhead_ns);
    else if (span_is(key, "pid"))
        span_to_decimal(value, &options->pid);
    else if (span_is(key, "tracemill-unit"))
        options->stand_in_unit = profile_string(log->profile, value);
    else if (span_is(key, "tracemill-time-scale"))
        span_to_decimal(value, &options->time_scale);
    else if (span_is(key, "tracemill-call-counts"))
        options->lacks_calls = span_is(value, "not-real");
    else if (value.size > 0)
        profile_add_fact(log->profile, profile_string(log->profile, key), "%.*s", SPAN_ARGS(value));
}

static enum key_section parse_marker(struct span line)
{
    if (span_is(line, "*version"))
        return SECTION_OPTIONS;
    if (span_is(line, "*threads"))
        return SECTION_THREADS;
    return span_is(line, "*methods") ? SECTION_METHODS : SECTION_UNKNOWN;
}

bool log_read_key(struct method_log *log, struct input *input)
{
    struct lines lines = {.input = input};
    enum key_section section = SECTION_UNKNOWN;
    struct span line;
    while (!profile_failed(log->profile) && lines_next(&lines, &line)) {
        if (span_is(line, "*end"))
            return true;
        if (line.size == 0 || lines.is_unterminated)
            continue;
        if (memchr(line.data, '\0', line.size))
            log->bad_key_lines++;
        else if (line.data[0] == '*')
            section = parse_marker(line);
        else if (section == SECTION_OPTIONS)
            read_option(log, line);
        else if (section == SECTION_THREADS)
            read_thread_line(log, line);
        else if (section == SECTION_METHODS)
            log_read_method_line(log, line);
    }
    return false;
}

void log_read_closing_key(struct method_log *log, struct span key)
{
    struct input input;
    input_open_memory(&input, "the closing key", key);
    log_read_key(log, &input);
    error_forward(&log->profile->failure, &input.failure);
    input_close(&input);
}
