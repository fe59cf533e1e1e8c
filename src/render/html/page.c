#include "render/html/page.h"

#include "analysis/summary.h"
#include "base/escape.h"
#include "base/path.h"
#include "render/html/page_data.h"
#include "render/notes.h"
#include "render/short_name.h"
#include "render/web/assets.h"

enum {
    MAX_DATA_BYTES = 4400 * 1000,
    MAX_PROSE_BYTES = 200 * 1000, /* of the summary, and again of the notes */
    LONGEST_PARAGRAPH_CHARACTERS = 2000,
};

static void add_element(struct text *out, const char *opening, const char *content,
                        const char *closing)
{
    struct text printable = {0};
    shorten_text(&printable, content, LONGEST_PARAGRAPH_CHARACTERS);
    text_add(out, opening);
    escape_xml(out, text_string(&printable));
    text_add(out, closing);
    out->failed |= printable.failed;
    text_free(&printable);
}

static void add_title(struct text *out, const struct profile *profile)
{
    const char *path = profile->recordings.items[0].path;
    uint64_t others = profile_recording_count(profile) - 1;
    add_element(out, "", *path_base_name(path) ? path_base_name(path) : path, "");
    if (others > 0)
        text_printf(out, " and %s", spell_amount(others, "other recordings").text);
}

static bool add_summary(struct text *out, const struct profile *profile, struct error *error)
{
    struct table table;
    struct row_reader rows;
    table_init(&table, profile, 0);
    summarize(profile, &table);
    rows_open(&rows, &table);
    for (const struct cell *row; out->size < MAX_PROSE_BYTES && (row = rows_next(&rows));) {
        if (*row[0].text)
            add_element(out, "<dt>", row[0].text, "</dt>");
        add_element(out, "<dd>", row[1].text, "</dd>\n");
    }
    if (rows.count < table.row_count)
        text_printf(out, "<dt>Left out</dt><dd>%s, which 'tracemill info' prints</dd>\n",
                    spell_amount(table.row_count - rows.count, "more lines").text);
    bool ok = rows_close(&rows, error) && error_forward(error, &table.failure);
    table_free(&table);
    return ok;
}

static void add_note(struct text *out, const struct profile *profile, const struct note *note)
{
    struct text message = {0};
    spell_note(profile, note, &message);
    text_printf(out, "<li class=\"%s\"><b>%s</b> ", note_kind_name(note->kind),
                note_kind_name(note->kind));
    add_element(out, "", text_string(&message), " ");
    add_element(out, "<span class=\"faint\">", note->advice, "</span> ");
    add_element(out, "<code>", note->code, "</code></li>\n");
    out->failed |= message.failed;
    text_free(&message);
}

static void add_notes(struct text *out, const struct profile *profile)
{
    size_t shown = 0;
    for (enum note_kind kind = NOTE_LOSS; kind <= NOTE_CAVEAT; kind++) {
        for (size_t i = 0; i < profile->notes.count && out->size < MAX_PROSE_BYTES; i++) {
            if (profile->notes.items[i].kind == kind) {
                add_note(out, profile, &profile->notes.items[i]);
                shown++;
            }
        }
    }
    if (shown < profile->notes.count)
        text_printf(out, "<li>Left out: %s, which 'tracemill info' prints.</li>\n",
                    spell_amount(profile->notes.count - shown, "more notes").text);
}

/* What stands for {{name}} in page.html. Several parts of one name follow each other. */
struct part {
    const char *name, *content;
};

static void fill_template(const struct part *parts, size_t count, FILE *stream)
{
    struct span rest = span_of(asset_page_html);
    for (size_t start; (start = span_find(rest, "{{")) != SPAN_ABSENT;) {
        fwrite(rest.data, 1, start, stream);
        rest = span_after(rest, start + strlen("{{"));
        struct span name = span_first(rest, span_find(rest, "}}"));
        for (size_t i = 0; i < count; i++)
            if (span_is(name, parts[i].name))
                fputs(parts[i].content, stream);
        rest = span_after(rest, name.size + strlen("}}"));
    }
    fwrite(rest.data, 1, rest.size, stream);
}

bool render_narrowed_page(const struct profile *profile, size_t metric, const char *filters,
                          FILE *stream, struct error *error)
{
    struct text title = {0};
    struct text summary = {0};
    struct text notes = {0};
    struct script_data data = {0};
    add_title(&title, profile);
    add_element(&title, "", filters, "");
    add_notes(&notes, profile);
    bool ok = add_summary(&summary, profile, error) &&
              page_data_build(&data, profile, metric, MAX_DATA_BYTES) && !title.failed &&
              !summary.failed && !notes.failed;
    const struct part parts[] = {
        {"title", text_string(&title)}, {"summary", text_string(&summary)},
        {"notes", text_string(&notes)}, {"data", text_string(&data.text)},
        {"style", asset_flame_css},     {"style", asset_page_css},
        {"script", asset_common_js},    {"script", asset_flame_js},
        {"script", asset_page_js},
    };
    if (ok)
        fill_template(parts, COUNT_OF(parts), stream);
    text_free(&title);
    text_free(&summary);
    text_free(&notes);
    script_data_free(&data);
    return ok || error_no_memory(error);
}

bool render_page(const struct profile *profile, size_t metric, FILE *stream, struct error *error)
{
    return render_narrowed_page(profile, metric, "", stream, error);
}
