/* Runs the commands `flame` and `graph`, apart from the drawing itself. It chooses the output's
 * path and format, loads the inputs, and overlays them if there is a base or --by-thread. */
#include "cli/picture.h"

#include <strings.h>
#include <unistd.h>

#include "base/path.h"
#include "cli/title.h"

#define FIELD(name) offsetof(struct picture_options, name)

static const struct option_spec output_specs[] = {
    {"output", 'o', OPTION_TEXT, FIELD(path), "FILE",
     "by default a pipe, or on a terminal a new file"},
    {"title", 0, OPTION_TEXT, FIELD(title), "TEXT", "the heading (the inputs and the filters)"},
    {0},
};

static const struct option_spec compare_common_specs[] = {
    {"base", 0, OPTION_INPUTS, FIELD(base), "INPUT...", "draw growth in red and savings in blue"},
    {"new", 0, OPTION_INPUTS, FIELD(new), "INPUT...", "the runs to compare with the base"},
    {"normalize", 0, OPTION_FLAG, FIELD(normalizes), NULL, "compare shares, not amounts"},
    {0},
};

static bool choose_format(const struct picture_command *picture, struct error *error)
{
    struct picture_options *options = picture->options;
    struct span file = path_without_gzip(path_base_name(options->path));
    size_t dot = span_find_last(file, '.');
    bool is_terminal = strcmp(options->path, "-") == 0 && isatty(STDOUT_FILENO);
    struct span rest = span_of(picture->formats);
    for (int format = 0; rest.size > 0; format++) {
        struct span name = span_take_field(&rest, '|');
        bool is_implied =
            dot == SPAN_ABSENT || (file.size - dot - 1 == name.size &&
                                   strncasecmp(file.data + dot + 1, name.data, name.size) == 0);
        if (options->format == UNCHOSEN_PICTURE_FORMAT && is_implied)
            options->format = format;
        if (options->format == format)
            return !(is_terminal && span_is(name, "png")) ||
                   error_set(error, ERROR_USAGE,
                             "png is binary, and standard output is a terminal");
    }
    return error_set(error, ERROR_USAGE, "the extension of %s is not one of %s; give --format",
                     options->path, picture->formats);
}

/* Without -o, a picture goes down the pipe. A terminal cannot show it, so there it goes into a file
 * that does not exist yet, as SVG unless --format says otherwise. */
static void choose_path(const struct picture_command *picture)
{
    struct picture_options *options = picture->options;
    options->path = isatty(STDOUT_FILENO) ? options->made_up_path : "-";
    struct span formats = span_of(picture->formats), extension = span_of("svg");
    for (int format = 0; format <= options->format; format++)
        extension = span_take_field(&formats, '|');
    snprintf(options->made_up_path, sizeof options->made_up_path, "%s.%.*s", picture->file_name,
             SPAN_ARGS(extension));
    for (unsigned number = 2; access(options->made_up_path, F_OK) == 0; number++)
        snprintf(options->made_up_path, sizeof options->made_up_path, "%s-%u.%.*s",
                 picture->file_name, number, SPAN_ARGS(extension));
}

static bool check_request(const struct picture_command *picture, struct command *command)
{
    const struct picture_options *options = picture->options;
    struct error *error = &command->error;
    if (!options->path)
        choose_path(picture);
    if (options->base.count == 0 && (options->new.count > 0 || options->normalizes))
        return error_set(error, ERROR_USAGE, "%s needs --base",
                         options->normalizes ? "--normalize" : "--new");
    if (options->new.count > 0 && command->inputs.count > 0)
        return error_set(error, ERROR_USAGE, "%s is on neither side: put it after --base or --new",
                         command->inputs.items[0]);
    if (options->base.count > 0 && options->new.count + command->inputs.count == 0)
        return error_set(error, ERROR_USAGE,
                         "nothing is compared with the base: give inputs before --base, or --new");
    return choose_format(picture, error) && (!picture->check || picture->check(options, error));
}

