/* Passes a table to the writer for its format. Text and Markdown are written one table at a time,
 * so the details are put in order around the main table here. */
#include "render/render.h"

/* The table and its details, with the notes after the last. */
static bool render_for_people(bool (*render)(const struct rendering *, struct error *),
                              const struct rendering *whole, struct error *error)
{
    const struct table *table = whole->table;
    size_t own_place = 0;
    while (own_place < table->details.count && table->details.items[own_place]->comes_first)
        own_place++;
    bool ok = true;
    for (size_t place = 0; ok && place <= table->details.count; place++) {
        struct rendering part = *whole;
        if (place != own_place) {
            part.table = table->details.items[place - (place > own_place)];
            part.options.row_limit = 0;
        }
        part.profile = place == table->details.count ? whole->profile : NULL;
        fputs(place > 0 ? "\n" : "", part.stream);
        ok = render(&part, error);
    }
    return ok;
}

bool render_table(enum table_format format, const struct rendering *rendering, struct error *error)
{
    switch (format) {
    case FORMAT_TSV:
        return render_tsv(rendering, error);
    case FORMAT_CSV:
        return render_csv(rendering, error);
    case FORMAT_JSON:
        return render_json(rendering, error);
    case FORMAT_MARKDOWN:
        return render_for_people(render_markdown, rendering, error);
    default:
        return render_for_people(render_text, rendering, error);
    }
}
