/* Restores a profile from a file that we wrote. The entries hold all but the samples. */
#include <inttypes.h>

#include "formats/pprof/entries.h"
#include "formats/pprof/message.h"

typedef ARRAY(uint32_t) id_list;

struct restorer {
    const struct pprof_message *message;
    struct profile *profile;
    struct profile_entry whole;
    size_t recording_count;
    id_list modules, functions, frames; /* the profile's, by the file's number less one */
    ARRAY(struct inlined_entry) inlined;
    bool wants_lines;
    thread_id labelled;
};

/* Replaces a number of the file, where 0 is "none", by the profile's. */
static bool translate(const id_list *ids, uint32_t *number)
{
    if (*number > ids->count)
        return false;
    *number = *number ? ids->items[*number - 1] : 0;
    return true;
}

static bool remember(struct restorer *restorer, id_list *ids, uint32_t id)
{
    return profile_check(restorer->profile, ARRAY_PUSH(ids, id));
}

static bool restore_metric(struct profile *profile, struct metric metric)
{
    size_t next = profile->metric_count;
    return *metric.name && profile_add_metric(profile, metric) == next;
}

static bool restore_recording(struct restorer *restorer, struct recording recording)
{
    struct profile *profile = restorer->profile;
    if (recording.count == 0 || recording.count > UINT32_MAX)
        return false;
    if (restorer->recording_count++ > 0)
        return profile_check(profile, ARRAY_PUSH(&profile->recordings, recording));
    *latest_recording(profile) = recording;
    return true;
}

static bool restore_thread(struct profile *profile, struct thread thread)
{
    thread_id id = profile_add_thread(profile, thread.pid, thread.tid);
    if (id == 0 || thread.recording >= profile->recordings.count)
        return false;
    thread.root = thread_at(profile, id)->root;
    *thread_at(profile, id) = thread;
    return true;
}

static bool restore_module(struct restorer *restorer, struct module module)
{
    module_id id = profile_module(restorer->profile, module.path, module.build_id);
    if (id != 0)
        *module_at(restorer->profile, id) = module;
    return remember(restorer, &restorer->modules, id);
}

/* A kind that a later release has added is passed over. */
static bool restore_interval(struct profile *profile, struct interval_entry entry)
{
    struct interval *interval = &entry.rest;
    if (interval->start > interval->end || interval->thread >= profile->threads.count ||
        interval->link >= profile->threads.count)
        return false;
    interval->name = profile_string_id(profile, span_of(entry.name));
    interval->detail = profile_string_id(profile, span_of(entry.detail));
    for (interval->kind = 0; interval->kind < INTERVAL_KIND_COUNT; interval->kind++)
        if ((STORED_INTERVALS & NEED_INTERVALS(interval->kind)) &&
            strcmp(entry.kind, interval_kind_name(interval->kind)) == 0)
            profile_add_interval(profile, interval);
    return true;
}

static bool is_location(const struct restorer *restorer, uint64_t id)
{
    return id > 0 && id <= restorer->frames.count + restorer->inlined.count;
}

/* Without lines, an inlined location stands for its outermost frame, which is then one step
 * away. */
static bool restore_inlined(struct restorer *restorer, struct inlined_entry entry)
{
    if (!is_location(restorer, entry.into) || entry.frame == 0 ||
        !translate(&restorer->frames, &entry.frame))
        return false;
    if (!restorer->wants_lines && entry.into > restorer->frames.count)
        entry.into = restorer->inlined.items[entry.into - restorer->frames.count - 1].into;
    return profile_check(restorer->profile, ARRAY_PUSH(&restorer->inlined, entry));
}

static bool restore_entry(struct restorer *restorer, enum entry_kind kind, union entry *entry)
{
    struct profile *profile = restorer->profile;
    switch (kind) {
    case ENTRY_PROFILE:
        restorer->whole = entry->profile;
        return true;
    case ENTRY_METRIC:
        return restore_metric(profile, entry->metric);
    case ENTRY_RECORDING:
        return restore_recording(restorer, entry->recording);
    case ENTRY_THREAD:
        return restore_thread(profile, entry->thread);
    case ENTRY_MODULE:
        return restore_module(restorer, entry->module);
    case ENTRY_FUNCTION:
        return translate(&restorer->modules, &entry->function.module) &&
               remember(restorer, &restorer->functions, profile_function(profile, entry->function));
    case ENTRY_FRAME:
        return entry->frame.function != 0 && restorer->inlined.count == 0 &&
               translate(&restorer->functions, &entry->frame.function) &&
               remember(restorer, &restorer->frames, profile_frame(profile, entry->frame));
    case ENTRY_INLINED:
        return restore_inlined(restorer, entry->inlined);
    case ENTRY_NOTE:
        return profile_check(profile, ARRAY_PUSH(&profile->notes, entry->note));
    case ENTRY_FACT:
        return entry->fact.recording < profile->recordings.count &&
               profile_check(profile, ARRAY_PUSH(&profile->facts, entry->fact));
    case ENTRY_INTERVAL:
        return restore_interval(profile, entry->interval);
    case ENTRY_UNKNOWN:
        break;
    }
    return true;
}

