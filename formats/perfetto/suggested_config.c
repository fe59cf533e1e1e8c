/* Writes the trace's own config as text, with the remedies in it. */
#include <inttypes.h>

#include "formats/perfetto/config_schema.h"
#include "formats/perfetto/losses.h"

enum { MAX_CHANGES = 8, POLICY_RING = 1 };
/* What the service and the command line write into a config for one session only. */
enum { CONFIG_STATSD = 7, CONFIG_UUID_HIGH = 27, CONFIG_UUID_LOW = 28, CONFIG_STATSD_LOGGING = 31 };

/* A setting that is to have a value, whether or not the config has it. */
struct change {
    uint32_t number;
    uint64_t value;
    bool is_written;
};

struct group {
    const struct setting *settings;
    struct cursor rest;
    struct change changes[MAX_CHANGES];
    size_t change_count;
};

struct suggestion {
    const struct trace_session *session;
    const struct suggested_settings *suggested;
    struct text text;
    struct group groups[SETTING_MAX_DEPTH];
    size_t depth;
    size_t buffers_met, samplers_met;
    bool has_state;
};

static void require(struct group *group, uint32_t number, uint64_t value)
{
    group->changes[group->change_count++] = (struct change){number, value, false};
}

static void change(struct group *group, uint32_t number, uint64_t now, uint64_t better)
{
    if (now != better)
        require(group, number, better);
}

static void plan_sampler(const struct suggestion *suggestion, struct group *group)
{
    const struct sampler_config *now = &suggestion->session->config.sampler;
    const struct sampler_config *better = &suggestion->suggested->sampler;
    struct span bytes = {(const char *)group->rest.at, cursor_left(&group->rest)};
    if (group->settings == timebase_settings) {
        change(group, TIMEBASE_FREQUENCY, now->timebase.frequency, better->timebase.frequency);
        change(group, TIMEBASE_PERIOD, now->timebase.period, better->timebase.period);
        return;
    }
    if (first_bytes(bytes, SAMPLER_TIMEBASE).size == 0)
        change(group, SAMPLER_OLD_FREQUENCY, now->timebase.frequency, better->timebase.frequency);
    change(group, SAMPLER_RING_PAGES, now->ring_pages, better->ring_pages);
    change(group, SAMPLER_READ_PERIOD_MS, now->read_period_ms, better->read_period_ms);
    change(group, SAMPLER_DESCRIPTOR_TIMEOUT_MS, now->descriptor_timeout_ms,
           better->descriptor_timeout_ms);
    change(group, SAMPLER_QUEUE_LIMIT_KB, now->queue_limit_kb, better->queue_limit_kb);
    change(group, SAMPLER_MEMORY_LIMIT_KB, now->memory_limit_kb, better->memory_limit_kb);
}

static void open_group(struct suggestion *suggestion, const struct setting *settings,
                       struct span bytes)
{
    const struct suggested_settings *suggested = suggestion->suggested;
    struct group *group = &suggestion->groups[suggestion->depth++];
    *group = (struct group){.settings = settings, .rest = cursor_over(bytes)};
    suggestion->samplers_met += settings == sampler_settings;
    if (settings == trace_settings) {
        require(group, CONFIG_WRITE_INTO_FILE, true);
        require(group, CONFIG_WRITE_PERIOD_MS, suggested->write_period_ms);
        require(group, CONFIG_FLUSH_PERIOD_MS, suggested->flush_period_ms);
    } else if (settings == state_settings) {
        require(group, STATE_CLEAR_PERIOD_MS, suggested->clear_period_ms);
        suggestion->has_state = true;
    } else if (settings == buffer_settings && suggestion->buffers_met < MAX_BUFFERS) {
        if (suggestion->session->config.buffers[suggestion->buffers_met].discards)
            require(group, BUFFER_POLICY, POLICY_RING);
        require(group, BUFFER_SIZE_KB, suggested->buffer_kb[suggestion->buffers_met++]);
    } else if ((settings == sampler_settings || settings == timebase_settings) &&
               suggestion->samplers_met == 1) {
        plan_sampler(suggestion, group);
    }
}

static void indent(struct suggestion *suggestion)
{
    text_printf(&suggestion->text, "%*s", 2 * ((int)suggestion->depth - 1), "");
}

static const struct setting *find_setting(const struct group *group, uint32_t number)
{
    const struct setting *setting = group->settings;
    while (setting->name && setting->number != number)
        setting++;
    return setting;
}

static void append_value(struct text *out, const struct setting *setting, uint64_t value)
{
    struct span choices = span_of(setting->choices ? setting->choices : "");
    for (uint64_t i = 0; i < value && choices.size > 0; i++)
        span_take_word(&choices);
    struct span choice = span_take_word(&choices);
    if (setting->type == SETTING_FLAG)
        text_add(out, value ? "true" : "false");
    else if (choice.size > 0)
        text_append(out, choice);
    else
        text_printf(out, "%" PRId64, (int64_t)value);
}

