#include "render/render.h"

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
        return render_markdown(rendering, error);
    default:
        return render_text(rendering, error);
    }
}
