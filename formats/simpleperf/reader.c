/* Takes the records of a report-sample file, and keeps the tables among them. */
#include <inttypes.h>

#include "base/proto_message.h"
#include "formats/registry.h"
#include "formats/simpleperf/report.h"

#define MAGIC "SIMPLEPERF"

enum { KNOWN_VERSION = 1, VERSION_BYTES = 2 };
enum { LOSSES_SAMPLES = 1, LOSSES_LOST };
enum { FILE_ID = 1, FILE_PATH, FILE_SYMBOL };
enum { THREAD_TID = 1, THREAD_PID, THREAD_NAME };
enum { ABOUT_EVENT_TYPE = 1, ABOUT_PACKAGE, ABOUT_APP_TYPE, ABOUT_SDK, ABOUT_BUILD_TYPE };

static enum probe probe(struct span head)
{
    return span_starts_with(head, MAGIC) ? PROBE_SURE : PROBE_NO;
}

thread_id report_thread(struct sample_report *report, uint64_t tid)
{
    thread_id thread = map_get(&report->threads, tid);
    if (thread == 0) {
        thread = profile_add_thread(report->profile, NO_TASK_ID, (int32_t)tid);
        profile_check(report->profile, thread && map_put(&report->threads, tid, thread));
    }
    return thread;
}

static void read_file(struct sample_report *report, struct cursor *message)
{
    struct profile *profile = report->profile;
    struct report_file file = {.first_symbol = report->symbols.count};
    uint64_t id = 0;
    for (struct proto_field field; proto_next(message, &field);) {
        /* Symbols go by their place in the list, so none after a stretch of zeros can be used. */
        if (field.number == 0 ||
            (field.bytes.size > 0 && memchr(field.bytes.data, 0, field.bytes.size)))
            cursor_fail(message);
        else if (field.number == FILE_ID)
            id = field.value;
        else if (field.number == FILE_PATH)
            file.module = profile_module(profile, profile_string(profile, field.bytes), NULL);
        else if (field.number == FILE_SYMBOL)
            profile_check(profile,
                          ARRAY_PUSH(&report->symbols, profile_string(profile, field.bytes)));
    }
    file.symbol_count = report->symbols.count - file.first_symbol;
    profile_check(profile, ARRAY_PUSH(&report->files, file) &&
                               map_put(&report->file_numbers, id, (uint32_t)report->files.count));
}

static bool read_losses(struct sample_report *report, struct span bytes)
{
    struct proto_message fields;
    bool is_whole = message_read(&fields, bytes);
    report->stated_samples = MIN_OF(message_number(&fields, LOSSES_SAMPLES), LIMIT_WEIGHT);
    report->lost_samples = MIN_OF(message_number(&fields, LOSSES_LOST), LIMIT_WEIGHT);
    return is_whole;
}

static bool read_thread(struct sample_report *report, struct span bytes)
{
    struct proto_message fields;
    if (!message_read(&fields, bytes))
        return false;
    thread_id id = report_thread(report, message_number(&fields, THREAD_TID));
    struct thread *thread = thread_at(report->profile, id);
    thread->pid = message_id(&fields, THREAD_PID);
    thread->name = profile_string(report->profile, message_bytes(&fields, THREAD_NAME));
    return true;
}

static void read_about(struct sample_report *report, struct cursor *message)
{
    static const char *const labels[] = {
        [ABOUT_EVENT_TYPE] = "Event", [ABOUT_PACKAGE] = "Package",  [ABOUT_APP_TYPE] = "App type",
        [ABOUT_SDK] = "Android SDK",  [ABOUT_BUILD_TYPE] = "Build",
    };
    struct profile *profile = report->profile;
    for (struct proto_field field; proto_next(message, &field);) {
        const char *value = profile_string(profile, field.bytes);
        if (field.number == ABOUT_EVENT_TYPE)
            profile_check(profile, ARRAY_PUSH(&report->event_types, value));
        else if (field.number == ABOUT_PACKAGE)
            report->package = value;
        if (field.number < COUNT_OF(labels) && labels[field.number] && *value)
            profile_add_fact(profile, labels[field.number], "%s", value);
    }
}

static void set_aside(struct sample_report *report, struct span sample)
{
    uint8_t length[LENGTH_BYTES];
    store_le(length, sample.size, sizeof length);
    spool_append(&report->samples, length, sizeof length, &report->profile->failure);
    spool_append(&report->samples, sample.data, sample.size, &report->profile->failure);
    report->found_samples++;
    time_bounds_add(&report->times, first_number(sample, SAMPLE_TIME) & INT64_MAX);
}

static bool read_switch(struct sample_report *report, struct span bytes)
{
    struct proto_message fields;
    if (!message_read(&fields, bytes) || message_number(&fields, SWITCH_TIME) > INT64_MAX)
        return false;
    struct cpu_return back = {message_number(&fields, SWITCH_TID),
                              message_number(&fields, SWITCH_TIME)};
    time_bounds_add(&report->times, back.time);
    if (message_number(&fields, SWITCH_IS_ON))
        external_sort_add(&report->returns, &back);
    return true;
}