static void append_string(struct text *out, struct span string)
{
    text_add_char(out, '"');
    for (size_t i = 0; i < string.size; i++) {
        uint8_t c = (uint8_t)string.data[i];
        if (c < ' ' || c > '~')
            text_printf(out, "\\%03o", c);
        else
            text_printf(out, "%s%c", c == '"' || c == '\\' ? "\\" : "", c);
    }
    text_add_char(out, '"');
}

/* Comments have lines of their own, which every version of perfetto accepts. */
static void write_number(struct suggestion *suggestion, const struct setting *setting,
                         uint64_t value, const uint64_t *before)
{
    struct text *out = &suggestion->text;
    indent(suggestion);
    if (!before || *before != value) {
        text_add(out, before ? "# Was " : "# Added");
        if (before)
            append_value(out, setting, *before);
        text_add(out, ".\n");
        indent(suggestion);
    }
    text_printf(out, "%s: ", setting->name);
    append_value(out, setting, value);
    text_add_char(out, '\n');
}

static void write_numbers(struct suggestion *suggestion, struct group *group,
                          const struct setting *setting, struct proto_field field)
{
    struct numbers values = numbers_of(&field);
    for (uint64_t before; next_number(&values, &before);) {
        uint64_t value = before;
        for (size_t i = 0; i < group->change_count; i++) {
            if (group->changes[i].number == setting->number) {
                value = group->changes[i].value;
                group->changes[i].is_written = true;
            }
        }
        write_number(suggestion, setting, value, &before);
    }
}

static void write_unknown(struct suggestion *suggestion, const struct group *group,
                          const struct proto_field *field)
{
    bool is_for_one_session =
        group->settings == trace_settings &&
        (field->number == CONFIG_STATSD || field->number == CONFIG_UUID_HIGH ||
         field->number == CONFIG_UUID_LOW || field->number == CONFIG_STATSD_LOGGING);
    if (is_for_one_session || (field->value == 0 && field->bytes.size == 0))
        return;
    indent(suggestion);
    text_printf(&suggestion->text,
                "# Field %" PRIu32 " is left out; copy it from your own config.\n", field->number);
}

static void begin_group(struct suggestion *suggestion, const struct setting *setting,
                        struct span bytes)
{
    indent(suggestion);
    text_printf(&suggestion->text, "%s {\n", setting->name);
    open_group(suggestion, setting->members, bytes);
}

static void write_field(struct suggestion *suggestion, struct group *group,
                        struct proto_field field)
{
    const struct setting *setting = find_setting(group, field.number);
    if (!setting->name) {
        write_unknown(suggestion, group, &field);
    } else if (setting->type == SETTING_GROUP) {
        begin_group(suggestion, setting, field.bytes);
    } else if (setting->type == SETTING_TEXT) {
        indent(suggestion);
        text_printf(&suggestion->text, "%s: ", setting->name);
        append_string(&suggestion->text, field.bytes);
        text_add_char(&suggestion->text, '\n');
    } else {
        write_numbers(suggestion, group, setting, field);
    }
}

static void close_group(struct suggestion *suggestion, const struct group *group)
{
    for (size_t i = 0; i < group->change_count; i++)
        if (!group->changes[i].is_written)
            write_number(suggestion, find_setting(group, group->changes[i].number),
                         group->changes[i].value, NULL);
    if (--suggestion->depth > 0) {
        indent(suggestion);
        text_add(&suggestion->text, "}\n");
    }
}

static void write_config(struct suggestion *suggestion)
{
    open_group(suggestion, trace_settings, text_span(&suggestion->session->config.bytes));
    while (suggestion->depth > 0) {
        struct group *group = &suggestion->groups[suggestion->depth - 1];
        struct proto_field field;
        if (proto_next(&group->rest, &field))
            write_field(suggestion, group, field);
        else if (suggestion->depth == 1 && !suggestion->has_state)
            begin_group(suggestion, find_setting(group, CONFIG_STATE), span_of(""));
        else
            close_group(suggestion, group);
    }
}

/* Of several sessions, the first that lost data has the config that most needs correcting. */
void suggest_config(struct perfetto_trace *trace, const struct suggested_settings *suggested)
{
    struct profile *profile = trace->profile;
    if (trace->session.config.bytes.size == 0 || trace->has_config_for_loss)
        return;
    for (size_t i = 0; i < profile->notes.count; i++)
        trace->has_config_for_loss |= profile->notes.items[i].kind == NOTE_LOSS;
    struct suggestion suggestion = {.session = &trace->session, .suggested = suggested};
    text_printf(&suggestion.text,
                "# The recording's own config, corrected for a long run without loss.\n"
                "# Expect about %s bytes a second, or %s MB an hour.\n",
                format_count(suggested->bytes_per_second).text,
                format_count((suggested->bytes_per_second * 3600 + 999999) / 1000000).text);
    write_config(&suggestion);
    profile_check(profile, !suggestion.text.failed);
    profile->suggested_config = profile_string(profile, text_span(&suggestion.text));
    text_free(&suggestion.text);
}
