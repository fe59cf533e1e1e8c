/* Writes the JSON for a page's scripts straight into a text buffer, and inserts the commas itself.
 * It remembers which functions the data refers to, so that only those are described at the end. */
#include "render/web/script_data.h"

#include "render/picture/captions.h"
#include "render/picture/palette.h"
#include "render/short_name.h"

void script_data_begin(struct script_data *data, const struct profile *profile)
{
    *data = (struct script_data){.profile = profile,
                                 .is_named = calloc(profile->names.functions.count, sizeof(bool))};
    text_add_char(&data->text, '{');
    data->text.failed |= !data->is_named;
}

static bool needs_comma(const struct text *text)
{
    const char *last = text->size > 0 ? &text->data[text->size - 1] : "{";
    return *last != '[' && *last != '{' && *last != ':';
}

void script_data_open(struct script_data *data, const char *opening)
{
    if (needs_comma(&data->text))
        text_add_char(&data->text, ',');
    text_add(&data->text, opening);
}

void script_data_add_number(struct script_data *data, uint64_t number)
{
    char digits[sizeof ",18446744073709551615"];
    size_t start = sizeof digits;
    do
        digits[--start] = (char)('0' + number % 10);
    while ((number /= 10) > 0);
    if (needs_comma(&data->text))
        digits[--start] = ',';
    text_append(&data->text, (struct span){digits + start, sizeof digits - start});
}

/* Adds printable text as a string, and frees it. */
static void add_printable(struct script_data *data, struct text *printable)
{
    script_data_open(data, "\"");
    for (const char *rest = text_string(printable); *rest;) {
        size_t plain = strcspn(rest, "\"\\<>&");
        text_append(&data->text, (struct span){rest, plain});
        rest += plain;
        if (*rest)
            text_printf(&data->text, "\\u%04x", (unsigned)*rest++);
    }
    text_add_char(&data->text, '"');
    data->text.failed |= printable->failed;
    text_free(printable);
}

void script_data_add_text(struct script_data *data, const char *string)
{
    struct text printable = {0};
    shorten_text(&printable, string, LONGEST_NAME_CHARACTERS);
    add_printable(data, &printable);
}

void script_data_name_function(struct script_data *data, function_id function)
{
    if (data->is_named)
        data->is_named[function] = true;
}

void script_data_add_function(struct script_data *data, function_id function)
{
    script_data_name_function(data, function);
    script_data_add_number(data, function);
}

void script_data_add_flame(struct script_data *data, const struct flame *flame)
{
    text_printf(&data->text, "{\"omittedShare\":%g,\"omitsDeep\":%s,\"boxes\":[",
                flame->omits_narrow ? flame->min_share : 0, flame->omits_deep ? "true" : "false");
    for (size_t box = 0; box < flame->boxes.count; box++) {
        script_data_add_number(data, flame->boxes.items[box].depth);
        script_data_add_function(data, flame->boxes.items[box].function);
        for (size_t metric = 0; metric < flame->metric_count; metric++)
            script_data_add_number(data, flame_weights(flame, box)[metric]);
    }
    text_add(&data->text, "]}");
}

/* Adds the function's name, signature, module, kind, colour and inlining, and its bare name if that
 * differs. */
static void describe_function(struct script_data *data, function_id id)
{
    const struct function *function = function_at(data->profile, id);
    script_data_open(data, "\"");
    text_printf(&data->text, "%u\":[", id);
    script_data_add_text(data, function->name);
    script_data_add_text(data, function->signature);
    script_data_add_text(data, module_at(data->profile, function->module)->path);
    script_data_add_number(data, function->kind);
    script_data_add_number(data, function_colour(function));
    script_data_add_number(data, function->inlining);
    struct text bare = {0};
    append_bare_name(&bare, function);
    if (bare.failed || strcmp(text_string(&bare), function->name) != 0)
        add_printable(data, &bare);
    text_free(&bare);
    text_add_char(&data->text, ']');
}

size_t script_data_function_bytes(const struct profile *profile, function_id function)
{
    struct script_data trial = {.profile = profile};
    describe_function(&trial, function);
    size_t size = trial.text.size;
    script_data_free(&trial);
    return size;
}

/* `samples` is the metric that counts the samples behind this one. */
static void describe_metric(struct script_data *data, const struct metric *metric)
{
    size_t samples = profile_find_metric(data->profile, METRIC_SAMPLES);
    script_data_open(data, "{\"name\":");
    script_data_add_text(data, metric->name);
    script_data_open(data, "\"unit\":");
    script_data_add_text(data, metric->unit);
    if (metric->accuracy != ACCURACY_EXACT && samples != NO_METRIC)
        text_printf(&data->text, ",\"samples\":%zu", samples);
    text_add_char(&data->text, '}');
}

bool script_data_finish(struct script_data *data)
{
    const struct profile *profile = data->profile;
    script_data_open(data, "\"metrics\":[");
    for (size_t metric = 0; metric < profile->metric_count; metric++)
        describe_metric(data, &profile->metrics[metric]);
    text_add(&data->text, "],\"kinds\":[");
    for (enum function_kind kind = 0; kind <= FUNCTION_MARKER; kind++) {
        script_data_open(data, "{\"name\":");
        text_printf(&data->text, "\"%s\",\"colour\":%u}", kind_name(kind), kind_colour(kind));
    }
    text_add(&data->text, "],\"functions\":{");
    for (function_id id = 1; !data->text.failed && id < profile->names.functions.count; id++)
        if (data->is_named[id])
            describe_function(data, id);
    text_add(&data->text, "}}");
    return !data->text.failed;
}

void script_data_free(struct script_data *data)
{
    text_free(&data->text);
    free(data->is_named);
}