static void read_record(struct sample_report *report, struct span record)
{
    struct cursor outer = cursor_over(record);
    struct proto_field field = {0};
    bool is_good = proto_next(&outer, &field);
    struct cursor message = cursor_over(field.bytes);
    report->has_switches |= field.number == RECORD_SWITCH;
    if (field.number == RECORD_SAMPLE)
        set_aside(report, field.bytes);
    else if (field.number == RECORD_SWITCH)
        is_good &= read_switch(report, field.bytes);
    else if (field.number == RECORD_LOSSES)
        is_good &= read_losses(report, field.bytes);
    else if (field.number == RECORD_FILE)
        read_file(report, &message);
    else if (is_good && field.number == RECORD_THREAD)
        is_good = read_thread(report, field.bytes);
    else if (field.number == RECORD_ABOUT)
        read_about(report, &message);
    report->bad_records += !is_good || message.overrun;
}

/* A process goes by the name of its main thread, which the kernel may have cut to its end. */
static void name_processes(const struct sample_report *report)
{
    struct profile *profile = report->profile;
    for (thread_id id = 1; id < profile->threads.count; id++) {
        struct thread *thread = thread_at(profile, id);
        const char *main_name =
            thread_at(profile, map_get(&report->threads, (uint64_t)thread->pid))->name;
        thread->process =
            span_ends_with(span_of(report->package), main_name) ? report->package : main_name;
    }
}

/* The file states how many samples it has, near its end. */
static void note_damage(const struct sample_report *report)
{
    uint64_t unseen =
        report->stated_samples - MIN_OF(report->stated_samples, report->found_samples);
    bool is_counted = report->stated_samples >= report->found_samples;
    struct note note = {.kind = NOTE_LOSS,
                        .code = "simpleperf-damaged",
                        .count = unseen,
                        .counts_samples = unseen > 0,
                        .advice = "Copy the file again, or read its perf.data."};
    thread_at(report->profile, 0)->lost_samples += unseen;
    if (report->skipped_bytes > 0)
        profile_note(report->profile, note,
                     "The file is damaged, first at byte %" PRIu64 ", and %s are skipped. Samples "
                     "that were lost with them: %s.",
                     report->first_skipped_offset,
                     format_amount(report->skipped_bytes, "bytes").text,
                     is_counted ? format_count(unseen).text : "unknown");
    else if (unseen > 0)
        profile_note(report->profile, note, "The file holds only %s of its %s samples.",
                     format_count(report->found_samples).text,
                     format_count(report->stated_samples).text);
}

static void add_notes(const struct sample_report *report, bool is_whole, uint64_t offset)
{
    struct profile *profile = report->profile;
    thread_at(profile, 0)->lost_samples += report->lost_samples;
    if (report->lost_samples > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "simpleperf-lost-samples",
                                   .count = report->lost_samples,
                                   .counts_samples = true,
                                   .advice = "Record with larger buffers (-m, --user-buffer-size), "
                                             "or at a lower rate (-f)."},
                     "Samples that simpleperf lost while recording: %s.",
                     format_count(report->lost_samples).text);
    if (report->bad_records > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "simpleperf-bad-records",
                                   .count = report->bad_records,
                                   .counts_samples = report->bad_records == report->bad_samples,
                                   .advice = "Run simpleperf report-sample again."},
                     "Records that make no sense are left out: %s.",
                     format_count(report->bad_records).text);
    note_damage(report);
    if (!is_whole)
        profile_note(profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "simpleperf-truncated",
                                   .advice = "Copy the whole file, or read its perf.data."},
                     "The file breaks off at byte %" PRIu64 ". The names of functions and threads "
                     "come last, so some or all of them are missing.",
                     offset);
}

static void read_records(struct sample_report *report, struct input *input)
{
    struct span record;
    struct report_gap gap = {0};
    bool ends_in_threads = false;
    while (!profile_failed(report->profile) && report_next_record(input, &record, &gap)) {
        if (report->skipped_bytes == 0)
            report->first_skipped_offset = gap.offset;
        report->skipped_bytes += gap.size;
        ends_in_threads = (uint8_t)record.data[0] >> 3 == RECORD_THREAD;
        read_record(report, record);
    }
    time_bounds_finish(&report->times);
    report_add_samples(report);
    name_processes(report);
    /* Threads come last. After any other record, a long run of zeros is not the end mark. */
    add_notes(report, gap.starts_with_end_mark && (gap.size == LENGTH_BYTES || ends_in_threads),
              gap.offset);
}

static bool read_simpleperf(const struct reading *reading)
{
    struct cursor header = cursor_over(input_take(reading->input, strlen(MAGIC) + VERSION_BYTES));
    cursor_take(&header, strlen(MAGIC));
    unsigned version = cursor_le16(&header);
    if (header.overrun)
        return error_set(reading->error, ERROR_INPUT, "the file is cut off within its header");
    if (version != KNOWN_VERSION)
        return error_set(reading->error, ERROR_INPUT,
                         "this simpleperf report has version %u, and only %d is known", version,
                         KNOWN_VERSION);
    struct sample_report report = {.profile = reading->profile,
                                   .returns = {.record_bytes = sizeof(struct cpu_return)},
                                   .java = reading->symbols->java,
                                   .package = profile_copy(reading->profile, NULL)};
    read_records(&report, reading->input);
    spool_free(&report.samples);
    external_sort_close(&report.returns, &reading->profile->failure);
    ARRAY_FREE(&report.files);
    ARRAY_FREE(&report.symbols);
    ARRAY_FREE(&report.event_types);
    map_free(&report.file_numbers);
    map_free(&report.threads);
    return true;
}

const struct reader simpleperf_reader = {"simpleperf", probe, read_simpleperf};
