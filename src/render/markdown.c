/* Tables as GitHub-flavoured Markdown, with the notes, since the page travels without them. */
#include "base/escape.h"
#include "render/layout.h"
#include "render/notes.h"

struct document {
    struct layout layout;
    struct text plain, line;
};

/* Whether a byte could begin markup, a link, a mention or an emoji, or end a cell. */
static bool is_special(const char *at, const char *start)
{
    if (*at == '.')
        return at - start >= 3 && strncmp(at - 3, "www", 3) == 0;
    if (*at == ':')
        return at[1] != ' ' && at[1] != ':' && (at == start || at[-1] != ':');
    return strchr("\\`*_[]<>|&~$#@!", *at) != NULL;
}

/* Moves what is in `plain` to the line, as text. Spaces in front are a tree's indentation. */
static void add_plain(struct document *document)
{
    const char *start = text_string(&document->plain);
    for (; *start == ' '; start++)
        text_add(&document->line, "&nbsp;");
    for (const char *at = start; *at; at++) {
        if (is_special(at, start))
            text_add_char(&document->line, '\\');
        text_add_char(&document->line, *at);
    }
    text_clear(&document->plain);
}

static void end_line(struct document *document, const char *ending)
{
    add_plain(document);
    fprintf(document->layout.rendering->stream, "%s%s\n", text_string(&document->line), ending);
    text_clear(&document->line);
}

/* Writes a row, or the titles if `row` is NULL. */
static void write_row(struct document *document, const struct cell *row)
{
    const struct layout *layout = &document->layout;
    for (size_t i = 0; i < layout->field_count; i++) {
        text_add(&document->line, i == 0 ? "| " : " | ");
        if (row)
            layout_append_cell(layout, &layout->fields[i], row, &document->plain);
        else
            text_add(&document->plain, layout->fields[i].title);
        add_plain(document);
    }
    end_line(document, " |");
}

static bool write_table(struct document *document, struct error *error)
{
    const struct layout *layout = &document->layout;
    write_row(document, NULL);
    for (size_t i = 0; i < layout->field_count; i++)
        text_add(&document->line, layout->fields[i].is_left_aligned ? "| :--- " : "| ---: ");
    end_line(document, "|");
    struct row_reader rows;
    const struct cell *row;
    rows_open(&rows, layout->rendering->table);
    while (rows.count < rendered_row_count(layout->rendering) && (row = rows_next(&rows)))
        write_row(document, row);
    return rows_close(&rows, error);
}

static void write_paragraph(struct document *document)
{
    if (document->plain.size == 0)
        return;
    text_add_char(&document->line, '\n');
    end_line(document, "");
}

static void write_notes(struct document *document, const struct profile *profile)
{
    for (size_t i = 0; i < profile->notes.count; i++) {
        const struct note *note = &profile->notes.items[i];
        if (note_is_repeat(profile, note))
            continue;
        text_printf(&document->line, "%s- **%s**: ", i == 0 ? "\n" : "",
                    note_kind_name(note->kind));
        append_note(profile, note, &document->plain);
        text_add(&document->plain, *note->advice ? " " : "");
        escape_printable(&document->plain, note->advice);
        end_line(document, "");
    }
}

bool render_markdown(const struct rendering *rendering, struct error *error)
{
    const struct table *table = rendering->table;
    struct document document = {0};
    if (!layout_plan(&document.layout, rendering, error))
        return false;
    text_add(&document.line, "### ");
    layout_heading(table, &document.plain);
    end_line(&document, table->row_count > 0 ? "\n" : "\n\nThere are no rows.");
    bool ok = table->row_count == 0 || write_table(&document, error);
    layout_omission(rendering, &document.plain);
    write_paragraph(&document);
    for (size_t i = 0; layout_footnote(&document.layout, i); i++) {
        escape_printable(&document.plain, layout_footnote(&document.layout, i));
        write_paragraph(&document);
    }
    if (rendering->profile)
        write_notes(&document, rendering->profile);
    ok = ok && (!(document.plain.failed || document.line.failed) || error_no_memory(error));
    text_free(&document.plain);
    text_free(&document.line);
    return ok;
}
