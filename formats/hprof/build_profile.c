/* Turns a dump's weighted traces into the call tree, and says what the tables leave out. */
#include "base/cursor.h"
#include "formats/hprof/dump.h"
#include "model/builder.h"

/* The stacks that are as long as the depth limit. */
struct deepest {
    uint32_t depth;
    uint64_t stacks, samples;
    bool lacks_root;
};

static bool has_weight(const struct hprof_trace *trace)
{
    return trace->samples > 0 || trace->cpu_ns > 0 || trace->calls > 0;
}

/* Text does not record the limit, but no trace goes past it. */
static uint32_t find_depth_limit(const struct dump *dump)
{
    uint32_t limit = dump->depth_limit;
    for (size_t i = 0; i < dump->traces.count; i++)
        limit = MAX_OF(limit, dump->traces.items[i].depth);
    return limit;
}

static void count_deepest(const struct profile *profile, const struct hprof_trace *trace,
                          frame_id outermost, struct deepest *deepest)
{
    struct span name = span_of(function_at(profile, frame_at(profile, outermost)->function)->name);
    deepest->stacks++;
    deepest->samples += trace->samples;
    deepest->lacks_root |= !span_ends_with(name, ".main") && !span_ends_with(name, ".run");
}

/* Reads a stored trace's frames, and returns them outermost first. */
static bool take_frames(struct input *stored, uint32_t depth, frame_list *frames)
{
    struct span ahead = input_peek(stored, (size_t)depth * VARINT_MAX_BYTES);
    struct cursor cursor = cursor_over(ahead);
    if (!ARRAY_RESERVE(frames, depth))
        return false;
    frames->count = depth;
    for (frame_id *frame = frames->items + depth; frame > frames->items;)
        *--frame = (frame_id)cursor_varint(&cursor);
    input_consume(stored, ahead.size - cursor_left(&cursor));
    return true;
}

static void add_stack(struct dump *dump, const struct hprof_trace *trace, const frame_list *frames)
{
    struct profile *profile = dump->profile;
    node_id root = thread_at(profile, trace->thread)->root;
    node_id node = tree_descend(profile, root, frames->items, frames->count);
    const uint64_t weights[] = {trace->samples, trace->cpu_ns, trace->calls};
    builder_add_weights(profile, node, &weights[dump->table_counts[TABLE_SAMPLES] == 0]);
}

static void build_tree(struct dump *dump, struct deepest *deepest)
{
    struct profile *profile = dump->profile;
    frame_list frames = {0};
    struct input stored;
    spool_read(&dump->frames, 0, &stored);
    for (size_t i = 0; i < dump->traces.count && !profile_failed(profile); i++) {
        const struct hprof_trace *trace = &dump->traces.items[i];
        if (!profile_check(profile, take_frames(&stored, trace->depth, &frames)) ||
            !has_weight(trace) || trace->depth == 0)
            continue;
        add_stack(dump, trace, &frames);
        if (trace->depth == deepest->depth)
            count_deepest(profile, trace, frames.items[0], deepest);
    }
    error_forward(&profile->failure, &stored.failure);
    input_close(&stored);
    ARRAY_FREE(&frames);
}

static void note_lost_samples(struct profile *profile, const char *code, uint64_t count,
                              const char *reason, const char *advice)
{
    struct note note = {
        .kind = NOTE_LOSS, .code = code, .count = count, .counts_samples = true, .advice = advice};
    if (count > 0)
        profile_note(profile, note, "%s %s missing: %s.", format_count(count).text,
                     count == 1 ? "sample is" : "samples are", reason);
}

static void note_empty_stacks(const struct dump *dump)
{
    uint64_t count = 0;
    for (size_t i = 0; i < dump->traces.count; i++) {
        const struct hprof_trace *trace = &dump->traces.items[i];
        if (trace->depth == 0 && trace->samples > 0) {
            builder_add_loss(dump->profile, trace->thread, 0, trace->samples);
            count += trace->samples;
        }
    }
    note_lost_samples(dump->profile, "hprof-empty-stacks", count,
                      "the thread had no Java frames, as when it starts or ends", NULL);
}

