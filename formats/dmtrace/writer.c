/* Writes the one dialect that every viewer opens: see tracemill-convert(1). */
#include <inttypes.h>

#include "base/cursor.h"
#include "formats/dmtrace/clock_plan.h"
#include "formats/dmtrace/key_writer.h"
#include "formats/dmtrace/loss_option.h"
#include "formats/export.h"
#include "formats/registry.h"
#include "model/playback.h"
#include "model/sample_count.h"

enum {
    HEADER_BYTES = 32,
    ONE_CLOCK_RECORD_BYTES = 10,
    TWO_CLOCK_RECORD_BYTES = 14,
    UNIT_BYTES = 64,
    BUFFER_BYTES = 64 << 10,
    UNWIELDY_RECORD_COUNT = 1000000,
};

enum action { ACTION_ENTER, ACTION_EXIT };

struct moment {
    uint32_t method;
    uint64_t time, cpu_time;
};

/* A call's entry is held back until it has lasted for the least duration. */
struct open_calls {
    ARRAY(struct moment) entries;
    size_t written_count;
};

struct record_writer {
    const struct profile *profile;
    struct clock_plan plan;
    struct dmtrace_ids ids;
    uint64_t min_duration;
    struct open_calls *threads;
    FILE *stream;
    uint8_t *buffer;
    size_t buffered;
    bool is_out_of_memory;

    uint64_t record_count, too_deep_count, too_short_count;
    uint64_t calls_by_duration_bits[64];
};

static uint32_t file_time(const struct clock_plan *plan, uint64_t time)
{
    return (uint32_t)(plan->divisor == 1 ? time : time / plan->divisor) + 1;
}

/* A loss may lie after the last record, and so past the times that were made to fit. */
static uint64_t loss_time(const struct clock_plan *plan, uint64_t time)
{
    return MIN_OF(time / plan->divisor + 1, UINT32_MAX);
}

static void flush(struct record_writer *writer)
{
    fwrite(writer->buffer, 1, writer->buffered, writer->stream);
    writer->buffered = 0;
}

static inline void put_record(struct record_writer *writer, thread_id thread, struct moment moment,
                              enum action action)
{
    if (writer->buffered + TWO_CLOCK_RECORD_BYTES > BUFFER_BYTES)
        flush(writer);
    uint32_t time = file_time(&writer->plan, moment.time);
    uint32_t cpu_time = file_time(&writer->plan, moment.cpu_time);
    bool has_two_clocks = writer->plan.cpu_metric != NO_METRIC;
    uint8_t *out = store_le(writer->buffer + writer->buffered, writer->ids.threads[thread], 2);
    out = store_le(out, moment.method | action, 4);
    out = store_le(out, has_two_clocks ? cpu_time : time, 4);
    store_le(out, time, 4);
    writer->buffered += has_two_clocks ? TWO_CLOCK_RECORD_BYTES : ONE_CLOCK_RECORD_BYTES;
    writer->record_count++;
}

/* An outermost call has no caller to be folded into, so it is written however short. */
static void release_entries(struct record_writer *writer, thread_id thread, uint64_t now)
{
    struct open_calls *open = &writer->threads[thread];
    for (; open->written_count < open->entries.count; open->written_count++) {
        struct moment entry = open->entries.items[open->written_count];
        if (open->written_count > 0 && now - entry.time < writer->min_duration)
            break;
        put_record(writer, thread, entry, ACTION_ENTER);
    }
}

static bool on_event(void *context, const struct call_event *event)
{
    struct record_writer *writer = context;
    const struct node *node = node_at(writer->profile, event->node);
    if (node->depth > writer->plan.max_depth) {
        writer->too_deep_count += is_entry(event);
        return true;
    }
    struct open_calls *open = &writer->threads[event->thread];
    struct moment moment = {writer->ids.methods[node->frame], event->time, event->spent[0]};
    if (is_entry(event) && !ARRAY_PUSH(&open->entries, moment))
        writer->is_out_of_memory = true;
    release_entries(writer, event->thread, event->time);
    if (is_entry(event))
        return !writer->is_out_of_memory;
    uint64_t duration = event->time - open->entries.items[--open->entries.count].time;
    if (open->written_count > open->entries.count) {
        open->written_count--;
        writer->calls_by_duration_bits[63 - __builtin_clzll(duration | 1)]++;
        put_record(writer, event->thread, moment, ACTION_EXIT);
    } else {
        writer->too_short_count++;
    }
    return true;
}

