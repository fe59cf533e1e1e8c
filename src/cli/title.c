/* Builds the default title of a picture or a page from the name of the first input and the
 * filtering options, which are spelled as on the command line. */
#include "cli/title.h"

void name_inputs(struct text *title, const string_list *inputs)
{
    struct span path = span_of(inputs->count > 0 ? inputs->items[0] : "");
    while (path.size > 1 && span_ends_with(path, "/"))
        path.size--;
    size_t slash = span_find_last(path, '/');
    text_append(title, span_is(path, "-") ? span_of("standard input")
                                          : span_after(path, slash == SPAN_ABSENT ? 0 : slash + 1));
    if (inputs->count > 1)
        text_printf(title, " and %zu more", inputs->count - 1);
}

void name_filters(struct text *title, const struct load_options *load)
{
    const struct pattern *patterns = load->filters.patterns;
    const char *const filters[][2] = {
        {"focus", patterns[FILTER_FOCUS].source},
        {"ignore", patterns[FILTER_IGNORE].source},
        {"hide", patterns[FILTER_HIDE].source},
        {"show", patterns[FILTER_SHOW].source},
        {"since", load->since.source},
        {"until", load->until.source},
        {"during", load->during.source},
        {"startup", load->startup.source},
        {"frame", load->frame.source},
        {"test", load->testrun.test.source},
        {"idle", load->idle == IDLE_DROP ? "drop" : NULL},
    };
    for (size_t i = 0; i < load->tasks.processes.count; i++)
        text_printf(title, " --process %s", load->tasks.processes.items[i]);
    for (size_t i = 0; i < load->tasks.threads.count; i++)
        text_printf(title, " --thread %s", load->tasks.threads.items[i]);
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        if (filters[i][1])
            text_printf(title, " --%s %s", filters[i][0], filters[i][1]);
}
