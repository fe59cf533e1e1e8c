/* Writes the pruned call graph as DOT text. Font size shows a function's self cost, and colour its
 * total cost, or in a comparison how each changed. The caption says what was pruned. */
#include "render/picture/dot.h"

#include <math.h>

#include "base/path.h"
#include "base/text_width.h"
#include "render/picture/captions.h"
#include "render/picture/palette.h"
#include "render/short_name.h"

#define FONT "Helvetica"
#define POINTS_PER_INCH 72.0
#define COLUMN_EMS 0.6

enum {
    LINE_COLUMNS = 26,
    TITLE_COLUMNS = 100,
    LEAST_FONT_POINTS = 11,
    MOST_FONT_POINTS = 26,
    MOST_PEN_POINTS = 7,
    MOST_EDGE_WEIGHT = 100,
};

struct drawing {
    const struct picture_data *picture_data;
    const struct graph_options *options;
    struct call_graph graph;
    uint64_t total;
    double largest_self;
    struct text text; /* of the attribute that comes next */
    FILE *stream;
};

/* How one attribute spells what Graphviz would otherwise take for an escape or an entity. */
struct attribute {
    const char *name, *backslash, *ampersand, *line_end;
};

static const struct attribute label = {"label", "\\\\", "&amp;", "\\n"};
static const struct attribute left_label = {"label", "\\\\", "&amp;", "\\l"};
/* Graphviz decodes a tooltip twice. */
static const struct attribute tooltip = {"tooltip", "\\\\\\\\", "&amp;amp;", "\\n"};
static const struct attribute label_tooltip = {"labeltooltip", "\\\\\\\\", "&amp;amp;", "\\n"};

static void put_text(struct drawing *drawing, const struct attribute *attribute)
{
    const char *const spellings[] = {['\n'] = attribute->line_end,
                                     ['"'] = "\\\"",
                                     ['&'] = attribute->ampersand,
                                     ['\\'] = attribute->backslash};
    fprintf(drawing->stream, " %s=\"", attribute->name);
    for (size_t i = 0; i < drawing->text.size; i++) {
        unsigned char byte = (unsigned char)drawing->text.data[i];
        if (byte < COUNT_OF(spellings) && spellings[byte])
            fputs(spellings[byte], drawing->stream);
        else
            putc(byte, drawing->stream);
    }
    putc('"', drawing->stream);
    text_clear(&drawing->text);
}

static void append_omissions(const struct drawing *drawing, struct text *out)
{
    const struct call_graph *graph = &drawing->graph;
    if (graph->light_nodes > 0)
        text_printf(out, "Left out: %s under %g%% (--min-node).\n",
                    format_amount(graph->light_nodes, "functions").text,
                    drawing->options->min_node_percent);
    if (graph->surplus_nodes > 0)
        text_printf(out, "Left out: %s of less interest than these %zu (--max-nodes).\n",
                    format_amount(graph->surplus_nodes, "functions").text, graph->nodes.count);
    if (graph->light_edges > 0)
        text_printf(out, "Left out: %s under %g%% (--min-edge).\n",
                    format_amount(graph->light_edges, "edges").text,
                    drawing->options->min_edge_percent);
    if (graph->implied_edges > 0)
        text_printf(out, "Left out: %s beside a heavier path.\n",
                    format_amount(graph->implied_edges, "dashed edges").text);
}

static void write_caption(struct drawing *drawing, const char *title)
{
    struct text *text = &drawing->text;
    shorten_text(text, title, TITLE_COLUMNS);
    text_add_char(text, '\n');
    append_caption(text, drawing->picture_data);
    uint64_t shown = 0;
    for (size_t i = 0; i < drawing->graph.nodes.count; i++)
        shown += drawing->graph.nodes.items[i].cost.size.self;
    if (drawing->picture_data->is_comparison) {
        text_add(text, "Red grew and blue shrank. Larger text is more change in self cost.\n");
    } else if (drawing->total > 0) {
        text_add(text, "Self cost of the functions shown: ");
        append_cost(text, drawing->picture_data, shown, drawing->total);
        text_add(text, ".\nLarger text is more self cost; deeper colour is more total cost.\n");
    }
    if (drawing->graph.light_nodes + drawing->graph.surplus_nodes > 0)
        text_add(text, "A dashed edge passes through functions that are left out.\n");
    append_omissions(drawing, text);
    fputs("  graph [fontname=" FONT " fontsize=14 labelloc=t labeljust=l pad=0.2 ranksep=0.3",
          drawing->stream);
    put_text(drawing, &left_label);
    fputs("]\n", drawing->stream);
}

