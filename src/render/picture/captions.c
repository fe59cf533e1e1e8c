/* Words the labels, tooltips and captions of flame graphs and call graphs. It shortens the names of
 * functions to fit a box, and formats costs, changes and losses. */
#include "render/picture/captions.h"

#include <math.h>

#include "base/escape.h"
#include "base/text_width.h"
#include "render/short_name.h"
#include "views/summary.h"

enum {
    BRIEF_NAME_COLUMNS = 60,
    LEAST_CLASS_COLUMNS = 5,
    LEAST_WHOLE_MEAN = 100,
    MAX_LOSS_CODES = 3,
};

/* Brackets in any other name are part of what it says. */
static bool is_named_as_code(const struct function *function)
{
    return function->kind != FUNCTION_SLICE && function->kind != FUNCTION_MARKER &&
           !function->is_unnamed;
}

void append_bare_name(struct text *out, const struct function *function)
{
    struct text bare = {0};
    if (is_named_as_code(function))
        strip_name(&bare, function->name);
    else
        escape_printable(&bare, function->name);
    text_append(out, text_start_within(text_span(&bare), LONGEST_NAME_CHARACTERS));
    out->failed |= bare.failed;
    text_free(&bare);
}

void append_brief_name(struct text *out, const struct function *function)
{
    if (!is_named_as_code(function)) {
        shorten_text(out, function->name, BRIEF_NAME_COLUMNS);
        return;
    }
    /* The parameters are dropped first, even if the name is only a little too long. */
    struct span name = span_of(function->name);
    size_t bracket = span_find_last(name, '(');
    bool has_parameters = bracket != SPAN_ABSENT && bracket > 0 && name.data[bracket - 1] != ' ' &&
                          (span_ends_with(name, ")") || span_ends_with(name, ") const"));
    size_t limit = has_parameters ? text_width(name) - 1 : SIZE_MAX;
    shorten_name(out, function->name, MIN_OF(limit, (size_t)BRIEF_NAME_COLUMNS));
}

/* Appends valid UTF-8, whose end gives way to an ellipsis if it is too long. */
static void append_start(struct text *out, struct span text, size_t max_columns)
{
    bool is_cut = text_width(text) > max_columns;
    text_append(out, text_start_within(text, max_columns - is_cut));
    text_add(out, is_cut ? ELLIPSIS : "");
}

/* The size of the scope that a name begins with, separator included; or 0. A separator counts only
 * outside brackets, and not in the type of a conversion operator. */
static size_t scope_size(struct span name, const char *separator)
{
    long depth = 0;
    for (size_t at = 0; at < name.size && !span_starts_with(name, "operator "); at++) {
        depth += (strchr("<([{", name.data[at]) != NULL) - (strchr(">)]}", name.data[at]) != NULL);
        if (depth == 0 && span_starts_with(span_after(name, at), separator))
            return at + strlen(separator);
    }
    return 0;
}

/* Drops scopes from the left, and then the end of the class, as fitLabel() in web/labels.js
 * does. */
static void append_innermost(struct text *out, struct span name, const char *separator, size_t room)
{
    struct span scope = {0};
    for (size_t size; text_width(name) > room && (size = scope_size(name, separator)) > 0;) {
        scope = span_first(name, size);
        name = span_after(name, size);
    }
    size_t spare = room - MIN_OF(room, text_width(name));
    if (spare >= LEAST_CLASS_COLUMNS && scope_size(name, separator) == 0)
        append_start(out, scope, spare);
    append_start(out, name, room);
}

void append_label(struct text *out, const struct function *function, size_t max_columns)
{
    bool is_marked =
        function->inlining == INLINED_ALWAYS && max_columns >= 2 * strlen(INLINED_MARK);
    max_columns -= is_marked ? strlen(INLINED_MARK) : 0;
    struct text name = {0};
    shorten_text(&name, function->name, LONGEST_NAME_CHARACTERS);
    if (text_width(text_span(&name)) > max_columns) {
        text_clear(&name);
        append_bare_name(&name, function);
    }
    append_innermost(out, text_span(&name),
                     function->kind == FUNCTION_JAVA ? "." : "::", max_columns);
    text_add(out, is_marked ? INLINED_MARK : "");
    out->failed |= name.failed;
    text_free(&name);
}

