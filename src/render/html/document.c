/* Writes a page by filling the placeholders of page.html with its markup, data, styles and scripts.
 * It also escapes text for HTML, and marks up a profile's notes. */
#include "render/html/document.h"

#include "base/escape.h"
#include "render/notes.h"
#include "render/short_name.h"

enum {
    LONGEST_PARAGRAPH_COLUMNS = 2000,
    MAX_NOTES_BYTES = DOCUMENT_MAX_HEADER_BYTES / 4,
    /* Further notes are folded away, or they would push the profile off the screen. */
    UNFOLDED_NOTES = 3,
};

void html_add_text(struct text *out, const char *opening, const char *content, const char *closing)
{
    struct text printable = {0};
    shorten_text(&printable, content, LONGEST_PARAGRAPH_COLUMNS);
    text_add(out, opening);
    escape_xml(out, text_string(&printable));
    text_add(out, closing);
    out->failed |= printable.failed;
    text_free(&printable);
}

static void add_note(struct text *out, const struct profile *profile, const struct note *note)
{
    struct text message = {0};
    append_note(profile, note, &message);
    text_printf(out, "<p class=\"note %s\"><b>%s</b> ", note_kind_name(note->kind),
                note_kind_name(note->kind));
    html_add_text(out, "", text_string(&message), " ");
    html_add_text(out, "<span class=\"faint\">", note->advice, "</span> ");
    html_add_text(out, "<code>", note->code, "</code></p>\n");
    out->failed |= message.failed;
    text_free(&message);
}

void html_add_notes(struct text *out, const struct profile *profile)
{
    size_t limit = out->size + MAX_NOTES_BYTES;
    size_t count = 0;
    for (size_t i = 0; i < profile->notes.count; i++)
        count += !note_is_repeat(profile, &profile->notes.items[i]);
    size_t shown = 0;
    text_add(out, "<div id=\"notes\">\n");
    for (enum note_kind kind = NOTE_LOSS; kind <= NOTE_CAVEAT; kind++) {
        for (size_t i = 0; i < profile->notes.count && out->size < limit; i++) {
            const struct note *note = &profile->notes.items[i];
            if (note->kind != kind || note_is_repeat(profile, note))
                continue;
            if (shown++ == UNFOLDED_NOTES)
                text_printf(out, "<details><summary>%s%s</summary>\n",
                            format_amount(count - UNFOLDED_NOTES, "more notes").text,
                            kind == NOTE_LOSS ? ", with further losses" : "");
            add_note(out, profile, note);
        }
    }
    if (shown < count)
        text_printf(out, "<p>Left out: %s, which 'tracemill info' prints.</p>\n",
                    format_amount(count - shown, "more notes").text);
    text_add(out, shown > UNFOLDED_NOTES ? "</details></div>\n" : "</div>\n");
}

/* What stands for {{name}} in page.html. */
struct part {
    const char *name;
    const struct text *content;
};

static void fill_template(struct span rest, const struct part *parts, size_t count, FILE *stream)
{
    for (size_t start; (start = span_find(rest, "{{")) != SPAN_ABSENT;) {
        fwrite(rest.data, 1, start, stream);
        rest = span_after(rest, start + strlen("{{"));
        struct span name = span_first(rest, span_find(rest, "}}"));
        for (size_t i = 0; i < count; i++)
            if (span_is(name, parts[i].name))
                fputs(text_string(parts[i].content), stream);
        rest = span_after(rest, name.size + strlen("}}"));
    }
    fwrite(rest.data, 1, rest.size, stream);
}

bool document_write(const struct document *document, FILE *stream, struct error *error)
{
    struct text template = {0};
    struct text style = {0};
    struct text script = {0};
    add_assets(&template, "page.html");
    add_styles(&style, document->bundle);
    add_scripts(&script, document->bundle);
    const struct part parts[] = {
        {"title", &document->title}, {"header", &document->header},
        {"body", &document->body},   {"data", &document->data.text},
        {"style", &style},           {"script", &script},
    };
    bool ok = !template.failed;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        ok = ok && !parts[i].content->failed;
    if (ok)
        fill_template(text_span(&template), parts, COUNT_OF(parts), stream);
    text_free(&template);
    text_free(&style);
    text_free(&script);
    return ok || error_no_memory(error);
}

void document_free(struct document *document)
{
    text_free(&document->title);
    text_free(&document->header);
    text_free(&document->body);
    script_data_free(&document->data);
}