/* The size of the first line of a name: it ends after a scope, or after a word. */
static size_t first_line_size(struct span name)
{
    size_t size = 0;
    size_t fitting = text_start_within(name, LINE_COLUMNS).size;
    for (size_t i = 1; fitting < name.size && i + 1 < name.size; i++) {
        bool may_end = name.data[i] == '.' || name.data[i] == ' ' ||
                       span_ends_with(span_first(name, i + 1), "::");
        if (may_end && (size == 0 || i < fitting))
            size = i + 1;
    }
    return size ? size : name.size;
}

static void append_node_name(struct text *out, const struct profile *profile, function_id id)
{
    const struct function *function = function_at(profile, id);
    const char *module = path_base_name(module_at(profile, function->module)->path);
    struct text name = {0};
    append_brief_name(&name, function);
    for (struct span rest = text_span(&name); rest.size > 0;) {
        size_t size = function->is_unnamed ? rest.size : first_line_size(rest);
        text_printf(out, "%.*s\n", (int)size, rest.data);
        rest = span_after(rest, size);
    }
    out->failed |= name.failed;
    text_free(&name);
    if (function->inlining == INLINED_ALWAYS)
        text_add(out, "(inlined)\n");
    if (*module && !function->is_unnamed && function->kind != FUNCTION_JAVA) {
        text_add_char(out, '[');
        shorten_text(out, module, LINE_COLUMNS);
        text_add(out, "]\n");
    }
}

static void append_part(struct drawing *drawing, const struct graph_cost *cost, bool is_self)
{
    if (drawing->picture_data->is_comparison)
        append_change(&drawing->text, drawing->picture_data,
                      is_self ? cost->base.self : cost->base.total,
                      is_self ? cost->new.self : cost->new.total);
    else
        append_cost(&drawing->text, drawing->picture_data,
                    is_self ? cost->size.self : cost->size.total, drawing->total);
}

static colour cost_colour(const struct drawing *drawing, const struct graph_cost *cost)
{
    return drawing->picture_data->is_comparison
               ? change_colour(relative_change(cost->base.total, cost->new.total))
               : heat_colour((double)cost->size.total / (double)drawing->total);
}

/* What the size of a node's text shows. */
static double self_measure(const struct drawing *drawing, const struct graph_cost *cost)
{
    return drawing->picture_data->is_comparison
               ? fabs((double)cost->new.self - (double)cost->base.self)
               : (double)cost->size.self;
}

/* Graphviz measures text in the fonts at hand, which may lack a script that the reader's fonts
 * have. So a node with such text is given the room that its columns need. */
static void put_least_width(const struct drawing *drawing, double font_points)
{
    size_t columns = 0;
    for (struct span rest = text_span(&drawing->text); rest.size > 0;) {
        struct span line = span_take_field(&rest, '\n');
        size_t width = text_width(line);
        columns = width < line.size ? MAX_OF(columns, width) : columns;
    }
    if (columns > 0)
        fprintf(drawing->stream, " width=%.2f",
                (double)(columns + 2) * COLUMN_EMS * font_points / POINTS_PER_INCH);
}

