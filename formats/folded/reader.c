/* Folded stacks: on each line, names from root to leaf joined by ';', a space, and a count. */
#include <inttypes.h>

#include "base/lines.h"
#include "base/text.h"
#include "formats/folded/frames.h"
#include "formats/registry.h"
#include "model/builder.h"

struct stack_line {
    struct span stack;
    uint64_t count;
    bool is_rounded;
};

/* A frame of the previous stack, and where its name ends there. */
struct level {
    size_t end;
    node_id node;
};

struct folded {
    struct profile *profile;
    bool is_raw;
    node_id root;
    struct interner names;
    frame_list frames; /* by the name's number less one */
    struct text previous;
    ARRAY(struct level) levels;
    uint64_t total, stack_lines, rounded_lines, bad_lines, first_bad_line;
};

static bool is_remark(struct span line)
{
    return line.size == 0 || span_is(line, "#") || span_starts_with(line, "# ");
}

static bool parse_count(struct span word, struct stack_line *parsed)
{
    struct span whole = span_take_field(&word, '.');
    uint64_t fraction = 0;
    if (!span_to_decimal(whole, &parsed->count) || parsed->count > LIMIT_WEIGHT ||
        (word.size > 0 && !span_to_decimal(word, &fraction)))
        return false;
    parsed->is_rounded = fraction > 0;
    parsed->count += fraction > 0 && word.data[0] >= '5';
    return true;
}

/* `line` is trimmed. */
static bool parse_line(struct span line, struct stack_line *parsed)
{
    size_t start = line.size;
    while (start > 0 && line.data[start - 1] != ' ' && line.data[start - 1] != '\t')
        start--;
    parsed->stack = span_trim(span_first(line, start));
    return parsed->stack.size > 0 && parse_count(span_after(line, start), parsed) &&
           !memchr(line.data, '\0', line.size) && !memchr(line.data, '\r', line.size);
}

/* A file's only line, with no line end, may as well be the start of any other text. */
static enum probe probe_lone_line(struct span line)
{
    struct stack_line parsed;
    if (!parse_line(line, &parsed))
        return PROBE_NO;
    bool is_one_word = span_find(parsed.stack, " ") == SPAN_ABSENT;
    return is_one_word || span_find(line, ";") != SPAN_ABSENT ? PROBE_MAYBE : PROBE_NO;
}

static enum probe probe(struct span head)
{
    size_t good = 0, bad = 0, joined = 0, tabbed = 0;
    bool is_whole = head.size < PROBE_BYTES;
    if (head.size == 0 || memchr(head.data, '\0', head.size))
        return PROBE_NO;
    head = lines_skip_preface(head);
    if (!is_whole && span_find(head, "\n") == SPAN_ABSENT)
        return span_find(head, ";") != SPAN_ABSENT ? PROBE_MAYBE : PROBE_NO;
    while (head.size > 0) {
        bool has_end = span_find(head, "\n") != SPAN_ABSENT;
        struct span line = span_take_field(&head, '\n');
        struct stack_line parsed;
        line = span_trim(span_take_field(&line, '\r'));
        if (is_remark(line))
            continue;
        if (!has_end && good + bad == 0)
            return probe_lone_line(line);
        if (!has_end)
            break;
        bool is_good = parse_line(line, &parsed);
        good += is_good;
        bad += !is_good;
        joined += is_good && span_find(line, ";") != SPAN_ABSENT;
        tabbed += span_find(line, "\t") != SPAN_ABSENT;
    }
    if (joined > 0 && good >= bad)
        return joined > bad ? PROBE_LIKELY : PROBE_MAYBE;
    return good > bad && bad <= 1 && tabbed == 0 ? PROBE_MAYBE : PROBE_NO;
}

static frame_id frame_named(struct folded *folded, struct span name)
{
    uint32_t number = interner_add(&folded->names, name);
    if (!profile_check(folded->profile, number && ARRAY_EXTEND(&folded->frames, number)))
        return 0;
    frame_id *frame = &folded->frames.items[number - 1];
    if (!*frame)
        *frame = folded_frame(folded->profile, name, folded->is_raw);
    return *frame;
}

/* Sorted lines share most of their frames with the line before. Keeps those levels. */
static struct level keep_shared_levels(struct folded *folded, struct span stack)
{
    struct level shared = {0, folded->root};
    size_t kept = 0;
    for (; kept < folded->levels.count; kept++) {
        struct level next = folded->levels.items[kept];
        if (next.end > MIN_OF(stack.size, folded->previous.size) ||
            memcmp(stack.data + shared.end, folded->previous.data + shared.end,
                   next.end - shared.end) != 0)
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
        struct span name = span_take_field(&rest, ';');
        level.end += name.size + 1;
        if (name.size > 0)
            level.node = tree_child(profile, level.node, frame_named(folded, name));
        profile_check(profile, ARRAY_PUSH(&folded->levels, level));
    }
    return level.node;
}

static bool add_line(struct folded *folded, struct span line)
{
    struct stack_line parsed;
    if (!parse_line(line, &parsed) || parsed.count > INT64_MAX - folded->total)
        return false;
    node_id node = find_node(folded, parsed.stack);
    if (node == folded->root)
        return false;
    builder_add_weights(folded->profile, node, &parsed.count);
    folded->total += parsed.count;
    folded->rounded_lines += parsed.is_rounded;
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
                     spell_count(folded->bad_lines).text, folded->first_bad_line);
    if (folded->rounded_lines > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_REPAIR,
                                   .code = "folded-counts-rounded",
                                   .count = folded->rounded_lines,
                                   .advice = "Write the counts in a smaller unit."},
                     "Counts with a fraction are rounded to whole numbers.");
    if (may_be_cut)
        profile_note(profile, (struct note){.kind = NOTE_CAVEAT, .code = "folded-no-line-end"},
                     "The last line has no line end. If the file was cut there, its count is too "
                     "small and later stacks are missing.");
}

static bool read_folded(const struct reading *reading)
{
    struct profile *profile = reading->profile;
    profile_add_metric(profile, (struct metric){METRIC_SAMPLES, UNIT_SAMPLES, ACCURACY_SAMPLED});
    thread_id thread = profile_add_thread(profile, NO_TASK_ID, NO_TASK_ID);
    struct folded folded = {.profile = profile,
                            .is_raw = reading->options->is_raw,
                            .root = thread_at(profile, thread)->root};
    struct lines lines = {.input = reading->input};
    struct span line;
    bool may_be_cut = false;
    while (!profile_failed(profile) && lines_next(&lines, &line)) {
        line = span_trim(line);
        if (is_remark(line))
            continue;
        if (add_line(&folded, line))
            may_be_cut = lines.is_unterminated;
        else if (folded.bad_lines++ == 0)
            folded.first_bad_line = lines.number;
    }
    add_notes(&folded, may_be_cut);
    profile_fact(profile, "Stacks", "%s", spell_count(folded.stack_lines).text);
    interner_free(&folded.names);
    text_free(&folded.previous);
    ARRAY_FREE(&folded.frames);
    ARRAY_FREE(&folded.levels);
    return folded.stack_lines > 0 ||
           error_set(reading->error, ERROR_INPUT,
                     "no line is a stack and a count, such as 'main;draw 12'");
}

const struct reader folded_reader = {"folded", probe, read_folded};
