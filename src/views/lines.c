/* The view `lines`: the cost of each source line. */
#include "views/cost_columns.h"
#include "views/view_options.h"

struct places {
    struct interner keys;
    frame_list frames; /* one for each place, whose group is its position from 1 */
    uint32_t *by_frame;
};

/* Frames that differ only in being inlined are one place. 0 when memory runs out. */
static uint32_t place_of(struct places *places, const struct profile *profile, frame_id id)
{
    const struct frame *frame = frame_at(profile, id);
    const uintptr_t key[] = {frame->function, frame->line, (uintptr_t)frame->file};
    uint32_t place = interner_add(&places->keys, INTERNER_KEY(key));
    return place <= places->frames.count || ARRAY_PUSH(&places->frames, id) ? place : 0;
}

static bool find_places(struct places *places, const struct profile *profile, const bool *is_chosen)
{
    places->by_frame = calloc(profile->names.frames.count, sizeof *places->by_frame);
    bool ok = places->by_frame != NULL;
    for (frame_id frame = 1; ok && frame < profile->names.frames.count; frame++) {
        if (!is_chosen[frame_at(profile, frame)->function])
            continue;
        places->by_frame[frame] = place_of(places, profile, frame);
        ok = places->by_frame[frame] != 0;
    }
    return ok;
}

static void add_columns(struct table *table)
{
    static const struct column columns[] = {
        {.key = "file", .type = COLUMN_PATH, .title = "line"},
        {.key = "line", .type = COLUMN_LINE},
        {.key = "self", .type = COLUMN_WEIGHT},
        {.key = "total", .type = COLUMN_WEIGHT},
    };
    table_add_function_columns(table);
    table_add_columns(table, columns, COUNT_OF(columns));
}

/* Returns whether any row has a line, or is a slice with a place. */
static bool add_rows(struct table *table, const struct profile *profile, const frame_list *frames,
                     const struct cost *costs)
{
    bool has_lines = false;
    for (size_t i = 0; i < frames->count; i++) {
        const struct frame *frame = frame_at(profile, frames->items[i]);
        const struct cost *cost = &costs[i + 1];
        if (cost->total == 0)
            continue;
        struct cell row[TABLE_MAX_COLUMNS];
        struct cell *cell = function_cells(row, profile, frame->function);
        *cell++ =
            text_cell(*frame->file ? frame->file : function_at(profile, frame->function)->file);
        *cell++ = optional_cell(frame->line, frame->line != 0);
        *cell++ = number_cell(cost->self);
        *cell = number_cell(cost->total);
        table_add_row(table, row);
        has_lines |=
            frame->line != 0 ||
            (*frame->file && function_at(profile, frame->function)->kind == FUNCTION_SLICE);
    }
    return has_lines;
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    struct profile *profile = request->profile;
    struct places places = {0};
    bool *is_chosen = choose_functions(request);
    struct cost *costs =
        is_chosen && find_places(&places, profile, is_chosen)
            ? sum_frames(profile, request->metric, places.by_frame, places.frames.count + 1)
            : NULL;
    bool ok = costs || error_no_memory(error);
    add_columns(table);
    if (ok && !add_rows(table, profile, &places.frames, costs) && table->row_count > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "no-lines",
                                   .advice = advice_on_lines(profile)},
                     "No line numbers are known, so each row is a whole function.");
    sort_by_cost(table);
    free(costs);
    free(is_chosen);
    interner_free(&places.keys);
    ARRAY_FREE(&places.frames);
    free(places.by_frame);
    return ok;
}

const struct view lines_view = {
    .name = "lines", .summary = "Lines of source code", .needs = NEED_LINES, .build = build};