static bool has_real_calls(const struct record_writer *writer)
{
    return playback_has_calls(writer->profile) &&
           writer->plan.metric != writer->profile->calls_metric;
}

/* A loss keeps its time only where the file's clock is that of the recording. */
static void add_losses(const struct record_writer *writer, struct text *key)
{
    const struct profile *profile = writer->profile;
    uint64_t start = profile_start(profile);
    size_t metric = writer->plan.metric;
    struct sample_count samples = count_samples(profile);
    bool has_real_time =
        profile->timeline.kind == TIMELINE_SAMPLED
            ? strcmp(profile->metrics[metric].unit, profile->timeline.unit) == 0
            : profile->timeline.kind == TIMELINE_EXACT && metric == profile->timeline.length_metric;
    for (size_t i = 0; i < profile->notes.count; i++) {
        struct note note = profile->notes.items[i];
        note.kept_samples = note.counts_samples ? samples.kept + samples.narrowed : 0;
        note.has_time &= has_real_time && note.start <= note.end && note.end >= start;
        note.start =
            note.has_time ? loss_time(&writer->plan, MAX_OF(note.start, start) - start) : 0;
        note.end = note.has_time ? loss_time(&writer->plan, note.end - start) : 0;
        if (note.kind == NOTE_LOSS)
            loss_option_write(key, &note);
    }
}

static void add_options(const struct record_writer *writer, struct text *key)
{
    const struct clock_plan *plan = &writer->plan;
    const char *unit = writer->profile->metrics[plan->metric].unit;
    /* Perfetto refuses clock=thread-cpu, so a single clock is called wall, whatever it is. */
    text_printf(key,
                "*version\n%s\ndata-file-overflow=false\nelapsed-time-usec=%" PRIu32
                "\nvm=tracemill\n",
                plan->cpu_metric != NO_METRIC ? "3\nclock=dual" : "2\nclock=wall",
                file_time(plan, plan->length));
    /* The count lets a reader see that the file was cut off between two records. */
    if (plan->event_count > 0 && writer->min_duration == 0)
        text_printf(key, "num-method-calls=%" PRIu64 "\n", plan->event_count);
    if (strcmp(unit, UNIT_NS) != 0) {
        struct span name = span_of(unit);
        text_add(key, "tracemill-unit=");
        dmtrace_add_field(key, span_take_field(&name, '='), UNIT_BYTES);
        text_add_char(key, '\n');
    }
    if (plan->scale > 1)
        text_printf(key, "tracemill-time-scale=%" PRIu64 "\n", plan->scale);
    if (!has_real_calls(writer))
        text_add(key, "tracemill-call-counts=not-real\n");
    add_losses(writer, key);
}

static bool write_head(struct record_writer *writer, struct error *error)
{
    bool has_two_clocks = writer->plan.cpu_metric != NO_METRIC;
    uint8_t header[HEADER_BYTES] = "SLOW";
    store_le(header + 4, has_two_clocks ? 3 : 2, 2);
    store_le(header + 6, HEADER_BYTES, 2);
    store_le(header + 16, has_two_clocks ? TWO_CLOCK_RECORD_BYTES : 0, 2);
    struct text key = {0};
    add_options(writer, &key);
    bool ok =
        dmtrace_write_lists(writer->profile, writer->plan.max_depth, &writer->ids, &key, error);
    if (ok) {
        fwrite(key.data, 1, key.size, writer->stream);
        fwrite(header, 1, sizeof header, writer->stream);
    }
    text_free(&key);
    return ok;
}