static bool restore_entries(struct restorer *restorer, struct error *error)
{
    const struct pprof_message *message = restorer->message;
    for (size_t i = 0; i < message->comments.count; i++) {
        struct span comment = pprof_string(message, message->comments.items[i]);
        enum entry_kind kind;
        union entry entry;
        if (comment.size == 0 || !entry_parse(restorer->profile, comment, &kind, &entry) ||
            !restore_entry(restorer, kind, &entry))
            return error_set(error, ERROR_INPUT, "comment %zu of this pprof file is damaged",
                             i + 1);
    }
    bool lacks_samples = message->sample_count == 0 && restorer->whole.sample_count > 0;
    if (!restorer->whole.time_unit || restorer->profile->metric_count == 0 || lacks_samples ||
        restorer->recording_count == 0)
        return error_set(error, ERROR_INPUT,
                         "this pprof file is cut off at byte %" PRIu64 ", before its samples",
                         message->end_offset);
    return true;
}

static bool add_frames(void *context, uint64_t location, frame_list *frames)
{
    struct restorer *restorer = context;
    if (!is_location(restorer, location))
        return false;
    while (location > restorer->frames.count) {
        struct inlined_entry entry = restorer->inlined.items[location - restorer->frames.count - 1];
        if (restorer->wants_lines)
            profile_check(restorer->profile, ARRAY_PUSH(frames, entry.frame));
        location = entry.into;
    }
    return profile_check(restorer->profile,
                         ARRAY_PUSH(frames, restorer->frames.items[location - 1]));
}

static void take_label(void *context, const struct proto_message *label)
{
    struct restorer *restorer = context;
    struct span key = pprof_string(restorer->message, message_number(label, LABEL_KEY));
    uint64_t thread = message_number(label, LABEL_NUMBER);
    if (span_is(key, THREAD_ENTRY_LABEL) && thread < restorer->profile->threads.count)
        restorer->labelled = (thread_id)thread;
}

static thread_id take_thread(void *context)
{
    struct restorer *restorer = context;
    thread_id thread = restorer->labelled;
    restorer->labelled = 0;
    return thread;
}

static void restore_samples(struct restorer *restorer)
{
    const struct pprof_message *message = restorer->message;
    struct profile *profile = restorer->profile;
    struct sample_rules rules = {.type_count = profile->metric_count,
                                 .add_frames = add_frames,
                                 .take_label = take_label,
                                 .take_thread = take_thread,
                                 .context = restorer};
    for (size_t i = 0; i < profile->metric_count; i++) {
        rules.metrics[i] = i;
        rules.scales[i] = 1;
    }
    profile->timeline.unit = restorer->whole.time_unit;
    thread_at(profile, 0)->lost_samples = restorer->whole.lost_samples;
    profile->narrowed_sample_count = restorer->whole.narrowed_sample_count;
    pprof_add_samples(message, &rules);
    if (message->is_cut || message->sample_count < restorer->whole.sample_count)
        profile_note(profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "pprof-truncated",
                                   .advice = "Copy or write the file again."},
                     "The pprof file breaks off after %s of its %s stacks.",
                     format_count(message->sample_count).text,
                     format_count(restorer->whole.sample_count).text);
}

bool pprof_read_own(const struct pprof_message *message, unsigned needs, struct error *error)
{
    struct span mark = span_after(pprof_string(message, 1), strlen(OWN_MARK));
    uint64_t version;
    if (!span_to_decimal(mark, &version))
        return error_set(error, ERROR_INPUT, "this pprof file is cut off or damaged at its start");
    if (version > OWN_VERSION)
        return error_set(error, ERROR_INPUT,
                         "this pprof file is in tracemill's format version %" PRIu64
                         ", and this release reads up to %d; use a later one",
                         version, OWN_VERSION);
    struct restorer restorer = {
        .message = message, .profile = message->profile, .wants_lines = needs & NEED_LINES};
    bool ok = restore_entries(&restorer, error);
    if (ok)
        restore_samples(&restorer);
    ARRAY_FREE(&restorer.modules);
    ARRAY_FREE(&restorer.functions);
    ARRAY_FREE(&restorer.frames);
    ARRAY_FREE(&restorer.inlined);
    return ok;
}
