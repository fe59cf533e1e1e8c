/* Writes tracks of labelled bars, in the form that web/tracks.js reads. A track holds the bars of
 * one kind and one thread. */
#ifndef RENDER_HTML_TRACK_WRITER_H
#define RENDER_HTML_TRACK_WRITER_H

#include "render/picture/palette.h"
#include "render/web/script_data.h"

enum track_kind { TRACK_LOSSES, TRACK_STARTUPS, TRACK_FRAMES, TRACK_STATES, TRACK_KIND_COUNT };

struct bar {
    enum track_kind kind;
    thread_id thread;    /* 0 for a track of the whole recording */
    uint64_t start, end; /* on the timeline's clock */
    const char *label;
    const char *detail; /* follows the label as long as there is room for details; may be NULL */
    colour fill;
    uint64_t number; /* follows both, unless it is 0 */
};

struct track_writer {
    const struct profile *profile;
    struct script_data list, labels; /* the contents of two arrays */
    uint32_t *numbers;               /* by thread and kind, from 1 */
    uint32_t count;
    struct interner known_labels;
    uint32_t label_count;
    struct text bars, key;
    uint64_t last_start;
};

/* False when memory runs out. Close the writer either way. */
bool track_writer_open(struct track_writer *writer, const struct profile *profile);
void track_writer_add(struct track_writer *writer, const struct bar *bar);
/* Appends the members `tracks`, `labels` and `bars` to `json`, which records any failure. */
void track_writer_close(struct track_writer *writer, struct script_data *json);

#endif
