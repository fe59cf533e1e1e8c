/* Assembles a profile's page. The summary, the notes and the Android tables are written as HTML,
 * and the rest is data from page_data.c, which the page's scripts draw. */
#include "render/html/page.h"

#include "base/path.h"
#include "model/needs.h"
#include "render/app.h"
#include "render/html/android_tables.h"
#include "render/html/document.h"
#include "render/html/page_data.h"
#include "views/summary.h"

enum {
    MAX_SUMMARY_BYTES = DOCUMENT_MAX_HEADER_BYTES / 4,
    MAX_TABLES_BYTES = DOCUMENT_MAX_HEADER_BYTES / 4,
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

/* The tables are made first, since they may add notes. */
static bool add_header(struct text *out, struct profile *profile, struct error *error)
{
    struct text tables = {0};
    text_add(out, "<div class=\"columns\">\n");
    bool ok = html_add_android_tables(&tables, profile, MAX_TABLES_BYTES, error) &&
              add_summary(out, profile, error);
    html_add_notes(out, profile);
    text_printf(out, "</div>\n<div id=\"android\">%s</div>\n", text_string(&tables));
    out->failed |= tables.failed;
    text_free(&tables);
    return ok;
}

/* The app's main thread, or 0. */
static thread_id find_app(struct profile *profile)
{
    struct android_summary summary = {0};
    android_summarize(&summary, profile);
    struct android_app app = find_app_to_show(&summary, profile);
    android_summary_free(&summary);
    return app.main_thread;
}

unsigned page_needs(void)
{
    return NEED_TIMELINE | NEED_INTERVALS(INTERVAL_STATE) | NEED_ANDROID_SUMMARY |
           android_tables_needs();
}

bool render_page(struct profile *profile, size_t metric, const char *filters, FILE *stream,
                 struct error *error)
{
    struct document document = {.bundle = BUNDLE_PROFILE_PAGE};
    add_title(&document.title, profile);
    html_add_text(&document.title, "", filters, "");
    add_assets(&document.body, "profile.html");
    const struct page_request request = {profile, metric, find_app(profile),
                                         DOCUMENT_MAX_DATA_BYTES};
    bool ok = add_header(&document.header, profile, error) &&
              error_forward(error, &profile->failure) &&
              page_data_build(&document.data, &request, error) &&
              document_write(&document, stream, error);
    document_free(&document);
    return ok;
}
