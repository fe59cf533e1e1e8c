/* The command `diff` assigns its inputs to the base and the new side, and prints the table that
 * compare/diff.c builds. Its JSON output also gets the verdicts on whole runs. */
#include "compare/diff.h"

#include "base/json.h"
#include "cli/compare_common.h"
#include "cli/subcommands.h"

struct diff_options {
    int of;
    double threshold_percent;
    struct pattern benchmark;
};

#define FIELD(name) offsetof(struct diff_options, name)

static const struct option_spec specs[] = {
    {"of", 0, OPTION_CHOICE, FIELD(of), "self|total", "which cost to compare (self)"},
    {"threshold", 0, OPTION_PERCENT, FIELD(threshold_percent), "PERCENT",
     "where there is noise, less is no change (5)"},
    {"benchmark", 0, OPTION_PATTERN, FIELD(benchmark), "NAME",
     "compare only this Jetpack benchmark"},
    {0},
};

static bool check_sides(struct compare_common *compare_common)
{
    struct command *command = &compare_common->command;
    string_list *sides = compare_common->sides;
    if (command->inputs.count == 2 && sides[SIDE_BASE].count + sides[SIDE_NEW].count == 0)
        return (ARRAY_PUSH(&sides[SIDE_BASE], command->inputs.items[0]) &&
                ARRAY_PUSH(&sides[SIDE_NEW], command->inputs.items[1])) ||
               error_no_memory(&command->error);
    if (command->inputs.count > 0)
        return error_set(&command->error, ERROR_USAGE,
                         "%s must come after --base or --new, unless there are just two inputs",
                         command->inputs.items[0]);
    return (compare_common->sides[SIDE_BASE].count > 0 &&
            compare_common->sides[SIDE_NEW].count > 0) ||
           error_set(&command->error, ERROR_USAGE, "both --base and --new are needed");
}

static json_t *json_of_side(const struct measure_change *entry, enum side side)
{
    return entry->is_lacking[side] ? json_null() : json_integer(entry->values[side]);
}

/* NULL when memory runs out. */
static json_t *json_of_measures(const struct diff *diff)
{
    json_t *list = json_array();
    for (size_t i = 0; i < diff->measures.count; i++) {
        const struct measure_change *entry = &diff->measures.items[i];
        const struct change *change = &entry->change;
        json_t *object = json_pack(
            "{s:s, s:o, s:o, s:o, s:o, s:s, s:b}", "measure", entry->measure->name, "benchmark",
            json_of_text(entry->benchmark), "unit", json_of_text(entry->unit), "base",
            json_of_side(entry, SIDE_BASE), "new", json_of_side(entry, SIDE_NEW), "verdict",
            verdict_name(change->verdict), "depends_on_loss", change->depends_on_loss);
        if (json_array_append_new(list, object) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static json_t *json_of_summary(const struct diff_request *request, const struct diff *diff)
{
    const size_t *runs = request->runs->counts;
    return json_pack("{s:o, s:s, s:b, s:{s:o, s:o}, s:s?, s:o}", "base_total",
                     json_of_count(diff->base_total), "of",
                     request->options.of == OF_SELF ? "self" : "total", "normalized",
                     request->options.normalizes, "runs", "base", json_of_count(runs[SIDE_BASE]),
                     "new", json_of_count(runs[SIDE_NEW]), "verdict",
                     worst_measure_verdict(&diff->measures), "measures", json_of_measures(diff));
}

static void compare(struct compare_common *compare_common, const struct diff_options *options)
{
    struct command *command = &compare_common->command;
    struct output output;
    if (!check_sides(compare_common) ||
        !compare_common_open_output(compare_common, compare_common->path, &output))
        return;
    const struct diff_request request = {
        &compare_common->runs,
        command->metric,
        &options->benchmark,
        {(enum weight_choice)options->of, compare_common->normalizes,
         options->threshold_percent / 100},
        format_is_for_people((enum table_format)compare_common->format) ||
            compare_common->format == FORMAT_HTML};
    command->load.read.needs |= NEED_ANDROID_SUMMARY;
    compare_common->benchmark = &options->benchmark;
    struct diff diff = {0};
    bool ok = compare_common_load(compare_common) && diff_build(&request, &diff, &command->error) &&
              compare_common_render(compare_common, &diff.table,
                                    (enum table_format)compare_common->format,
                                    json_of_summary(&request, &diff), output.stream);
    diff_free(&diff);
    command_close_output(command, &output, ok);
}

int command_diff(int argc, char **argv)
{
    struct diff_options options = {.of = OF_SELF, .threshold_percent = 100 * USUAL_THRESHOLD};
    const struct command_line line = {
        .program = "tracemill diff",
        .usage = "--base INPUT... --new INPUT... [OPTION]...\n       tracemill diff BASE NEW "
                 "[OPTION]...",
        .about = "Says which functions became slower or faster, allowing for noise. Each input is\n"
                 "one run, and a directory stands for its recordings.",
        .groups = &(struct option_group){"Diff", specs, &options},
    };
    struct compare_common compare_common;
    if (compare_common_begin(&compare_common, line, argc, argv))
        compare(&compare_common, &options);
    pattern_free(&options.benchmark);
    return compare_common_end(&compare_common);
}
