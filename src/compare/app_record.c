/* Copies a run's startups and frame times out of its profile, which is freed after loading. Each
 * value is stored with the code of any loss of data that overlaps it in time. */
#include "compare/app_record.h"

#include "android/processes.h"

struct recorder {
    struct profile *shared;
    const struct profile *part;
    const struct load_options *options;
    struct android_summary summary;
};

/* A loss with no time may be anywhere, but a failed flush costs only the end of a recording. */
static const char *find_loss(const struct recorder *recorder, uint64_t start, uint64_t end,
                             bool reaches_end)
{
    for (size_t i = 0; i < recorder->part->notes.count; i++) {
        const struct note *note = &recorder->part->notes.items[i];
        if (note_may_cost_slices(note) &&
            (note->has_time ? note->start <= end && start < MAX_OF(note->end, note->start + 1)
                            : reaches_end || strcmp(note->code, "flush-failed") != 0))
            return profile_copy(recorder->shared, note->code);
    }
    return NULL;
}

static struct app_place place_of(const struct recorder *recorder, const char *name,
                                 thread_id thread, uint32_t recording)
{
    return (struct app_place){profile_copy(recorder->shared, name), thread, recording,
                              MAX_OF(recorder->part->recordings.items[recording].count, 1)};
}

static struct recorded_display record_display(const struct recorder *recorder,
                                              const struct startup *startup,
                                              struct display_time time)
{
    return (struct recorded_display){
        time.is_known, time.ns,
        time.is_known ? find_loss(recorder, startup->span.start, time.end - 1, false) : NULL};
}

/* Frames can be lost at any time in the window at which their process was alive. */
static struct recorded_frames record_frames(const struct recorder *recorder,
                                            struct process_frames frames)
{
    const struct thread *thread = thread_at(recorder->part, frames.main_thread);
    const struct recording *recording = &recorder->part->recordings.items[thread->recording];
    const struct quantity *until = &recorder->options->until;
    const char *name = process_name(thread);
    uint64_t length = recording->end - recording->start;
    uint64_t start = recording->start + MIN_OF(recorder->options->since.amount, length);
    bool reaches_end = !until->source || until->amount >= length;
    for (size_t i = 0; i < recorder->summary.startups.count; i++) {
        const struct startup *startup = &recorder->summary.startups.items[i];
        if (startup->span.thread != frames.main_thread)
            continue;
        name = startup->package;
        start = strcmp(startup->type, "cold") == 0 ? MAX_OF(start, startup->span.start) : start;
        break;
    }
    return (struct recorded_frames){
        place_of(recorder, name, frames.main_thread, thread->recording), frames,
        find_loss(recorder, start, recording->start + (reaches_end ? length : until->amount),
                  reaches_end)};
}

void app_record_take(struct app_record *record, struct profile *shared, struct profile *part,
                     const struct load_options *options)
{
    struct recorder recorder = {shared, part, .options = options};
    struct android_summary *summary = &recorder.summary;
    android_summarize(summary, part);
    error_forward(&shared->failure, &part->failure);
    record->app = android_find_app(summary, part);
    if (!record->app.name && !task_filter_is_empty(&options->tasks))
        record->app = android_find_busiest(summary, part);
    if (record->app.name)
        record->app.name = profile_copy(shared, record->app.name);
    for (size_t i = 0; i < summary->startups.count; i++) {
        const struct startup *startup = &summary->startups.items[i];
        const struct recorded_startup recorded = {
            place_of(&recorder, startup->package, startup->span.thread, startup->recording),
            record_display(&recorder, startup, startup->initial),
            record_display(&recorder, startup, startup->full)};
        profile_check(shared, ARRAY_PUSH(&record->startups, recorded));
    }
    /* The lists of times move into the record. */
    for (size_t i = 0; i < summary->processes.count; i++)
        if (profile_check(shared,
                          ARRAY_PUSH(&record->processes,
                                     record_frames(&recorder, summary->processes.items[i]))))
            summary->processes.items[i] = (struct process_frames){0};
    android_summary_free(summary);
}

void app_record_free(struct app_record *record)
{
    for (size_t i = 0; i < record->processes.count; i++)
        process_frames_free(&record->processes.items[i].frames);
    ARRAY_FREE(&record->processes);
    ARRAY_FREE(&record->startups);
}