static void write_node(struct drawing *drawing, size_t index)
{
    const struct graph_node *node = &drawing->graph.nodes.items[index];
    const struct graph_cost *cost = &node->cost;
    struct text *text = &drawing->text;
    double emphasis = sqrt(self_measure(drawing, cost) / drawing->largest_self);
    double font_points = LEAST_FONT_POINTS + (MOST_FONT_POINTS - LEAST_FONT_POINTS) * emphasis;
    fprintf(drawing->stream, "  n%zu [", index);
    append_node_name(text, drawing->picture_data->profile, node->function);
    put_least_width(drawing, font_points);
    if (cost->size.self > 0) {
        text_add(text, "self ");
        append_part(drawing, cost, true);
    }
    if (cost->size.total > cost->size.self) {
        text_add(text, cost->size.self > 0 ? "\ntotal " : "total ");
        append_part(drawing, cost, false);
    }
    if (cost->size.calls > 0)
        text_printf(text, "\n%s", format_amount(cost->size.calls, METRIC_CALLS).text);
    put_text(drawing, &label);
    append_function_in_full(text, drawing->picture_data->profile, node->function);
    put_text(drawing, &tooltip);
    colour fill = cost_colour(drawing, cost);
    fprintf(drawing->stream, " fontsize=%.0f fillcolor=\"#%06x\" color=\"#%06x\"]\n", font_points,
            fill, darker_colour(fill));
}

static void put_edge_tooltip(struct drawing *drawing, const struct graph_edge *edge,
                             const struct attribute *attribute)
{
    const struct profile *profile = drawing->picture_data->profile;
    const struct graph_node *nodes = drawing->graph.nodes.items;
    append_brief_name(&drawing->text, function_at(profile, nodes[edge->caller].function));
    text_add(&drawing->text, edge->skips ? " leads to " : " calls ");
    append_brief_name(&drawing->text, function_at(profile, nodes[edge->callee].function));
    put_text(drawing, attribute);
}

static void write_edge(struct drawing *drawing, const struct graph_edge *edge)
{
    struct text *text = &drawing->text;
    fprintf(drawing->stream, "  n%u -> n%u [", edge->caller, edge->callee);
    text_add(text, "  ");
    append_part(drawing, &edge->cost, false);
    if (edge->direct_calls > 0)
        text_printf(text, "\n  %s",
                    format_amount(edge->direct_calls, edge->skips ? "direct calls" : "calls").text);
    put_text(drawing, &label);
    put_edge_tooltip(drawing, edge, &tooltip);
    put_edge_tooltip(drawing, edge, &label_tooltip);
    double share = (double)edge->cost.size.total / (double)drawing->total;
    fprintf(drawing->stream, " weight=%.0f penwidth=%.1f color=\"#%06x\"%s]\n",
            1 + MOST_EDGE_WEIGHT * share, 1 + (MOST_PEN_POINTS - 1) * share,
            darker_colour(cost_colour(drawing, &edge->cost)), edge->skips ? " style=dashed" : "");
}

static void write_graph(struct drawing *drawing, const char *title)
{
    const struct call_graph *graph = &drawing->graph;
    for (size_t i = 0; i < graph->nodes.count; i++)
        drawing->largest_self =
            fmax(drawing->largest_self, self_measure(drawing, &graph->nodes.items[i].cost));
    fputs("digraph \"Call graph\" {\n", drawing->stream);
    write_caption(drawing, title);
    fputs("  node [fontname=" FONT " shape=box style=\"filled,rounded\"]\n"
          "  edge [fontname=" FONT " fontsize=10]\n",
          drawing->stream);
    for (size_t i = 0; i < graph->nodes.count; i++)
        write_node(drawing, i);
    for (size_t i = 0; i < graph->edges.count; i++)
        write_edge(drawing, &graph->edges.items[i]);
    fputs("}\n", drawing->stream);
}

bool render_dot(const struct picture_data *picture_data, const struct graph_options *options,
                const char *title, FILE *stream, struct error *error)
{
    struct drawing drawing = {.picture_data = picture_data,
                              .options = options,
                              .total = profile_total(picture_data->profile, picture_data->metric),
                              .largest_self = picture_data->resolution,
                              .stream = stream};
    bool ok = call_graph_build(picture_data, options, &drawing.graph);
    if (ok)
        write_graph(&drawing, title);
    ok = ok && !drawing.text.failed;
    call_graph_free(&drawing.graph);
    text_free(&drawing.text);
    return ok || error_no_memory(error);
}
