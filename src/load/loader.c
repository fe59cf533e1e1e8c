/* Takes each input through reading, normalizing, deriving intervals, marking tests and narrowing,
 * before it is merged. Notes on options that matched nothing wait until all inputs have been
 * seen. */
#include "load/loader.h"

#include "android/android.h"
#include "model/merge.h"
#include "model/sample_count.h"
#include "transform/normalize.h"

bool loader_open(struct loader *loader, const struct load_options *options, struct error *error)
{
    *loader = (struct loader){
        .options = options,
        .read = options->read,
        .window = load_options_window(options),
    };
    const struct quantity *interval = &options->read.interval;
    if (interval->source && (interval->amount == 0 || strcmp(interval->unit, UNIT_NS) != 0))
        return error_set(error, ERROR_USAGE, "--interval is '%s', but must be a time, such as 10ms",
                         interval->source);
    loader->read.needs |= time_window_needs(&loader->window, options->read.needs);
    if (time_window_needs(&loader->window, 0) & NEED_SYSTEM_INTERVALS)
        loader->read.needs |= NEED_WINDOW_OF_SLICES;
    loader->narrowing_needs = loader->read.needs;
    loader->read.needs |= android_source_needs(loader->read.needs);
    if (!symbols_open(&loader->symbols, &options->symbols, error))
        return false;
    if (!(loader->read.needs & NEED_INTERVALS(INTERVAL_TEST)))
        return true;
    loader->testrun = testrun_open(&options->testrun, error);
    return loader->testrun != NULL;
}

void loader_close(struct loader *loader)
{
    testrun_free(loader->testrun);
    symbols_close(&loader->symbols);
    ARRAY_FREE(&loader->failures);
}

bool load_options_narrow(const struct load_options *options)
{
    const struct time_window window = load_options_window(options);
    return time_window_is_set(&window) || !task_filter_is_empty(&options->tasks);
}

bool load_options_leave_idle_out(const struct load_options *options, const struct profile *profile)
{
    return options->idle == IDLE_BY_SAMPLER && !options->read.is_raw &&
           !options->leaves_choosing_to_view && idle_is_sampled(profile);
}

static bool narrows(const struct loader *loader)
{
    const struct load_options *options = loader->options;
    return time_window_is_set(&loader->window) || !task_filter_is_empty(&options->tasks) ||
           options->idle == IDLE_DROP || filters_are_given(&options->filters);
}

/* Some kinds are read only to derive others or to choose a time window, and a baseline brings all
 * that it has. */
static void drop_unwanted_intervals(struct profile *profile, unsigned needs)
{
    for (enum interval_kind kind = 0; kind < INTERVAL_KIND_COUNT; kind++)
        if (!(needs & NEED_INTERVALS(kind)))
            interval_store_drop(&profile->intervals, kind);
}

static bool derive(const struct loader *loader, struct profile *profile, struct error *error)
{
    bool ok = android_derive(profile, loader->narrowing_needs, error);
    drop_unwanted_intervals(profile, loader->narrowing_needs);
    return ok;
}

static bool has_stacks(const struct profile *profile)
{
    for (node_id node = 1; node < profile->tree.nodes.count; node++)
        if (node_at(profile, node)->depth > 0)
            return true;
    return false;
}

static bool narrow(struct loader *loader, struct profile *profile, struct error *error)
{
    const struct load_options *options = loader->options;
    bool leaves_idle_out = load_options_leave_idle_out(options, profile);
    loader->emptiness = has_stacks(profile) ? NOT_EMPTY : EMPTY_RECORDING;
    if (!narrows(loader) && !leaves_idle_out)
        return true;
    uint64_t sample_count = count_samples(profile).kept;
    const struct window_matches before = loader->window_matches;
    if (!time_window_apply(&loader->window, profile, &loader->window_matches, error))
        return false;
    bool has_task = task_filter_matches_any(&options->tasks, profile);
    if (loader->window_matches.empty_count > before.empty_count)
        loader->emptiness = EMPTY_BOUNDS;
    else if (loader->window_matches.missed_count > before.missed_count)
        loader->emptiness = EMPTY_WINDOW;
    else if (!has_task && !task_filter_is_empty(&options->tasks))
        loader->emptiness = EMPTY_TASKS;
    loader->task_matches |= has_task;
    if (!loader->task_matches)
        task_filter_find_near(&options->tasks, profile, &loader->near_tasks);
    bool chooses = !options->leaves_choosing_to_view;
    bool ok = (!chooses || task_filter_apply(&options->tasks, profile)) &&
              (options->idle != IDLE_DROP || idle_drop(profile)) &&
              (!leaves_idle_out || idle_drop_samples(profile, &loader->idle)) &&
              (!filters_are_given(&options->filters) ||
               filters_find_matches(&options->filters, profile, loader->filter_matches)) &&
              (!chooses || filters_apply(&options->filters, profile));
    if (ok)
        profile->narrowed_sample_count += sample_count - count_samples(profile).kept;
    return error_forward(error, &profile->failure) && ok;
}

