#include "render/html/timeline_tracks.h"

#include "render/picture/palette.h"
#include "render/web/packed.h"

enum { LOSS_CELLS = 4096, MOST_LABELS = 500 };

enum track_kind { TRACK_LOSSES, TRACK_KIND_COUNT };

/* `owner` says where the page puts it: over all lanes, over those of a process, or in one. */
static const struct {
    const char *title, *owner;
} track_kinds[TRACK_KIND_COUNT] = {
    [TRACK_LOSSES] = {"Losses", "recording"},
};

/* Its times are on the timeline's clock. */
struct bar {
    enum track_kind kind;
    thread_id thread;
    uint64_t start, end;
    const char *label;
    colour fill;
    uint64_t number; /* shown after the label, unless it is 0 */
};

struct tracks {
    const struct profile *profile;
    struct script_data list, labels; /* the contents of two arrays */
    uint32_t *numbers;               /* by thread and kind, from 1 */
    uint32_t count;
    struct interner known_labels;
    uint32_t label_count;
    struct text bars, key;
    uint64_t last_start;
};

static uint32_t number_track(struct tracks *tracks, const struct bar *bar)
{
    uint32_t *number = &tracks->numbers[(size_t)bar->thread * TRACK_KIND_COUNT + bar->kind];
    if (*number == 0) {
        *number = ++tracks->count;
        script_data_open(&tracks->list, "{");
        text_printf(&tracks->list.text, "\"title\":\"%s\",\"owner\":\"%s\",\"thread\":%u}",
                    track_kinds[bar->kind].title, track_kinds[bar->kind].owner, bar->thread);
    }
    return *number - 1;
}

/* Past the limit, a bar has only its colour and the title of its track. */
static uint32_t number_label(struct tracks *tracks, const struct bar *bar)
{
    const char *text =
        tracks->label_count < MOST_LABELS ? bar->label : track_kinds[bar->kind].title;
    text_clear(&tracks->key);
    text_append(&tracks->key, (struct span){(const char *)&bar->fill, sizeof bar->fill});
    text_add(&tracks->key, text);
    uint32_t number = interner_add(&tracks->known_labels, text_span(&tracks->key));
    tracks->bars.failed |= number == 0 || tracks->key.failed;
    if (number > tracks->label_count) {
        tracks->label_count = number;
        script_data_open(&tracks->labels, "{\"name\":");
        script_data_add_text(&tracks->labels, text);
        text_printf(&tracks->labels.text, ",\"colour\":%u}", bar->fill);
    }
    return number - 1;
}

/* The fields are those that web/tracks.js lists. */
static void add_bar(struct tracks *tracks, struct bar bar)
{
    uint64_t origin = profile_start(tracks->profile);
    uint64_t start = MAX_OF(bar.start, origin) - origin;
    uint64_t last = tracks->last_start;
    const uint64_t fields[] = {
        number_track(tracks, &bar),
        start >= last ? 2 * (start - last) : 2 * (last - start) - 1,
        MAX_OF(bar.end, origin + start) - origin - start,
        number_label(tracks, &bar),
        bar.number,
    };
    varints_add(&tracks->bars, fields, COUNT_OF(fields));
    tracks->last_start = start;
}

/* Samples can be lost by the million, so those that lie close together make one bar. */
static bool add_lost_samples(struct tracks *tracks, bool *has_any, struct error *error)
{
    const struct profile *profile = tracks->profile;
    uint64_t origin = profile_start(profile);
    uint64_t cell_length = (MAX_OF(profile_end(profile), origin) - origin) / LOSS_CELLS + 1;
    struct bar *cells = calloc(LOSS_CELLS, sizeof *cells);
    if (!cells)
        return error_no_memory(error);
    struct input losses;
    spool_read(&profile->timeline.losses, 0, &losses);
    for (struct loss loss; timeline_next_loss(&losses, &loss); *has_any = true) {
        uint64_t index = (MAX_OF(loss.time, origin) - origin) / cell_length;
        struct bar *cell = &cells[MIN_OF(index, (uint64_t)LOSS_CELLS - 1)];
        *cell = (struct bar){.kind = TRACK_LOSSES,
                             .start = cell->label ? MIN_OF(cell->start, loss.time) : loss.time,
                             .end = MAX_OF(cell->end, loss.time),
                             .label = "Samples lost:",
                             .fill = COLOUR_BAD,
                             .number = cell->number + loss.count};
    }
    for (size_t i = 0; i < LOSS_CELLS; i++)
        if (cells[i].number > 0)
            add_bar(tracks, cells[i]);
    free(cells);
    bool ok = error_forward(error, &losses.failure);
    input_close(&losses);
    return ok;
}

static bool add_losses(struct tracks *tracks, struct error *error)
{
    bool has_lost_samples = false;
    if (!add_lost_samples(tracks, &has_lost_samples, error))
        return false;
    for (size_t i = 0; i < MIN_OF(tracks->profile->notes.count, (size_t)LOSS_CELLS); i++) {
        const struct note *note = &tracks->profile->notes.items[i];
        if (note->kind == NOTE_LOSS && note->has_time &&
            !(note->counts_samples && has_lost_samples))
            add_bar(tracks, (struct bar){TRACK_LOSSES, 0, note->start, note->end, note->code,
                                         COLOUR_BAD, 0});
    }
    return true;
}

bool timeline_tracks_pack(struct script_data *data, const struct profile *profile,
                          struct error *error)
{
    struct tracks tracks = {
        .profile = profile,
        .numbers = calloc(profile->threads.count * TRACK_KIND_COUNT, sizeof *tracks.numbers)};
    bool ok = tracks.numbers ? add_losses(&tracks, error) : error_no_memory(error);
    text_printf(&data->text,
                "\"tracks\":[%s],\"labels\":[%s],\"bars\":", text_string(&tracks.list.text),
                text_string(&tracks.labels.text));
    add_packed(&data->text, &tracks.bars);
    data->text.failed |= tracks.list.text.failed || tracks.labels.text.failed;
    script_data_free(&tracks.list);
    script_data_free(&tracks.labels);
    free(tracks.numbers);
    interner_free(&tracks.known_labels);
    text_free(&tracks.bars);
    text_free(&tracks.key);
    return ok;
}