static void note_tables(const struct dump *dump)
{
    struct profile *profile = dump->profile;
    note_lost_samples(profile, "hprof-cutoff", dump->samples_under_cutoff,
                      "the table has no rows for them, as happens to stacks under the cutoff",
                      "Record with cutoff=0.");
    note_lost_samples(profile, "hprof-table-cut", dump->samples_in_cut_tables,
                      "the table stops before its end",
                      "Let the program exit by itself, and copy the whole file. Android 2.3 also "
                      "stops at a thread that has just ended.");
    note_lost_samples(profile, "hprof-unknown-traces", dump->samples_without_trace,
                      "their rows name traces that the file does not hold", NULL);
    if (dump->table_counts[TABLE_TIMES] > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "hprof-times",
                                   .advice = "For a truer picture, record with cpu=samples."},
                     "cpu=times instruments every call, which inflates short methods. Its times "
                     "are rounded to 0.01%% of the total.");
    if (dump->ns_under_cutoff > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "hprof-times-short",
                                   .advice = "Record with cutoff=0 to keep every call."},
                     "The rows add up to %s less than the table's total, through rounding or the "
                     "cutoff.",
                     format_duration(dump->ns_under_cutoff).text);
}

static void note_damage(const struct dump *dump)
{
    if (dump->bad_entries > 0)
        profile_note(dump->profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "hprof-bad-entries",
                                   .count = dump->bad_entries,
                                   .advice = "Copy the file again."},
                     "Entries that make no sense are left out: %s, the first at %s.",
                     format_count(dump->bad_entries).text, dump->first_bad_entry);
    if (*dump->cut_place && (dump->cut_tables == 0 || dump->samples_in_cut_tables == 0))
        profile_note(dump->profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "hprof-truncated",
                                   .advice = "Let the program exit by itself, and copy the whole "
                                             "file."},
                     "A dump breaks off at %s, and the rest of it is missing.", dump->cut_place);
}

static void note_bias(const struct dump *dump, const struct deepest *deepest)
{
    bool is_sampled = dump->table_counts[TABLE_SAMPLES] > 0;
    struct note note = {.kind = NOTE_CAVEAT,
                        .code = "hprof-depth-limit",
                        .count = is_sampled ? deepest->samples : deepest->stacks,
                        .advice = "Record with a greater depth."};
    if (deepest->stacks > 0 && (dump->depth_limit > 0 || deepest->lacks_root))
        profile_note(dump->profile, note,
                     "%s %s %u frames: %s. They may have lost their outermost callers, whose "
                     "totals are then too low.",
                     is_sampled ? "Samples whose stacks reach" : "Stacks that reach",
                     dump->depth_limit ? "the depth limit of" : "what seems to be the depth limit,",
                     deepest->depth, format_count(note.count).text);
    note = (struct note){.kind = NOTE_CAVEAT, .code = "hprof-suspend-points"};
    if (is_sampled)
        profile_note(dump->profile, note,
                     "This sampler sees a thread only where it can be suspended, so the time of a "
                     "tight loop may show elsewhere. It also sees threads that sleep or wait, "
                     "which reports leave out by default.");
}

static bool refuse(const struct dump *dump, struct error *error)
{
    if (dump->has_heap_records)
        return error_set(error, ERROR_INPUT,
                         "this is an HPROF heap dump or allocation profile, with no CPU samples; "
                         "open it in a heap analyzer, or record with cpu=samples");
    if (*dump->cut_place)
        return error_set(error, ERROR_INPUT,
                         "this HPROF file is cut off at %s, before its table of CPU samples",
                         dump->cut_place);
    return error_set(error, ERROR_INPUT,
                     "this HPROF file has no table of CPU samples: the program was killed before "
                     "it wrote one, the file is cut off, or CPU sampling was not on");
}

bool dump_conclude(struct dump *dump, struct error *error)
{
    struct profile *profile = dump->profile;
    uint64_t tables = dump->table_counts[TABLE_SAMPLES] + dump->table_counts[TABLE_TIMES];
    if (tables == 0 || profile_failed(profile))
        return refuse(dump, error);
    if (dump->table_counts[TABLE_SAMPLES] > 0)
        profile_add_metric(profile,
                           (struct metric){METRIC_SAMPLES, UNIT_SAMPLES, ACCURACY_SAMPLED});
    if (dump->table_counts[TABLE_TIMES] > 0) {
        profile_add_metric(profile, (struct metric){METRIC_CPU, UNIT_NS, ACCURACY_EXACT});
        profile_add_metric(profile, (struct metric){METRIC_CALLS, METRIC_CALLS, ACCURACY_EXACT});
    }
    struct deepest deepest = {.depth = find_depth_limit(dump)};
    build_tree(dump, &deepest);
    note_damage(dump);
    note_tables(dump);
    note_empty_stacks(dump);
    note_bias(dump, &deepest);
    profile_add_fact(profile, "Dumps", "%s", format_count(tables).text);
    profile_add_fact(profile, dump->depth_limit ? "Depth limit" : "Deepest stack", "%u frames",
                     deepest.depth);
    return true;
}