bool loader_load(struct loader *loader, struct input_list *inputs, size_t index,
                 struct profile **profile, struct error *error)
{
    struct error cause = {0};
    *profile = NULL;
    if (input_list_is_placeholder(inputs, index)) {
        error_record(&cause, ERROR_INPUT, "%s: this is not a recording, but some other text",
                     inputs->paths.items[index]);
        return ARRAY_PUSH(&loader->failures, cause) || error_no_memory(error);
    }
    struct profile *loaded =
        input_list_read(inputs, index, &loader->read, &loader->symbols, &cause);
    if (!loaded && loader->options->keep_going && cause.kind == ERROR_INPUT)
        return ARRAY_PUSH(&loader->failures, cause) || error_no_memory(error);
    if (!loaded)
        return error_forward(error, &cause);
    if (!normalize_profile(loaded, &loader->read, &loader->symbols, error) ||
        !derive(loader, loaded, error) ||
        (loader->testrun && !testrun_mark(loader->testrun, loaded, error)) ||
        !narrow(loader, loaded, error)) {
        profile_free(loaded);
        return false;
    }
    /* In a stored merge, a note with no source is about several of its inputs. */
    bool is_one_input = loaded->recordings.items[0].path == latest_recording(loaded)->path &&
                        latest_recording(loaded)->count == 1;
    for (size_t i = 0; is_one_input && i < loaded->notes.count; i++)
        if (!*loaded->notes.items[i].source)
            loaded->notes.items[i].source = latest_recording(loaded)->path;
    drop_unwanted_intervals(loaded, loader->options->read.needs);
    *profile = loaded;
    return true;
}

static void note_passed_over(const struct loader *loader, const struct input_list *inputs,
                             struct profile *profile)
{
    for (size_t i = 0; i < loader->failures.count; i++)
        profile_note(profile,
                     (struct note){.kind = NOTE_LOSS, .code = "unreadable-input", .count = 1},
                     "An input is left out. %s.", loader->failures.items[i].message);
    size_t count = inputs->other_files.count;
    if (count > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT, .code = "not-a-recording", .count = count},
                     "Passed over as no recording: %s%s.", inputs->other_files.items[0],
                     count > 1 ? ", and other files" : "");
    count = inputs->repeats.count;
    if (count > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_REPAIR, .code = "repeated-input", .count = count},
                     "A recording that is named twice counts once. Passed over: %s%s.",
                     inputs->repeats.items[0], count > 1 ? ", and others" : "");
}

static void note_unmatched_task(const struct near_names *near, struct profile *profile)
{
    const struct note note = {.kind = NOTE_CAVEAT,
                              .code = "pattern-matches-nothing",
                              .advice =
                                  "Give a whole name or a number, as --view threads lists them. "
                                  "An app's main thread has the number of its process."};
    struct text guesses = {0};
    for (size_t i = 0; i < near->count; i++)
        text_printf(&guesses, "%s'%s'%s",
                    i == 0                ? " Did you mean "
                    : i + 1 < near->count ? ", "
                                          : " or ",
                    near->nearest[i].text, i + 1 == near->count ? "?" : "");
    if (profile_check(profile, !guesses.failed))
        profile_note(profile, note, "The choice of process or thread matches no thread.%s",
                     text_string(&guesses));
    text_free(&guesses);
}

static void note_unmatched(const struct loader *loader, struct profile *profile)
{
    const struct load_options *options = loader->options;
    struct note note = {.kind = NOTE_CAVEAT, .code = "pattern-matches-nothing"};
    filters_note_unmatched(&options->filters, loader->filter_matches, profile);
    note.advice = "Times count from each recording's start. `tracemill info` gives its length.";
    if (loader->window_matches.empty_count > 0)
        profile_note(profile, note, "Inputs in which --since and --until leave no time: %s.",
                     format_count(loader->window_matches.empty_count).text);
    note.advice = "List the slices with --source slices.";
    if (options->during.source && !loader->window_matches.during)
        profile_note(profile, note, "--during '%s' matches no slice or call.",
                     options->during.source);
    note.advice = "--view startups lists them. The first of each recording is number 1.";
    if (options->startup.source && !loader->window_matches.startup)
        profile_note(profile, note, "--startup %s matches no startup.", options->startup.source);
    note.advice =
        "--view jank lists frames. Before Android 12 they have no tokens; use --since and --until.";
    if (options->frame.source && !loader->window_matches.frame)
        profile_note(profile, note, "--frame %s matches no frame.", options->frame.source);
    note.advice = "List the tests with --view tests.";
    if (options->testrun.test.source && !loader->window_matches.test)
        profile_note(profile, note, "--test '%s' matches no test.", options->testrun.test.source);
    if (!task_filter_is_empty(&options->tasks) && !loader->task_matches)
        note_unmatched_task(&loader->near_tasks, profile);
}

bool loader_conclude(struct loader *loader, const struct input_list *inputs,
                     struct profile *profile, struct error *error)
{
    if (!profile) {
        if (loader->failures.count > 0)
            error_forward(error, &loader->failures.items[0]);
        return error_set(error, ERROR_USAGE, "no input was given");
    }
    note_passed_over(loader, inputs, profile);
    note_unmatched(loader, profile);
    idle_note_samples(profile, loader->idle);
    return error_forward(error, &profile->failure);
}

static bool merge_all(struct loader *loader, struct input_list *inputs, struct profile **sum,
                      struct error *error)
{
    struct merger merger = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < inputs->paths.count; i++) {
        struct profile *part;
        ok = loader_load(loader, inputs, i, &part, error) &&
             (!part || merger_add(&merger, part, error));
    }
    if (ok && merger.sum) {
        *sum = merger_finish(&merger, error);
        ok = *sum != NULL;
    }
    merger_free(&merger);
    return ok;
}

struct profile *load_profile(const struct load_options *options, const string_list *inputs,
                             uint64_t *run_count, struct error *error)
{
    struct loader loader;
    struct input_list list = {0};
    struct profile *sum = NULL;
    bool ok = loader_open(&loader, options, error) && input_list_add(&list, inputs, error) &&
              merge_all(&loader, &list, &sum, error) && loader_conclude(&loader, &list, sum, error);
    if (run_count)
        *run_count = list.paths.count - loader.failures.count;
    input_list_free(&list);
    loader_close(&loader);
    if (ok)
        return sum;
    profile_free(sum);
    return NULL;
}
