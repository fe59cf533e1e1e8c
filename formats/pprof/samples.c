/* Adds the samples of a pprof message to the call tree, for our own files and for others'. */
#include "base/text.h"
#include "formats/pprof/message.h"
#include "model/builder.h"

struct sample_reader {
    struct profile *profile;
    const struct sample_rules *rules;
    frame_list frames;
    uint64_t weights[LIMIT_METRICS], totals[LIMIT_METRICS];
    size_t value_count;
    uint64_t bad_samples, negative_samples, empty_samples;
    bool is_negative;                  /* the current sample has a negative value */
    bool has_negatives[LIMIT_METRICS]; /* by metric */
};

static bool take_value(struct sample_reader *reader, uint64_t value)
{
    size_t type = reader->value_count++;
    if (type >= reader->rules->type_count)
        return false;
    size_t metric = reader->rules->metrics[type];
    if (value > INT64_MAX) {
        reader->is_negative = reader->has_negatives[metric] = true;
        value = 0;
    }
    reader->weights[metric] = value * reader->rules->scales[type];
    return value <= (INT64_MAX - reader->totals[metric]) / reader->rules->scales[type];
}

static bool decode_sample(struct sample_reader *reader, struct span bytes)
{
    const struct sample_rules *rules = reader->rules;
    struct cursor cursor = cursor_over(bytes);
    bool ok = true;
    reader->frames.count = reader->value_count = 0;
    reader->is_negative = false;
    for (struct proto_field field; ok && proto_next(&cursor, &field);) {
        struct numbers values = numbers_of(&field);
        uint64_t value;
        ok = field.number != 0; /* which a stretch of zeros gives */
        if (field.number == SAMPLE_LABEL) {
            struct proto_message label;
            message_read(&label, field.bytes);
            rules->take_label(rules->context, &label);
        }
        while (ok && field.number == SAMPLE_VALUE && next_number(&values, &value))
            ok = take_value(reader, value);
        while (ok && field.number == SAMPLE_LOCATION && next_number(&values, &value))
            ok = rules->add_frames(rules->context, value, &reader->frames) &&
                 reader->frames.count <= LIMIT_STACK_FRAMES;
    }
    return ok && !cursor.overrun && reader->value_count == rules->type_count;
}

static void add_sample(struct sample_reader *reader, struct span bytes)
{
    struct profile *profile = reader->profile;
    bool is_good = decode_sample(reader, bytes);
    thread_id thread = reader->rules->take_thread(reader->rules->context);
    if (!is_good || thread == 0) {
        reader->bad_samples++;
        return;
    }
    reader->negative_samples += reader->is_negative;
    reader->empty_samples += reader->frames.count == 0;
    node_id node = thread_at(profile, thread)->root;
    for (size_t i = reader->frames.count; i-- > 0;)
        node = tree_child(profile, node, reader->frames.items[i]);
    builder_add_weights(profile, node, reader->weights);
    for (size_t metric = 0; metric < profile->metric_count; metric++)
        reader->totals[metric] += reader->weights[metric];
}

static void note_left_out(struct profile *profile, const char *code, uint64_t count,
                          const char *which)
{
    if (count > 0)
        profile_note(profile, (struct note){.kind = NOTE_LOSS, .code = code, .count = count},
                     "Entries %s are left out: %s.", which, format_count(count).text);
}

static void note_negatives(const struct sample_reader *reader)
{
    struct profile *profile = reader->profile;
    struct text names = {0};
    for (size_t metric = 0; metric < profile->metric_count; metric++)
        if (reader->has_negatives[metric])
            text_printf(&names, "%s%s", names.size > 0 ? ", " : "", profile->metrics[metric].name);
    if (profile_check(profile, !names.failed) && reader->negative_samples > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "pprof-negative-samples",
                                   .count = reader->negative_samples},
                     "Negative values of %s, as in the difference of two profiles, count as 0. "
                     "Entries that have one: %s.",
                     text_string(&names), format_count(reader->negative_samples).text);
    text_free(&names);
}

void pprof_add_samples(const struct pprof_message *message, const struct sample_rules *rules)
{
    struct profile *profile = message->profile;
    struct sample_reader reader = {.profile = profile, .rules = rules};
    struct input stored;
    struct proto_field field;
    struct span encoded;
    bool is_cut;
    spool_read(&message->samples, 0, &stored);
    while (!profile_failed(profile) && pprof_take_field(&stored, &field, &encoded, &is_cut))
        add_sample(&reader, field.bytes);
    error_forward(&profile->failure, &stored.failure);
    input_close(&stored);
    ARRAY_FREE(&reader.frames);
    note_left_out(profile, "pprof-bad-samples", reader.bad_samples,
                  "that are damaged, too deep or too large");
    note_negatives(&reader);
    note_left_out(profile, "pprof-empty-stacks", reader.empty_samples, "with no stack");
}
