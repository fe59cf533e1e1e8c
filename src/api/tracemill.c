/* The public interface, over the same loader and writers that the commands use. */
#include "tracemill.h"

#include "aggregate/costs.h"
#include "base/output.h"
#include "formats/registry.h"
#include "load/overwrite.h"

struct tmill_profile {
    struct load_options options;
    struct interner strings;
    const char *input; /* what has been loaded */
    struct profile *loaded;
    struct error error;
};

static tmill_status status_of(const tmill_profile *handle)
{
    static const tmill_status statuses[] = {[ERROR_NONE] = TMILL_OK,
                                            [ERROR_USAGE] = TMILL_BAD_REQUEST,
                                            [ERROR_INPUT] = TMILL_BAD_INPUT,
                                            [ERROR_OUTPUT] = TMILL_BAD_OUTPUT,
                                            [ERROR_MEMORY] = TMILL_NO_MEMORY};
    return statuses[handle->error.kind];
}

/* Forgets the error of the call before, and checks that this one comes at the right time. */
static bool begin(tmill_profile *handle, bool must_be_loaded)
{
    handle->error = (struct error){0};
    return (handle->loaded != NULL) == must_be_loaded ||
           error_set(&handle->error, ERROR_USAGE, "the profile %s",
                     must_be_loaded ? "has not been loaded" : "has been loaded already");
}

static const char *keep_string(tmill_profile *handle, const char *string)
{
    uint32_t number = interner_add(&handle->strings, span_of(string));
    if (number != 0)
        return interner_get(&handle->strings, number).data;
    error_no_memory(&handle->error);
    return NULL;
}

const char *tmill_version(void)
{
    return PACKAGE_VERSION;
}

tmill_profile *tmill_new(void)
{
    return calloc(1, sizeof(tmill_profile));
}

void tmill_free(tmill_profile *profile)
{
    if (!profile)
        return;
    profile_free(profile->loaded);
    load_options_free(&profile->options);
    interner_free(&profile->strings);
    free(profile);
}

const char *tmill_error(const tmill_profile *profile)
{
    return profile->error.message;
}

tmill_status tmill_set_option(tmill_profile *profile, const char *name, const char *value)
{
    name += span_starts_with(span_of(name), "--") ? strlen("--") : 0;
    if (begin(profile, false) && (!value || (value = keep_string(profile, value))))
        load_options_set(&profile->options, name, value, &profile->error);
    return status_of(profile);
}

tmill_status tmill_add_symbols(tmill_profile *profile, const char *directory)
{
    return tmill_set_option(profile, "symbols", directory);
}

tmill_status tmill_set_kernel(tmill_profile *profile, const char *path)
{
    return tmill_set_option(profile, "kernel", path);
}

tmill_status tmill_load(tmill_profile *profile, const char *path)
{
    const string_list inputs = {&path, 1, 1};
    /* Any format may be written later. */
    profile->options.read.needs = NEED_TIMELINE;
    if (begin(profile, false) && (profile->input = keep_string(profile, path)))
        profile->loaded = load_profile(&profile->options, &inputs, NULL, &profile->error);
    return status_of(profile);
}

tmill_status tmill_each_metric(tmill_profile *profile,
                               int (*visit)(const tmill_metric *metric, void *context),
                               void *context)
{
    const struct profile *loaded = profile->loaded;
    if (!begin(profile, true))
        return status_of(profile);
    for (size_t i = 0; i < loaded->metric_count; i++) {
        const tmill_metric metric = {loaded->metrics[i].name, loaded->metrics[i].unit,
                                     profile_total(loaded, i)};
        if (visit(&metric, context) != 0)
            break;
    }
    return status_of(profile);
}

