/* Applies --function to a profile's functions, and checks that an input has what a view needs.
 * Where it does not, the messages say what to record or which option to give. */
#include "views/view_options.h"

#include "model/playback.h"

bool *choose_functions(const struct view_request *request)
{
    struct profile *profile = request->profile;
    const struct pattern *pattern = &request->options->function;
    const struct load_options *load = request->load;
    bool *is_chosen = calloc(profile->names.functions.count, sizeof *is_chosen);
    bool has_matched = !pattern->source;
    for (function_id id = 1; is_chosen && id < profile->names.functions.count; id++) {
        const char *name = function_at(profile, id)->name;
        if (pattern->source && !pattern_matches(pattern, name))
            continue;
        has_matched = true;
        is_chosen[id] = !load->leaves_choosing_to_view || filters_accept(&load->filters, name);
    }
    if (is_chosen && !has_matched)
        note_unmatched_pattern(profile, "--function", pattern);
    return is_chosen;
}

bool require_timed_calls(const struct view_request *request, struct error *error)
{
    const struct profile *profile = request->profile;
    if (!playback_has_calls(profile))
        return error_set(error, ERROR_USAGE,
                         "this input holds %s, and not single calls; a qtrace, a method trace or "
                         "Perfetto's slices (--source slices) have those; try --view tree",
                         profile->metrics[0].accuracy == ACCURACY_EXACT ? "sums" : "samples");
    return request->metric != profile->calls_metric ||
           error_set(error, ERROR_USAGE,
                     "this view shows how long calls take, which --metric calls does not tell");
}

bool is_narrowed_by_time(const struct view_request *request)
{
    const struct time_window window = load_options_window(request->load);
    return time_window_is_set(&window);
}

const char *advice_on_lines(const struct profile *profile)
{
    bool has_java = false, has_native = false, has_slices = false;
    for (function_id id = 1; id < profile->names.functions.count; id++) {
        const struct function *function = function_at(profile, id);
        has_slices |= function->kind == FUNCTION_SLICE;
        has_java |= function->kind == FUNCTION_JAVA && function->module != 0;
        has_native |= (function->kind == FUNCTION_NATIVE || function->kind == FUNCTION_KERNEL) &&
                      function->module != 0;
    }
    if (strcmp(latest_recording(profile)->format, "hprof") == 0)
        return "HPROF has lines unless it ran with lineno=n.";
    if (has_java && has_native)
        return "Java code gets lines from the app's apk or dex files, given with --dex, and native "
               "code from files with debug information, given with --symbols.";
    if (has_java)
        return "Java code gets lines from the app's apk or dex files, given with --dex.";
    if (has_native)
        return "Native code gets lines from files with debug information, given with --symbols.";
    return has_slices ? "Slices have no lines; samples of linux.perf do."
                      : "This input holds no addresses to find lines by; samples of simpleperf or "
                        "Perfetto do.";
}
