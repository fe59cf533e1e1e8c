/* Writes the format of Valgrind's callgrind, for KCachegrind and callgrind_annotate. */
#include <ctype.h>
#include <inttypes.h>

#include "base/escape.h"
#include "formats/callgrind/costs.h"
#include "formats/own_output.h"
#include "formats/registry.h"

struct callgrind {
    struct profile *profile;
    FILE *stream;
    struct callgrind_costs costs;
    size_t events[LIMIT_METRICS], event_count; /* the metric in each column */
    const char **files;                        /* by function: where it is, or NULL */
    const char *current_file;
    /* The format numbers each name when it first appears. */
    struct interner module_names, file_names, function_names;
    struct text name;
    bool has_made_up_calls;
};

static void write_name(struct callgrind *out, const char *key, struct interner *names,
                       const char *name, const char *suffix)
{
    text_clear(&out->name);
    escape_printable(&out->name, name && span_trim(span_of(name)).size ? name : "???");
    escape_printable(&out->name, suffix);
    size_t known_count = names->entries.count;
    uint32_t number = interner_add(names, text_span(&out->name));
    profile_check(out->profile, number != 0 && !out->name.failed);
    fprintf(out->stream, "%s=(%" PRIu32 ")%s%s\n", key, number, number > known_count ? " " : "",
            number > known_count ? text_string(&out->name) : "");
}

static void write_function(struct callgrind *out, function_id id, bool is_callee)
{
    const struct function *function = function_at(out->profile, id);
    write_name(out, is_callee ? "cob" : "ob", &out->module_names,
               module_at(out->profile, function->module)->path, "");
    write_name(out, is_callee ? "cfi" : "fl", &out->file_names, out->files[id], "");
    write_name(out, is_callee ? "cfn" : "fn", &out->function_names, function->name,
               function->signature);
}

static void write_line(struct callgrind *out, const struct callgrind_cost *line)
{
    const uint64_t *weights = &out->costs.weights.items[line->first_weight];
    bool has_cost = line->callee && line->calls > 0;
    for (size_t i = 0; i < out->event_count; i++)
        has_cost |= weights[out->events[i]] > 0;
    if (!has_cost)
        return;
    const char *file = *line->file ? line->file : out->files[line->function];
    if (file != out->current_file)
        write_name(out, file == out->files[line->function] ? "fe" : "fi", &out->file_names, file,
                   "");
    out->current_file = file;
    if (line->callee) {
        /* callgrind_annotate takes the cost of a call that has no count as the caller's own. */
        out->has_made_up_calls |= line->calls == 0;
        write_function(out, line->callee, true);
        fprintf(out->stream, "calls=%" PRIu64 " %" PRIu32 "\n", MAX_OF(line->calls, 1U),
                function_at(out->profile, line->callee)->line);
    }
    fprintf(out->stream, "%" PRIu32, line->line);
    for (size_t i = 0; i < out->event_count; i++)
        fprintf(out->stream, " %" PRIu64, weights[out->events[i]]);
    fputc('\n', out->stream);
}

/* An event's name is one word of letters and digits. */
static void write_event_name(const struct callgrind *out, size_t column)
{
    const char *name = out->profile->metrics[out->events[column]].name;
    bool is_word = isalpha((unsigned char)*name);
    for (const char *c = name; *c; c++)
        is_word = is_word && isalnum((unsigned char)*c);
    if (is_word)
        fprintf(out->stream, " %s", name);
    else
        fprintf(out->stream, " E%zu", column + 1);
}

static void write_header(struct callgrind *out)
{
    fputs(CALLGRIND_HEADING "positions: line\n", out->stream);
    for (size_t i = 0; i < out->event_count; i++) {
        const struct metric *metric = &out->profile->metrics[out->events[i]];
        text_clear(&out->name);
        escape_printable(&out->name, metric->name);
        text_add(&out->name, ", in ");
        escape_printable(&out->name, metric->unit);
        profile_check(out->profile, !out->name.failed);
        fputs("event:", out->stream);
        write_event_name(out, i);
        fprintf(out->stream, " : %s\n", text_string(&out->name));
    }
    fputs("events:", out->stream);
    for (size_t i = 0; i < out->event_count; i++)
        write_event_name(out, i);
    fputs("\nsummary:", out->stream);
    for (size_t i = 0; i < out->event_count; i++)
        fprintf(out->stream, " %" PRIu64, profile_total(out->profile, out->events[i]));
    fputc('\n', out->stream);
}

static void write_lines(struct callgrind *out)
{
    const struct callgrind_cost *lines = out->costs.lines.items;
    for (size_t i = 0; i < out->costs.lines.count; i++) {
        const char *own = function_at(out->profile, lines[i].function)->file;
        if (!out->files[lines[i].function] && (*own || *lines[i].file))
            out->files[lines[i].function] = *own ? own : lines[i].file;
    }
    for (size_t i = 0; i < out->costs.lines.count && !ferror(out->stream); i++) {
        if (i == 0 || lines[i].function != lines[i - 1].function) {
            fputc('\n', out->stream);
            write_function(out, lines[i].function, false);
            out->current_file = out->files[lines[i].function];
        }
        write_line(out, &lines[i]);
    }
}

static bool write_callgrind(struct profile *profile, const struct write_options *options,
                            FILE *stream, struct error *error)
{
    struct callgrind out = {.profile = profile, .stream = stream, .event_count = 1};
    if (!profile_choose_metric(profile, options->metric, &out.events[0], error))
        return false;
    for (size_t i = 0; !options->metric && i < profile->metric_count; i++)
        if (i != out.events[0] && i != profile->calls_metric)
            out.events[out.event_count++] = i;
    if (callgrind_costs_sum(&out.costs, profile))
        out.files = calloc(profile->names.functions.count, sizeof *out.files);
    if (profile_check(profile, out.files != NULL)) {
        write_header(&out);
        write_lines(&out);
    }
    if (out.has_made_up_calls)
        profile_note(profile, (struct note){.kind = NOTE_CAVEAT, .code = "calls-not-real"},
                     "The format needs a number of calls from each caller, so where none was "
                     "counted it says 1. Totals are true.");
    callgrind_costs_free(&out.costs);
    free(out.files);
    interner_free(&out.module_names);
    interner_free(&out.file_names);
    interner_free(&out.function_names);
    text_free(&out.name);
    return error_forward(error, &profile->failure);
}

const struct writer callgrind_writer = {.name = "callgrind",
                                        .extensions = {".callgrind"},
                                        .needs = NEED_LINES,
                                        .write = write_callgrind};