/* The least power of ten that surely leaves no more than half the records that are unwieldy. */
static uint64_t suggest_duration(const struct record_writer *writer)
{
    uint64_t record_count = 0;
    unsigned bits = COUNT_OF(writer->calls_by_duration_bits) - 2;
    while (bits > 0 &&
           (record_count += 2 * writer->calls_by_duration_bits[bits]) <= UNWIELDY_RECORD_COUNT / 2)
        bits--;
    uint64_t duration = 10;
    while (duration >> bits < 2 && duration <= UINT64_MAX / 10)
        duration *= 10;
    return duration;
}

static void note_size(const struct record_writer *writer, struct profile *profile,
                      const char *command)
{
    struct text advice = {0};
    uint64_t duration = suggest_duration(writer);
    const char *unit = profile->metrics[writer->plan.metric].unit;
    if (strcmp(unit, UNIT_NS) == 0 && duration >= 1000) {
        duration /= 1000;
        unit = "us";
    }
    text_printf(&advice, "To fold short calls into their callers: %s%s--min-duration %" PRIu64 "%s",
                command ? command : "", command ? " " : "", duration, unit);
    profile_check(profile, !advice.failed);
    profile_note(profile,
                 (struct note){.kind = NOTE_CAVEAT,
                               .code = "large-dmtrace",
                               .count = writer->record_count,
                               .advice = text_string(&advice)},
                 "The file has %s, and viewers are slow beyond a million.",
                 format_amount(writer->record_count, "records").text);
    text_free(&advice);
}

static void add_notes(const struct record_writer *writer, struct profile *profile,
                      const struct write_options *options)
{
    export_note_layout(profile, writer->plan.metric);
    if (writer->too_deep_count > 0)
        profile_note(
            profile,
            (struct note){.kind = NOTE_CAVEAT,
                          .code = "stacks-cut",
                          .count = writer->too_deep_count,
                          .advice = "--max-depth sets the depth; dmtracedump takes up to 10000."},
            "%s deeper than %s went into the deepest frame that is kept.",
            format_amount(writer->too_deep_count, "calls").text,
            format_amount(writer->plan.max_depth, "frames").text);
    if (writer->too_short_count > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "short-calls-folded",
                                   .count = writer->too_short_count},
                     "%s shorter than %s went into the caller.",
                     format_amount(writer->too_short_count, "calls").text,
                     options->min_duration.source);
    if (writer->record_count > UNWIELDY_RECORD_COUNT)
        note_size(writer, profile, options->command);
}

static bool write_dmtrace(struct profile *profile, const struct write_options *options,
                          FILE *stream, struct error *error)
{
    struct record_writer writer = {
        .profile = profile,
        .min_duration = options->min_duration.amount,
        .threads = calloc(profile->threads.count, sizeof *writer.threads),
        .stream = stream,
        .buffer = malloc(BUFFER_BYTES),
    };
    bool ok = ((writer.threads && writer.buffer) || error_no_memory(error)) &&
              plan_clocks(profile, options, &writer.plan, error) &&
              quantity_check_unit(&options->min_duration, profile->metrics[writer.plan.metric].unit,
                                  "--min-duration", error) &&
              write_head(&writer, error) &&
              play_clocks(profile, &writer.plan, on_event, &writer, error) &&
              (!writer.is_out_of_memory || error_no_memory(error));
    if (ok) {
        flush(&writer);
        add_notes(&writer, profile, options);
    }
    for (thread_id thread = 0; writer.threads && thread < profile->threads.count; thread++)
        ARRAY_FREE(&writer.threads[thread].entries);
    free(writer.threads);
    free(writer.buffer);
    dmtrace_ids_free(&writer.ids);
    return ok;
}

const struct writer dmtrace_writer = {
    .name = "dmtrace",
    .extensions = {".trace", ".dmtrace"},
    .needs = NEED_TIMELINE,
    .is_binary = true,
    .write = write_dmtrace,
};
