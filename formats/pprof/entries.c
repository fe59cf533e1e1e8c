/* Writes and parses the comments that carry the model through a pprof file. One table of keys for
 * each struct drives both directions, so that they cannot disagree. */
#include "formats/pprof/entries.h"

#include <inttypes.h>

/* A key is left out when its value is empty or 0, or for an id, unknown. */
enum value_type { VALUE_TEXT, VALUE_FLAG, VALUE_U32, VALUE_U64, VALUE_ID, VALUE_WORD };

struct key {
    const char *name;
    enum value_type type;
    size_t offset;
    const char *const *words; /* for VALUE_WORD: by the enum's value, up to a NULL */
};

static const char *const accuracies[] = {[ACCURACY_EXACT] = "exact",
                                         [ACCURACY_SAMPLED] = "sampled",
                                         [ACCURACY_ESTIMATED] = "estimated",
                                         NULL};
static const char *const function_kinds[] = {
    [FUNCTION_NATIVE] = "native", [FUNCTION_JAVA] = "java",     [FUNCTION_KERNEL] = "kernel",
    [FUNCTION_SLICE] = "slice",   [FUNCTION_MARKER] = "marker", NULL};
static const char *const tiers[] = {[TIER_UNKNOWN] = "unknown",
                                    [TIER_INTERPRETED] = "interpreted",
                                    [TIER_JIT] = "jit",
                                    [TIER_AHEAD_OF_TIME] = "aot",
                                    NULL};
static const char *const note_kinds[] = {
    [NOTE_LOSS] = "loss", [NOTE_REPAIR] = "repair", [NOTE_CAVEAT] = "caveat", NULL};

#define AT(member) offsetof(union entry, member)

static const struct key profile_keys[] = {
    {"time-unit", VALUE_TEXT, AT(profile.time_unit), NULL},
    {"samples", VALUE_U64, AT(profile.sample_count), NULL},
    {"lost", VALUE_U64, AT(profile.lost_samples), NULL},
    {"narrowed", VALUE_U64, AT(profile.narrowed_sample_count), NULL},
    {0},
};

static const struct key metric_keys[] = {
    {"name", VALUE_TEXT, AT(metric.name), NULL},
    {"unit", VALUE_TEXT, AT(metric.unit), NULL},
    {"accuracy", VALUE_WORD, AT(metric.accuracy), accuracies},
    {0},
};

static const struct key recording_keys[] = {
    {"path", VALUE_TEXT, AT(recording.path), NULL},
    {"format", VALUE_TEXT, AT(recording.format), NULL},
    {"count", VALUE_U64, AT(recording.count), NULL},
    {"start", VALUE_U64, AT(recording.start), NULL},
    {"end", VALUE_U64, AT(recording.end), NULL},
    {"interval-ns", VALUE_U64, AT(recording.sample_interval_ns), NULL},
    {"dated", VALUE_FLAG, AT(recording.has_unix_time), NULL},
    {"unix-ns", VALUE_U64, AT(recording.unix_start_ns), NULL},
    {"switches", VALUE_FLAG, AT(recording.scheduling.has_switches), NULL},
    {"wakeups", VALUE_FLAG, AT(recording.scheduling.has_wakeups), NULL},
    {"blocked-reasons", VALUE_FLAG, AT(recording.scheduling.has_blocked_reasons), NULL},
    {0},
};

static const struct key thread_keys[] = {
    {"pid", VALUE_ID, AT(thread.pid), NULL},
    {"tid", VALUE_ID, AT(thread.tid), NULL},
    {"process", VALUE_TEXT, AT(thread.process), NULL},
    {"name", VALUE_TEXT, AT(thread.name), NULL},
    {"recording", VALUE_U32, AT(thread.recording), NULL},
    {"lost", VALUE_U64, AT(thread.lost_samples), NULL},
    {"running-ns", VALUE_U64, AT(thread.state_ns[STATE_RUNNING]), NULL},
    {"runnable-ns", VALUE_U64, AT(thread.state_ns[STATE_RUNNABLE]), NULL},
    {"preempted-ns", VALUE_U64, AT(thread.state_ns[STATE_PREEMPTED]), NULL},
    {"sleeping-ns", VALUE_U64, AT(thread.state_ns[STATE_SLEEPING]), NULL},
    {"uninterruptible-ns", VALUE_U64, AT(thread.state_ns[STATE_UNINTERRUPTIBLE]), NULL},
    {"io-ns", VALUE_U64, AT(thread.state_ns[STATE_IO]), NULL},
    {"other-ns", VALUE_U64, AT(thread.state_ns[STATE_OTHER]), NULL},
    {0},
};