void append_function_in_full(struct text *out, const struct profile *profile, function_id id)
{
    const struct function *function = function_at(profile, id);
    const char *module = module_at(profile, function->module)->path;
    shorten_text(out, function->name, LONGEST_NAME_CHARACTERS);
    shorten_text(out, function->signature, LONGEST_NAME_CHARACTERS);
    if (function->inlining != INLINED_NEVER)
        text_add(out, function->inlining == INLINED_ALWAYS ? INLINED_MARK : " (inlined in places)");
    if (*module) {
        text_add(out, " in ");
        shorten_text(out, module, LONGEST_NAME_CHARACTERS);
    }
}

static void append_weight(struct text *out, const struct picture_data *picture_data,
                          uint64_t weight, bool names_unit)
{
    const char *unit = picture_data->profile->metrics[picture_data->metric].unit;
    double amount = (double)weight / picture_data->resolution;
    uint64_t whole = picture_data->is_comparison ? (uint64_t)round(amount) : weight;
    if (amount < LEAST_WHOLE_MEAN && fabs(amount - (double)whole) >= 0.005 &&
        strcmp(unit, UNIT_NS) != 0) {
        text_printf(out, "%g%s", round(amount * 100) / 100, names_unit ? " " : "");
        escape_printable(out, names_unit ? unit : "");
    } else {
        escape_printable(out, (names_unit ? format_amount : format_number)(whole, unit).text);
    }
}

void append_cost(struct text *out, const struct picture_data *picture_data, uint64_t weight,
                 uint64_t total)
{
    double percent = percent_of(weight, total);
    append_weight(out, picture_data, weight, true);
    text_printf(out, " (%.*f%%)", percent > 0 && percent < 1 ? 2 : 1, percent);
}

void append_change(struct text *out, const struct picture_data *picture_data, uint64_t base,
                   uint64_t new)
{
    double percent = base ? 100 * ((double)new - (double)base) / (double)base : 0;
    append_weight(out, picture_data, base, false);
    text_add(out, " \xE2\x86\x92 ");
    append_weight(out, picture_data, new, true);
    if (base != new && (base == 0 || new == 0))
        text_add(out, base == 0 ? " (new)" : " (gone)");
    else if (fabs(percent) < 0.05)
        text_add(out, " (same)");
    else
        text_printf(out, " (%+.1f%%)", percent);
}

static void append_totals(struct text *out, const struct picture_data *picture_data)
{
    const struct profile *profile = picture_data->profile;
    const struct metric *metric = &profile->metrics[picture_data->metric];
    text_add(out, "Total");
    if (strcmp(metric->name, metric->unit) != 0) {
        text_add_char(out, ' ');
        escape_printable(out, metric->name);
    }
    text_add(out, metric->accuracy == ACCURACY_ESTIMATED ? ", estimated from samples: " : ": ");
    if (!picture_data->is_comparison) {
        append_weight(out, picture_data, profile_total(profile, picture_data->metric), true);
        return;
    }
    append_change(out, picture_data, profile_total(profile, OVERLAY_BASE),
                  profile_total(profile, OVERLAY_NEW));
    if (picture_data->base_runs > 1 || picture_data->new_runs > 1)
        text_printf(out, ", as means of %s and %s runs", format_count(picture_data->base_runs).text,
                    format_count(picture_data->new_runs).text);
    if (picture_data->is_normalized)
        text_add(out, "; the base is scaled to the new total");
}

static void append_losses(struct text *out, const struct profile *profile)
{
    const char *codes[MAX_LOSS_CODES];
    size_t count = 0;
    for (size_t i = 0; i < profile->notes.count && count < MAX_LOSS_CODES; i++) {
        const struct note *note = &profile->notes.items[i];
        bool is_news = note->kind == NOTE_LOSS;
        for (size_t known = 0; known < count; known++)
            is_news &= codes[known] != note->code;
        if (!is_news)
            continue;
        text_add(out, count == 0 ? "Data was lost (" : ", ");
        escape_printable(out, codes[count++] = note->code);
    }
    struct sample_count samples = count_samples(profile);
    if (samples.lost > 0)
        text_printf(out, ": %s%s", samples.has_loss_of_unknown_size ? "at least " : "",
                    format_amount(samples.lost, UNIT_SAMPLES).text);
    if (count > 0)
        text_add(out, "). See 'tracemill info'.\n");
}

void append_caption(struct text *out, const struct picture_data *picture_data)
{
    append_totals(out, picture_data);
    text_add(out, ".\n");
    append_losses(out, picture_data->profile);
}
