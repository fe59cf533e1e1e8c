/* Takes the records of a report-sample file, and keeps the tables among them. */
#include <inttypes.h>

#include "base/message.h"
#include "formats/registry.h"
#include "formats/simpleperf/report.h"

#define MAGIC "SIMPLEPERF"

enum { KNOWN_VERSION = 1, VERSION_BYTES = 2, LENGTH_BYTES = 4 };
enum { LOSSES_LOST = 2 };
enum { FILE_ID = 1, FILE_PATH, FILE_SYMBOL };
enum { THREAD_TID = 1, THREAD_PID, THREAD_NAME };
enum { ABOUT_EVENT_TYPE = 1, ABOUT_PACKAGE, ABOUT_APP_TYPE, ABOUT_SDK, ABOUT_BUILD_TYPE };

static enum probe probe(struct span head)
{
    return span_starts_with(head, MAGIC) ? PROBE_SURE : PROBE_NO;
}

bool report_next_record(struct input *input, struct span *record, bool *is_whole)
{
    struct cursor length = cursor_over(input_take(input, LENGTH_BYTES));
    uint32_t size = cursor_le32(&length);
    *record = input_take(input, size <= LIMIT_RECORD_BYTES ? size : 0);
    *is_whole = !length.overrun && record->size == size;
    return *is_whole && size > 0;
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
        if (field.number == FILE_ID)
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
    struct message fields;
    bool is_whole = message_read(&fields, bytes);
    report->lost_samples = MIN_OF(message_number(&fields, LOSSES_LOST), LIMIT_WEIGHT);
    return is_whole;
}

static bool read_thread(struct sample_report *report, struct span bytes)
{
    struct message fields;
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
            profile_fact(profile, labels[field.number], "%s", value);
    }
}

static void set_aside(struct sample_report *report, struct span record)
{
    uint8_t length[LENGTH_BYTES];
    store_le(length, record.size, sizeof length);
    spool_append(&report->timed, length, sizeof length, &report->profile->failure);
    spool_append(&report->timed, record.data, record.size, &report->profile->failure);
}

static void read_record(struct sample_report *report, struct span record)
{
    struct cursor outer = cursor_over(record);
    struct proto_field field = {0};
    bool is_good = proto_next(&outer, &field);
    struct cursor message = cursor_over(field.bytes);
    report->has_switches |= field.number == RECORD_SWITCH;
    if (is_good && (field.number == RECORD_SAMPLE || field.number == RECORD_SWITCH))
        set_aside(report, record);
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
                     spell_count(report->lost_samples).text);
    if (report->bad_records > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "simpleperf-bad-records",
                                   .count = report->bad_records,
                                   .advice = "Run simpleperf report-sample again."},
                     "Records that make no sense are left out: %s.",
                     spell_count(report->bad_records).text);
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
    bool is_whole = true;
    uint64_t offset = input_offset(input);
    while (!profile_failed(report->profile) && report_next_record(input, &record, &is_whole)) {
        read_record(report, record);
        offset = input_offset(input);
    }
    report_add_samples(report);
    name_processes(report);
    add_notes(report, is_whole, offset);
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
                                   .java = reading->symbols->java,
                                   .package = profile_copy(reading->profile, NULL)};
    read_records(&report, reading->input);
    spool_free(&report.timed);
    ARRAY_FREE(&report.files);
    ARRAY_FREE(&report.symbols);
    ARRAY_FREE(&report.event_types);
    map_free(&report.file_numbers);
    map_free(&report.threads);
    return true;
}

const struct reader simpleperf_reader = {"simpleperf", probe, read_simpleperf};
