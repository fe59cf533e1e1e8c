/* Folded stacks: on each line, names from root to leaf joined by ';', a space, and a count. */
#include <inttypes.h>

#include "base/lines.h"
#include "base/text.h"
#include "formats/folded/evidence.h"
#include "formats/folded/frames.h"
#include "formats/folded/syntax.h"
#include "formats/registry.h"
#include "model/builder.h"

/* A frame of the previous stack, and where its name ends there. */
struct level {
    size_t end;
    node_id node;
};

struct folded {
    struct profile *profile;
    struct folded_style style;
    node_id root;
    struct interner names;
    frame_list frames; /* by the name's number less one */
    struct text previous;
    ARRAY(struct level) levels;
    ARRAY(uint32_t) billionths; /* by node: the fractions that make no whole count yet */
    uint64_t total, stack_lines, rounded_lines, bad_lines, first_bad_line;
};

static enum probe probe(struct span head)
{
    enum folded_evidence evidence = folded_weigh(head);
    if (evidence < FOLDED_WORDS)
        return PROBE_NO;
    /* Part of one line, or a line with no stack in it, could be the start of another format. */
    bool has_stacks = evidence > FOLDED_WORDS && span_find(head, ";") != SPAN_ABSENT &&
                      span_find(lines_skip_preface(head), "\n") != SPAN_ABSENT;
    return has_stacks ? PROBE_LIKELY : PROBE_MAYBE;
}

static frame_id frame_named(struct folded *folded, struct span name)
{
    uint32_t number = interner_add(&folded->names, name);
    if (!profile_check(folded->profile, number && ARRAY_EXTEND(&folded->frames, number)))
        return 0;
    frame_id *frame = &folded->frames.items[number - 1];
    if (!*frame)
        *frame = folded_frame(folded->profile, name, folded->style);
    return *frame;
}

/* Sorted lines share most of their frames with the line before. Keeps those levels, up to any ';'
 * that may be part of a name. */
static struct level keep_shared_levels(struct folded *folded, struct span stack)
{
    struct level shared = {0, folded->root};
    size_t kept = 0;
    for (; kept < folded->levels.count; kept++) {
        struct level next = folded->levels.items[kept];
        if (next.end > MIN_OF(stack.size, folded->previous.size) ||
            memcmp(stack.data + shared.end, folded->previous.data + shared.end,
                   next.end - shared.end) != 0 ||
            (next.end < stack.size && strchr(" :)", stack.data[next.end])))
            break;
        shared = next;
    }
    folded->levels.count = kept;
    return shared;
}

static node_id find_node(struct folded *folded, struct span stack)
{
    struct profile *profile = folded->profile;
    struct level level = keep_shared_levels(folded, stack);
    struct span rest = span_after(stack, level.end);
    text_cut(&folded->previous, level.end);
    text_append(&folded->previous, rest);
    profile_check(profile, !folded->previous.failed);
    while (rest.size > 0 && !profile_failed(profile)) {
        struct span name = folded_take_frame(&rest);
        level.end += name.size + 1;
        if (name.size > 0)
            level.node = tree_child(profile, level.node, frame_named(folded, name));
        profile_check(profile, ARRAY_PUSH(&folded->levels, level));
    }
    return level.node;
}

/* Returns the whole count, 0 or 1, that the fractions of a stack's lines have come to. */
static uint64_t add_fraction(struct folded *folded, node_id node, uint32_t billionths)
{
    if (!profile_check(folded->profile, ARRAY_EXTEND(&folded->billionths, (size_t)node + 1)))
        return 0;
    uint32_t sum = folded->billionths.items[node] + billionths;
    folded->billionths.items[node] = sum % BILLION;
    folded->rounded_lines++;
    return sum / BILLION;
}

/* Each stack is rounded to the nearest count, unless the errors so far would add up to a whole one.
 * So many light stacks do not vanish from the total. */
