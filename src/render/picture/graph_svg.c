/* Graphviz starts each element on a line of its own and escapes all text, so lines are enough to
 * go by. */
#include "render/picture/graph_svg.h"

#include "render/web/assets.h"

/* The first line of the caption, still escaped. */
static struct span find_title(struct span picture)
{
    struct span rest = span_after(picture, span_find(picture, "\n<text "));
    span_take_field(&rest, '>');
    return span_take_field(&rest, '<');
}

/* The root keeps its viewBox and loses its size, so that even a still picture fits its window.
 * Each <title> goes, since it would show an id such as "n3->n7" as a tooltip. */
static void add_line(struct text *out, struct span line, struct span picture)
{
    if (span_starts_with(line, "<svg width=") && span_ends_with(line, "pt\"")) {
        text_add(out, "<svg\n");
        return;
    }
    if (span_starts_with(line, "<title>"))
        return;
    if (span_starts_with(line, "<g id=\"graph0\"")) {
        text_printf(out, "<title>%.*s</title>\n<style><![CDATA[\n", SPAN_ARGS(find_title(picture)));
        add_styles(out, BUNDLE_GRAPH_PICTURE);
        text_add(out, "]]></style>\n");
    } else if (span_is(line, "</svg>")) {
        text_add(out, "<script><![CDATA[\n");
        add_scripts(out, BUNDLE_GRAPH_PICTURE);
        text_add(out, "]]></script>\n");
    }
    text_append(out, line);
    text_add_char(out, '\n');
}

void graph_svg_add_script(struct text *picture)
{
    struct text live = {.failed = picture->failed};
    for (struct span rest = text_span(picture); rest.size > 0;)
        add_line(&live, span_take_field(&rest, '\n'), text_span(picture));
    text_free(picture);
    *picture = live;
}
