/* tracemill graph: draws a call graph. */
#include "cli/picture.h"
#include "cli/subcommands.h"
#include "render/picture/dot.h"
#include "render/picture/graphviz.h"

#define FORMATS "dot|svg|png"
enum { AS_DOT, AS_SVG, AS_PNG };

struct graph_request {
    struct picture_options picture;
    struct graph_options pruning;
};

#define FIELD(name) offsetof(struct graph_request, name)

static const struct option_spec specs[] = {
    {"format", 0, OPTION_CHOICE, FIELD(picture.format), FORMATS,
     "by default FILE's extension decides, else dot"},
    {"min-node", 0, OPTION_PERCENT, FIELD(pruning.min_node_percent), "PERCENT",
     "leave out functions with a lower total (0.5)"},
    {"min-edge", 0, OPTION_PERCENT, FIELD(pruning.min_edge_percent), "PERCENT",
     "leave out lighter edges (0.1)"},
    {"max-nodes", 0, OPTION_COUNT, FIELD(pruning.max_nodes), "COUNT",
     "draw no more functions; 0 is all (80)"},
    {0},
};

static bool draw(const struct picture_options *options, const struct picture_data *picture_data,
                 FILE *stream, struct error *error)
{
    const struct graph_options *pruning = &((const struct graph_request *)options)->pruning;
    if (options->format == AS_DOT)
        return render_dot(picture_data, pruning, options->title, stream, error);
    struct graphviz graphviz = {0};
    bool ok = graphviz_open(&graphviz, error) &&
              render_dot(picture_data, pruning, options->title, graphviz.source, error) &&
              graphviz_run(&graphviz, options->format == AS_SVG ? "svg" : "png", stream, error);
    graphviz_close(&graphviz);
    return ok;
}

int command_graph(int argc, char **argv)
{
    struct graph_request request = {
        .pruning = {.min_node_percent = 0.5, .min_edge_percent = 0.1, .max_nodes = 80}};
    const struct picture_command command = {
        .program = "tracemill graph",
        .file_name = "graph",
        .about = "Draws who calls whom, and at what cost. SVG and PNG need Graphviz.",
        .formats = FORMATS,
        .specs = specs,
        .options = &request.picture,
        .draw = draw,
    };
    return run_picture_command(&command, argc, argv);
}