static const struct key module_keys[] = {
    {"path", VALUE_TEXT, AT(module.path), NULL},
    {"build-id", VALUE_TEXT, AT(module.build_id), NULL},
    {"symbol-file", VALUE_TEXT, AT(module.symbol_file), NULL},
    {"diagnosis", VALUE_TEXT, AT(module.diagnosis), NULL},
    {"has-load-bias", VALUE_FLAG, AT(module.has_load_bias), NULL},
    {"load-bias", VALUE_U64, AT(module.load_bias), NULL},
    {0},
};

static const struct key function_keys[] = {
    {"name", VALUE_TEXT, AT(function.name), NULL},
    {"signature", VALUE_TEXT, AT(function.signature), NULL},
    {"module", VALUE_U32, AT(function.module), NULL},
    {"kind", VALUE_WORD, AT(function.kind), function_kinds},
    {"address", VALUE_U64, AT(function.address), NULL},
    {"unnamed", VALUE_FLAG, AT(function.is_unnamed), NULL},
    {"file", VALUE_TEXT, AT(function.file), NULL},
    {"line", VALUE_U32, AT(function.line), NULL},
    {"open-ns", VALUE_U64, AT(function.open_ns), NULL},
    {0},
};

static const struct key frame_keys[] = {
    {"function", VALUE_U32, AT(frame.function), NULL},
    {"file", VALUE_TEXT, AT(frame.file), NULL},
    {"line", VALUE_U32, AT(frame.line), NULL},
    {"address", VALUE_U64, AT(frame.address), NULL},
    {"tier", VALUE_WORD, AT(frame.tier), tiers},
    {"inlined", VALUE_FLAG, AT(frame.is_inlined), NULL},
    {"peer", VALUE_TEXT, AT(frame.peer), NULL},
    {0},
};

static const struct key inlined_keys[] = {
    {"into", VALUE_U32, AT(inlined.into), NULL},
    {"frame", VALUE_U32, AT(inlined.frame), NULL},
    {0},
};

static const struct key note_keys[] = {
    {"kind", VALUE_WORD, AT(note.kind), note_kinds},
    {"code", VALUE_TEXT, AT(note.code), NULL},
    {"count", VALUE_U64, AT(note.count), NULL},
    {"counts-samples", VALUE_FLAG, AT(note.counts_samples), NULL},
    {"kept", VALUE_U64, AT(note.kept_samples), NULL},
    {"at-least", VALUE_FLAG, AT(note.is_at_least), NULL},
    {"elsewhere", VALUE_FLAG, AT(note.is_elsewhere), NULL},
    {"spares-slices", VALUE_FLAG, AT(note.spares_slices), NULL},
    {"timed", VALUE_FLAG, AT(note.has_time), NULL},
    {"start", VALUE_U64, AT(note.start), NULL},
    {"end", VALUE_U64, AT(note.end), NULL},
    {"message", VALUE_TEXT, AT(note.message), NULL},
    {"advice", VALUE_TEXT, AT(note.advice), NULL},
    {"source", VALUE_TEXT, AT(note.source), NULL},
    {0},
};

static const struct key fact_keys[] = {
    {"recording", VALUE_U32, AT(fact.recording), NULL},
    {"label", VALUE_TEXT, AT(fact.label), NULL},
    {"value", VALUE_TEXT, AT(fact.value), NULL},
    {0},
};

/* A negative number is written as its two's complement. */
static const struct key interval_keys[] = {
    {"kind", VALUE_TEXT, AT(interval.kind), NULL},
    {"start", VALUE_U64, AT(interval.rest.start), NULL},
    {"end", VALUE_U64, AT(interval.rest.end), NULL},
    {"flags", VALUE_U32, AT(interval.rest.flags), NULL},
    {"thread", VALUE_U32, AT(interval.rest.thread), NULL},
    {"link", VALUE_U32, AT(interval.rest.link), NULL},
    {"name", VALUE_TEXT, AT(interval.name), NULL},
    {"detail", VALUE_TEXT, AT(interval.detail), NULL},
    {"number", VALUE_U64, AT(interval.rest.number), NULL},
    {"amount", VALUE_U64, AT(interval.rest.amount), NULL},
    {"code", VALUE_U32, AT(interval.rest.code), NULL},
    {0},
};

static const struct schema {
    const char *name;
    const struct key *keys;
} schemas[] = {
    [ENTRY_PROFILE] = {"#profile", profile_keys},
    [ENTRY_METRIC] = {"#metric", metric_keys},
    [ENTRY_RECORDING] = {"#recording", recording_keys},
    [ENTRY_THREAD] = {"#thread", thread_keys},
    [ENTRY_MODULE] = {"#module", module_keys},
    [ENTRY_FUNCTION] = {"#function", function_keys},
    [ENTRY_FRAME] = {"#frame", frame_keys},
    [ENTRY_INLINED] = {"#inlined", inlined_keys},
    [ENTRY_NOTE] = {"#note", note_keys},
    [ENTRY_FACT] = {"#fact", fact_keys},
    [ENTRY_INTERVAL] = {"#interval", interval_keys},
};

