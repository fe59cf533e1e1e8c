/* Places a part after the end of the sum, and copies its metadata with shifted times. Equal caveats
 * are joined, and pooling also joins the recordings, and the notes that share a code. */
#include "model/merge_metadata.h"

static void add_recordings(struct profile *sum, const struct profile *part,
                           const struct position *position, bool is_first)
{
    for (size_t i = 0; i < part->recordings.count; i++) {
        struct recording recording = part->recordings.items[i];
        recording.format = profile_copy(sum, recording.format);
        recording.start += position->shift;
        recording.end += position->shift;
        bool replaces_blank = is_first && i == 0;
        if (position->is_pooled && !replaces_blank) {
            struct recording *pool = latest_recording(sum);
            pool->count += recording.count;
            pool->end = recording.end;
            pool->has_unix_time = false;
            scheduling_data_join(&pool->scheduling, recording.scheduling);
            if (pool->format != recording.format)
                pool->format = profile_copy(sum, "mixed");
            if (pool->sample_interval_ns != recording.sample_interval_ns)
                pool->sample_interval_ns = 0;
            continue;
        }
        recording.path = profile_copy(sum, recording.path);
        if (replaces_blank)
            *latest_recording(sum) = recording;
        else
            profile_check(sum, ARRAY_PUSH(&sum->recordings, recording));
    }
}

/* A caveat that is about no particular amount is the same whichever input it came with. */
static bool can_join(const struct note *known, const struct note *note, bool is_pooled)
{
    if (known->kind != note->kind || strcmp(known->code, note->code) != 0 ||
        (known->count == 0) != (note->count == 0) || known->is_elsewhere != note->is_elsewhere ||
        known->spares_slices != note->spares_slices ||
        known->counts_samples != note->counts_samples)
        return false;
    return is_pooled || (note->kind == NOTE_CAVEAT && note->count == 0 &&
                         strcmp(known->message, note->message) == 0);
}

static void add_note(struct profile *sum, struct note note, const struct position *position)
{
    for (size_t i = 0; i < sum->notes.count; i++) {
        struct note *known = &sum->notes.items[i];
        if (!can_join(known, &note, position->is_pooled))
            continue;
        known->count += note.count;
        known->is_at_least |= note.is_at_least;
        known->has_time = false;
        if (note.count == 0 && strcmp(known->message, note.message) == 0) {
            known->source = profile_copy(sum, NULL);
        } else if (!note_is_pooled(known)) {
            profile_note(sum, *known, "%s%s", POOLED_NOTE_PREFACE, known->message);
            if (!profile_failed(sum))
                sum->notes.items[i] = sum->notes.items[--sum->notes.count];
        }
        return;
    }
    note.start += position->shift;
    note.end += position->shift;
    profile_note(sum, note, "%s", note.message);
}

static void add_facts(struct profile *sum, const struct profile *part,
                      const struct position *position)
{
    for (size_t i = 0; i < part->facts.count; i++) {
        const struct fact *fact = &part->facts.items[i];
        struct fact copy = {placed_recording(position, fact->recording),
                            profile_copy(sum, fact->label), profile_copy(sum, fact->value)};
        profile_check(sum, ARRAY_PUSH(&sum->facts, copy));
    }
}

static void add_log(struct profile *sum, const struct profile *part,
                    const struct position *position)
{
    for (size_t i = 0; i < part->log.count; i++) {
        struct log_line line = part->log.items[i];
        line.time += position->shift;
        line.recording = placed_recording(position, line.recording);
        profile_add_log_line(sum, line);
    }
}

struct position merge_metadata(struct profile *sum, const struct profile *part, bool is_first,
                               bool is_pooled)
{
    struct position position = {.is_pooled = is_pooled};
    if (!is_first) {
        /* One tick apart, so that a sample at the very end stays in its own recording. */
        position.shift = profile_end(sum) + 1 - profile_start(part);
        position.first_recording = (uint32_t)sum->recordings.count;
    }
    add_recordings(sum, part, &position, is_first);
    for (size_t i = 0; i < part->notes.count; i++)
        add_note(sum, part->notes.items[i], &position);
    if (!is_pooled)
        add_facts(sum, part, &position);
    add_log(sum, part, &position);
    sum->narrowed_sample_count += part->narrowed_sample_count;
    if (!*sum->suggested_config)
        sum->suggested_config = profile_copy(sum, part->suggested_config);
    return position;
}
