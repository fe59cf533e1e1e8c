#include "render/html/page.h"

#include "base/path.h"
#include "render/html/document.h"
#include "render/html/page_data.h"
#include "views/summary.h"

enum {
    MAX_SUMMARY_BYTES = DOCUMENT_MAX_HEADER_BYTES / 4,
    /* The topics of the summary that begin after this many lines are folded away. */
    UNFOLDED_SUMMARY_LINES = 4,
};

static void add_title(struct text *out, const struct profile *profile)
{
    const char *path = profile->recordings.items[0].path;
    uint64_t others = profile_recording_count(profile) - 1;
    html_add_text(out, "", *path_base_name(path) ? path_base_name(path) : path, "");
    if (others > 0)
        text_printf(out, " and %s", format_amount(others, "other recordings").text);
}

static bool add_summary(struct text *out, const struct profile *profile, struct error *error)
{
    struct table table;
    struct row_reader rows;
    size_t limit = out->size + MAX_SUMMARY_BYTES;
    bool is_folded = false;
    table_init(&table, profile, 0);
    summarize(profile, &table);
    rows_open(&rows, &table);
    text_add(out, "<div id=\"summary\"><dl>\n");
    for (const struct cell *row; out->size < limit && (row = rows_next(&rows));) {
        if (*row[0].text && !is_folded && rows.count > UNFOLDED_SUMMARY_LINES) {
            text_add(out, "</dl><details><summary>More about the recording</summary><dl>\n");
            is_folded = true;
        }
        if (*row[0].text)
            html_add_text(out, "<dt>", row[0].text, "</dt>");
        html_add_text(out, "<dd>", row[1].text, "</dd>\n");
    }
    if (rows.count < table.row_count)
        text_printf(out, "<dt>Left out</dt><dd>%s, which 'tracemill info' prints</dd>\n",
                    format_amount(table.row_count - rows.count, "more lines").text);
    text_add(out, is_folded ? "</dl></details></div>\n" : "</dl></div>\n");
    bool ok = rows_close(&rows, error) && error_forward(error, &table.failure);
    table_free(&table);
    return ok;
}

static bool add_header(struct text *out, const struct profile *profile, struct error *error)
{
    text_add(out, "<div class=\"columns\">\n");
    bool ok = add_summary(out, profile, error);
    html_add_notes(out, profile);
    text_add(out, "</div>\n");
    return ok;
}

bool render_narrowed_page(const struct profile *profile, size_t metric, const char *filters,
                          FILE *stream, struct error *error)
{
    struct document document = {.path_group = BUNDLE_PROFILE_PAGE};
    add_title(&document.title, profile);
    html_add_text(&document.title, "", filters, "");
    add_assets(&document.body, "profile.html");
    bool ok = add_header(&document.header, profile, error) &&
              page_data_build(&document.data, profile, metric, DOCUMENT_MAX_DATA_BYTES, error) &&
              document_write(&document, stream, error);
    document_free(&document);
    return ok;
}

bool render_page(const struct profile *profile, size_t metric, FILE *stream, struct error *error)
{
    return render_narrowed_page(profile, metric, "", stream, error);
}
