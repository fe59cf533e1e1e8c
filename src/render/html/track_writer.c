/* Encodes bars as varints, each with its start relative to that of the bar before. Tracks and
 * labels are listed once as JSON, and bars refer to them by number. */
#include "render/html/track_writer.h"

#include "render/web/packed.h"

enum { MOST_DETAILED_LABELS = 400 };

/* `owner` says where the page puts a track: over all lanes, over those of a process, or in one. */
static const struct {
    const char *title, *owner;
} track_kinds[TRACK_KIND_COUNT] = {
    [TRACK_LOSSES] = {"Losses", "recording"},
    [TRACK_STARTUPS] = {"Startups", "recording"},
    [TRACK_FRAMES] = {"Frames", "process"},
    [TRACK_STATES] = {"States", "thread"},
};

static void add_process(struct script_data *list, const struct thread *thread)
{
    script_data_open(list, "\"process\":");
    script_data_add_text(list, thread->process);
    if (thread->pid != NO_TASK_ID)
        text_printf(&list->text, ",\"pid\":%lld", (long long)thread->pid);
}

static uint32_t number_track(struct track_writer *writer, const struct bar *bar)
{
    uint32_t *number = &writer->numbers[(size_t)bar->thread * TRACK_KIND_COUNT + bar->kind];
    if (*number == 0) {
        *number = ++writer->count;
        script_data_open(&writer->list, "{");
        text_printf(&writer->list.text, "\"title\":\"%s\",\"owner\":\"%s\",\"thread\":%u",
                    track_kinds[bar->kind].title, track_kinds[bar->kind].owner, bar->thread);
        if (bar->kind == TRACK_FRAMES)
            add_process(&writer->list, thread_at(writer->profile, bar->thread));
        text_add_char(&writer->list.text, '}');
    }
    return *number - 1;
}

static uint32_t number_label(struct track_writer *writer, const struct bar *bar)
{
    text_clear(&writer->key);
    text_append(&writer->key, (struct span){(const char *)&bar->fill, sizeof bar->fill});
    text_add(&writer->key, bar->label);
    if (bar->detail && *bar->detail && writer->label_count < MOST_DETAILED_LABELS)
        text_printf(&writer->key, ": %s", bar->detail);
    uint32_t number = interner_add(&writer->known_labels, text_span(&writer->key));
    writer->bars.failed |= number == 0 || writer->key.failed;
    if (number > writer->label_count && !writer->key.failed) {
        writer->label_count = number;
        script_data_open(&writer->labels, "{\"name\":");
        script_data_add_text(&writer->labels, writer->key.data + sizeof bar->fill);
        text_printf(&writer->labels.text, ",\"colour\":%u}", bar->fill);
    }
    return number - 1;
}

/* The fields are those that web/tracks.js lists. */
void track_writer_add(struct track_writer *writer, const struct bar *bar)
{
    uint64_t origin = profile_start(writer->profile);
    uint64_t start = MAX_OF(bar->start, origin) - origin;
    uint64_t last = writer->last_start;
    const uint64_t fields[] = {
        number_track(writer, bar),
        start >= last ? 2 * (start - last) : 2 * (last - start) - 1,
        MAX_OF(bar->end, origin + start) - origin - start,
        number_label(writer, bar),
        bar->number,
    };
    varints_add(&writer->bars, fields, COUNT_OF(fields));
    writer->last_start = start;
}

bool track_writer_open(struct track_writer *writer, const struct profile *profile)
{
    *writer = (struct track_writer){
        .profile = profile,
        .numbers = calloc(profile->threads.count * TRACK_KIND_COUNT, sizeof *writer->numbers)};
    return writer->numbers != NULL;
}

void track_writer_close(struct track_writer *writer, struct script_data *json)
{
    script_data_open(json, "\"tracks\":");
    text_printf(&json->text, "[%s],\"labels\":[%s],\"bars\":", text_string(&writer->list.text),
                text_string(&writer->labels.text));
    add_packed(&json->text, &writer->bars);
    json->text.failed |= writer->list.text.failed || writer->labels.text.failed;
    script_data_free(&writer->list);
    script_data_free(&writer->labels);
    free(writer->numbers);
    interner_free(&writer->known_labels);
    text_free(&writer->bars);
    text_free(&writer->key);
}