/* Each input that could be read is one run. */
static struct profile *load_runs(struct command *command, const string_list *inputs, uint64_t *runs)
{
    struct profile *sum = command_load(command, inputs, 0);
    *runs = command->run_count;
    return sum;
}

/* A baseline that was stored as folded stacks does not say that its sampler saw idle threads. */
static bool drop_idle_alike(struct command *command, struct profile *before, struct profile *after)
{
    if (!before || (!load_options_leave_idle_out(&command->load, before) &&
                    !load_options_leave_idle_out(&command->load, after)))
        return true;
    struct profile *other = idle_is_sampled(before) ? after : before;
    struct idle_count count = {0};
    idle_drop_samples(other, &count);
    idle_note_samples(other, count);
    return error_forward(&command->error, &other->failure);
}

static bool load_picture_data(struct command *command, const struct picture_options *options,
                              const string_list *inputs, struct picture_data *picture_data)
{
    struct error *error = &command->error;
    if (options->base.count == 0 && !options->by_thread) {
        *picture_data =
            (struct picture_data){.profile = command_load(command, inputs, 0), .resolution = 1};
        return picture_data->profile &&
               profile_choose_metric(picture_data->profile, command->metric, &picture_data->metric,
                                     error);
    }
    struct overlay_request request = {.metric = command->metric,
                                      .normalizes = options->normalizes,
                                      .by_thread = options->by_thread};
    struct profile *before =
        options->base.count > 0 ? load_runs(command, &options->base, &request.base.runs) : NULL;
    struct profile *after =
        error->kind == ERROR_NONE ? load_runs(command, inputs, &request.new.runs) : NULL;
    request.base.sum = before;
    request.new.sum = after;
    bool ok = after && drop_idle_alike(command, before, after) &&
              overlay_build(&request, picture_data, error);
    profile_free(before);
    profile_free(after);
    return ok;
}

static void draw(const struct picture_command *picture, struct command *command,
                 struct picture_data *picture_data)
{
    struct picture_options *options = picture->options;
    const string_list *inputs = options->new.count > 0 ? &options->new : &command->inputs;
    struct output output;
    if (!command_spares(command, &options->base, options->path) ||
        !command_open_output(command, inputs, options->path, &output))
        return;
    struct text title = {0};
    name_inputs(&title, inputs);
    if (options->base.count > 0) {
        text_add(&title, " against ");
        name_inputs(&title, &options->base);
    }
    name_filters(&title, &command->load);
    options->title = options->title ? options->title : text_string(&title);
    bool ok = (!title.failed || error_no_memory(&command->error)) &&
              load_picture_data(command, options, inputs, picture_data) &&
              picture->draw(options, picture_data, output.stream, &command->error);
    if (command_close_output(command, &output, ok) && options->path == options->made_up_path)
        printf("Wrote %s. A browser shows it.\n", options->path);
    text_free(&title);
}

int run_picture_command(const struct picture_command *picture, int argc, char **argv)
{
    struct picture_options *options = picture->options;
    const struct option_group groups[] = {{"Output", output_specs, options},
                                          {"Drawing", picture->specs, options},
                                          {"Comparing", compare_common_specs, options}};
    const struct command_line line = {
        .program = picture->program,
        .usage = "INPUT... [-o FILE] [--base INPUT...] [OPTION]...",
        .about = picture->about,
        .groups = groups,
        .group_count = COUNT_OF(groups),
    };
    struct command command = {.load.idle = IDLE_BY_SAMPLER};
    struct picture_data picture_data = {0};
    options->format = UNCHOSEN_PICTURE_FORMAT;
    if (command_begin(&command, line, argc, argv) && check_request(picture, &command))
        draw(picture, &command, &picture_data);
    ARRAY_FREE(&options->base);
    ARRAY_FREE(&options->new);
    return command_end(&command, picture_data.profile);
}