_Static_assert(sizeof(enum tier) == sizeof(uint32_t), "a VALUE_WORD is stored as 32 bits");

static void append_text(struct text *out, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    text_printf(out, " %s=", name);
    for (; *value; value++) {
        if (*value > ' ' && *value <= '~' && *value != '%')
            text_add_char(out, *value);
        else
            text_printf(out, "%%%02X", (unsigned char)*value);
    }
}

static uint64_t load_number(const struct key *key, const void *member)
{
    if (key->type == VALUE_FLAG)
        return *(const bool *)member;
    if (key->type == VALUE_U32 || key->type == VALUE_WORD)
        return *(const uint32_t *)member;
    return *(const uint64_t *)member;
}

static void append_number_key(struct text *out, const struct key *key, uint64_t number)
{
    if (key->type == VALUE_ID ? number > INT64_MAX : number == 0)
        return;
    if (key->type == VALUE_WORD)
        append_text(out, key->name, key->words[number]);
    else
        text_printf(out, " %s=%" PRIu64, key->name, number);
}

void entry_append_name(struct text *out, enum entry_kind kind, const void *value)
{
    text_add(out, schemas[kind].name);
    for (const struct key *key = schemas[kind].keys; key->name; key++) {
        const void *member = (const char *)value + key->offset;
        if (key->type == VALUE_TEXT)
            append_text(out, key->name, *(const char *const *)member);
        else
            append_number_key(out, key, load_number(key, member));
    }
}

static bool parse_text(struct profile *profile, struct span value, const char **string)
{
    struct text plain = {0};
    bool ok = true;
    text_append(&plain, span_take_field(&value, '%'));
    while (ok && value.size > 0) {
        struct span piece = span_take_field(&value, '%');
        uint64_t byte = 0;
        ok = piece.size >= 2 && span_to_hex(span_first(piece, 2), &byte);
        text_add_char(&plain, (char)byte);
        text_append(&plain, span_after(piece, 2));
    }
    profile_check(profile, !plain.failed);
    *string = profile_string(profile, text_span(&plain));
    text_free(&plain);
    return ok;
}

/* A word of a later release reads as the default. */
static uint32_t parse_word(const struct key *key, struct span value)
{
    for (uint32_t i = 0; key->words[i]; i++)
        if (span_is(value, key->words[i]))
            return i;
    return 0;
}

static bool parse_value(struct profile *profile, const struct key *key, struct span value,
                        void *member)
{
    if (key->type == VALUE_TEXT)
        return parse_text(profile, value, (const char **)member);
    uint64_t number = 0;
    if (key->type == VALUE_WORD)
        number = parse_word(key, value);
    else if (!span_to_decimal(value, &number))
        return false;
    if (key->type == VALUE_FLAG)
        *(bool *)member = number != 0;
    else if (key->type == VALUE_U32 || key->type == VALUE_WORD)
        *(uint32_t *)member = (uint32_t)number;
    else
        *(uint64_t *)member = number;
    return key->type != VALUE_U32 || number <= UINT32_MAX;
}

static void set_defaults(struct profile *profile, const struct key *keys, union entry *entry)
{
    memset(entry, 0, sizeof *entry);
    for (const struct key *key = keys; key->name; key++) {
        void *member = (char *)entry + key->offset;
        if (key->type == VALUE_TEXT)
            *(const char **)member = profile_copy(profile, NULL);
        else if (key->type == VALUE_ID)
            *(int64_t *)member = NO_TASK_ID;
    }
}

bool entry_parse(struct profile *profile, struct span comment, enum entry_kind *kind,
                 union entry *entry)
{
    struct span name = span_take_field(&comment, ' ');
    for (*kind = 0; *kind < ENTRY_UNKNOWN && !span_is(name, schemas[*kind].name); (*kind)++)
        continue;
    if (*kind == ENTRY_UNKNOWN)
        return true;
    set_defaults(profile, schemas[*kind].keys, entry);
    while (comment.size > 0) {
        struct span value = span_take_field(&comment, ' ');
        name = span_take_field(&value, '=');
        for (const struct key *key = schemas[*kind].keys; key->name; key++)
            if (span_is(name, key->name) &&
                !parse_value(profile, key, value, (char *)entry + key->offset))
                return false;
    }
    return true;
}