tmill_status tmill_each_function(tmill_profile *profile, const char *metric,
                                 int (*visit)(const tmill_function *function, void *context),
                                 void *context)
{
    const struct profile *loaded = profile->loaded;
    size_t index;
    if (!begin(profile, true) || !profile_choose_metric(loaded, metric, &index, &profile->error))
        return status_of(profile);
    struct cost *costs = sum_functions(loaded, index);
    if (!costs)
        error_no_memory(&profile->error);
    for (function_id id = 1; costs && id < loaded->names.functions.count; id++) {
        const struct function *function = function_at(loaded, id);
        const tmill_function row = {
            .name = function->name,
            .signature = function->signature,
            .module = module_at(loaded, function->module)->path,
            .self = costs[id].self,
            .total = costs[id].total,
            .calls = loaded->calls_metric == NO_METRIC ? -1 : (int64_t)costs[id].calls,
        };
        if (!cost_is_empty(&costs[id]) && visit(&row, context) != 0)
            break;
    }
    free(costs);
    return status_of(profile);
}

/* The frames from the root of a walk down to its present node. */
struct frame_path {
    tmill_frame *by_function;
    ARRAY(const tmill_frame *) frames;
};

static bool enter_node(struct frame_path *path, const struct profile *loaded, node_id node)
{
    const struct function *function = function_at(loaded, node_function(loaded, node));
    tmill_frame *frame = &path->by_function[node_function(loaded, node)];
    *frame = (tmill_frame){function->name, function->signature,
                           module_at(loaded, function->module)->path};
    path->frames.count = node_at(loaded, node)->depth - 1;
    return ARRAY_PUSH(&path->frames, frame);
}

tmill_status tmill_each_stack(tmill_profile *profile, const char *metric,
                              int (*visit)(const tmill_stack *stack, void *context), void *context)
{
    const struct profile *loaded = profile->loaded;
    size_t index;
    if (!begin(profile, true) || !profile_choose_metric(loaded, metric, &index, &profile->error))
        return status_of(profile);
    struct frame_path path = {.by_function =
                                  calloc(loaded->names.functions.count, sizeof(tmill_frame))};
    struct tree_walk walk;
    bool ok = tree_walk_begin(&walk, &loaded->tree) && path.by_function;
    while (ok && tree_walk_next(&walk)) {
        if (walk.is_leaving)
            continue;
        ok = enter_node(&path, loaded, walk.node);
        const struct thread *thread = thread_at(loaded, node_at(loaded, walk.node)->thread);
        const tmill_stack stack = {thread->pid,
                                   thread->tid,
                                   thread->process,
                                   thread->name,
                                   path.frames.count,
                                   path.frames.items,
                                   node_weights(loaded, walk.node)[index]};
        if (ok && stack.weight > 0 && visit(&stack, context) != 0)
            break;
    }
    if (!ok)
        error_no_memory(&profile->error);
    tree_walk_free(&walk);
    free(path.by_function);
    ARRAY_FREE(&path.frames);
    return status_of(profile);
}

tmill_status tmill_each_note(tmill_profile *profile,
                             int (*visit)(const tmill_note *note, void *context), void *context)
{
    const struct profile *loaded = profile->loaded;
    if (!begin(profile, true))
        return status_of(profile);
    for (size_t i = 0; i < loaded->notes.count; i++) {
        const struct note *note = &loaded->notes.items[i];
        const tmill_note row = {note_kind_name(note->kind), note->code, note->message, note->advice,
                                note->count};
        if (visit(&row, context) != 0)
            break;
    }
    return status_of(profile);
}

tmill_status tmill_write(tmill_profile *profile, const char *path, const char *format)
{
    struct error *error = &profile->error;
    /* The command refuses a name such as x.txt, but programs that use one must keep working. */
    if (!format && !format_writer_of_path(path))
        format = dmtrace_writer.name;
    const struct writer *writer =
        begin(profile, true) ? format_find_writer(format, path, error) : NULL;
    struct output output;
    const string_list inputs = {&profile->input, 1, 1};
    if (writer && overwrite_check_inputs(path, &inputs, &profile->options, error) &&
        output_open(&output, path, error)) {
        bool ok = writer->write(profile->loaded, &(struct write_options){0}, output.stream, error);
        output_close(&output, error_forward(error, &profile->loaded->failure) && ok, error);
    }
    return status_of(profile);
}