static void round_fractions(struct folded *folded)
{
    int64_t owed = 0;
    for (node_id node = 1; node < folded->billionths.count; node++) {
        uint32_t fraction = folded->billionths.items[node];
        owed += fraction;
        uint64_t count = fraction > 0 && owed > 0 && (fraction >= BILLION / 2 || owed >= BILLION) &&
                         folded->total < INT64_MAX;
        owed -= (int64_t)count * BILLION;
        folded->total += count;
        builder_add_weights(folded->profile, node, &count);
    }
}

static bool add_line(struct folded *folded, struct span line)
{
    struct stack_line parsed;
    if (!folded_parse_line(line, &parsed) ||
        parsed.count + (parsed.billionths > 0) > INT64_MAX - folded->total)
        return false;
    node_id node = find_node(folded, parsed.stack);
    if (node == folded->root)
        return false;
    if (parsed.billionths > 0)
        parsed.count += add_fraction(folded, node, parsed.billionths);
    builder_add_weights(folded->profile, node, &parsed.count);
    folded->total += parsed.count;
    folded->stack_lines++;
    return true;
}

static void add_notes(const struct folded *folded, bool may_be_cut)
{
    struct profile *profile = folded->profile;
    if (folded->bad_lines > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "folded-bad-lines",
                                   .count = folded->bad_lines,
                                   .advice = "A line must read like 'main;draw 12'."},
                     "Lines that are not a stack and a count are left out: %s, the first being "
                     "line %" PRIu64 ".",
                     format_count(folded->bad_lines).text, folded->first_bad_line);
    if (folded->rounded_lines > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_REPAIR,
                                   .code = "folded-counts-rounded",
                                   .count = folded->rounded_lines,
                                   .advice = "Write the counts in a smaller unit."},
                     "Counts with a fraction are added up for each stack, and then rounded.");
    if (may_be_cut)
        profile_note(profile, (struct note){.kind = NOTE_CAVEAT, .code = "folded-no-line-end"},
                     "The last line has no line end. If the file was cut there, its count is too "
                     "small and later stacks are missing.");
}

static bool read_folded(const struct reading *reading)
{
    struct profile *profile = reading->profile;
    struct span head = span_first(input_peek(reading->input, PROBE_BYTES), PROBE_BYTES);
    if (folded_weigh(head) == FOLDED_TWO_COUNTS)
        return error_set(reading->error, ERROR_INPUT,
                         "these are differential folded stacks, with two counts on each line; give "
                         "the two profiles to tracemill diff. If the first number is part of a "
                         "name, start the file with the line '" FOLDED_HEADING "'");
    profile_add_metric(profile, (struct metric){METRIC_SAMPLES, UNIT_SAMPLES, ACCURACY_SAMPLED});
    thread_id thread = profile_add_thread(profile, NO_TASK_ID, NO_TASK_ID);
    struct folded folded = {.profile = profile,
                            .style = {reading->options->is_raw, folded_has_symbol_offsets(head)},
                            .root = thread_at(profile, thread)->root};
    struct lines lines = {.input = reading->input};
    struct span line;
    bool may_be_cut = false;
    while (!profile_failed(profile) && lines_next(&lines, &line)) {
        line = span_trim(line);
        if (folded_is_remark(line))
            continue;
        if (add_line(&folded, line))
            may_be_cut = lines.is_unterminated;
        else if (folded.bad_lines++ == 0)
            folded.first_bad_line = lines.number;
    }
    round_fractions(&folded);
    add_notes(&folded, may_be_cut);
    profile_add_fact(profile, "Stacks", "%s", format_count(folded.stack_lines).text);
    interner_free(&folded.names);
    text_free(&folded.previous);
    ARRAY_FREE(&folded.frames);
    ARRAY_FREE(&folded.levels);
    ARRAY_FREE(&folded.billionths);
    return folded.stack_lines > 0 ||
           error_set(reading->error, ERROR_INPUT,
                     "no line is a stack and a count, such as 'main;draw 12'");
}

const struct reader folded_reader = {"folded", probe, read_folded};
