/* The CPU profiles of gperftools, which are older than pprof's protobuf. They are machine words:
 * a header, then for each stack its count, its depth and its addresses, leaf first. The text of
 * /proc/self/maps may follow the last. */
#include "base/time_units.h"
#include "formats/pprof/message.h"
#include "model/builder.h"

enum { HEADER_WORDS = 5, HEADER_REST = 3, PERIOD_WORD = 3 };

/* The profiler keeps at most 254 frames, and no program is profiled for a year of CPU time in one
 * stack. Past these limits the file is damaged. */
enum { MOST_FRAMES = 1024 };
#define MOST_STACK_NS (UINT64_C(365) * 24 * 3600 * NS_PER_SECOND)

struct cpu_profile {
    struct profile *profile;
    size_t word_bytes;
    uint64_t period_ns, max_count;
    ARRAY(struct mapped_file) files; /* in order of address */
    struct map frames;               /* by address */
};

struct counted_stack {
    uint64_t count;
    struct span addresses;
};

/* 0 if this is no such header: 0, 3, version 0, the period in microseconds, 0. */
static size_t find_word_bytes(struct span head)
{
    for (size_t size = 4; size <= 8; size *= 2) {
        struct cursor cursor = cursor_over(head);
        uint64_t words[HEADER_WORDS];
        for (size_t i = 0; i < HEADER_WORDS; i++)
            words[i] = cursor_le(&cursor, size);
        if (!cursor.overrun && (words[0] | words[2] | words[4]) == 0 && words[1] == HEADER_REST &&
            words[PERIOD_WORD] > 0 && words[PERIOD_WORD] <= UINT32_MAX)
            return size;
    }
    return 0;
}

bool gperftools_probe(struct span head)
{
    return find_word_bytes(head) != 0;
}

/* False at the closing entry, which has no count, or where the words give out. */
static bool next_stack(const struct cpu_profile *cpu, struct cursor *words,
                       struct counted_stack *stack)
{
    stack->count = cursor_le(words, cpu->word_bytes);
    uint64_t depth = cursor_le(words, cpu->word_bytes);
    words->overrun |= depth == 0 || depth > MOST_FRAMES || stack->count > cpu->max_count;
    stack->addresses = cursor_take(words, depth * cpu->word_bytes);
    /* The closing entry, and no other, is one frame at address 0. */
    struct cursor leaf = cursor_over(stack->addresses);
    words->overrun |= (stack->count == 0) != (depth == 1 && cursor_le(&leaf, cpu->word_bytes) == 0);
    return !words->overrun && stack->count > 0;
}

static int compare_files(const void *left, const void *right)
{
    const struct mapped_file *a = left, *b = right;
    return COMPARE(a->start, b->start);
}

/* start-limit permissions offset device inode path */
static void read_maps(struct cpu_profile *cpu, struct span text)
{
    while (text.size > 0) {
        struct span line = span_take_field(&text, '\n');
        struct span range = span_take_word(&line);
        bool is_code = span_find(span_take_word(&line), "x") != SPAN_ABSENT;
        struct mapped_file file;
        if (!is_code || !span_to_hex(span_take_field(&range, '-'), &file.start) ||
            !span_to_hex(range, &file.limit) || !span_to_hex(span_take_word(&line), &file.offset))
            continue;
        span_take_word(&line);
        span_take_word(&line);
        file.module =
            profile_module(cpu->profile, profile_string(cpu->profile, span_trim(line)), NULL);
        profile_check(cpu->profile, ARRAY_PUSH(&cpu->files, file));
    }
    ARRAY_SORT(&cpu->files, compare_files);
}

static int compare_address(const void *key, const void *item)
{
    uint64_t address = *(const uint64_t *)key;
    const struct mapped_file *file = item;
    return address < file->start ? -1 : address >= file->limit;
}

static frame_id find_frame(struct cpu_profile *cpu, uint64_t address)
{
    static const struct mapped_file nowhere = {0};
    frame_id frame = map_get(&cpu->frames, address);
    if (frame)
        return frame;
    const struct mapped_file *file =
        cpu->files.count == 0
            ? NULL
            : bsearch(&address, cpu->files.items, cpu->files.count, sizeof *file, compare_address);
    frame = mapped_frame(cpu->profile, file ? file : &nowhere, address);
    profile_check(cpu->profile, frame && map_put(&cpu->frames, address, frame));
    return frame;
}

static void add_stack(struct cpu_profile *cpu, node_id node, const struct counted_stack *stack)
{
    for (size_t i = stack->addresses.size / cpu->word_bytes; i-- > 0;) {
        struct cursor word = cursor_over(span_after(stack->addresses, i * cpu->word_bytes));
        /* A caller's address is where it returns to, just after the call. */
        uint64_t address = cursor_le(&word, cpu->word_bytes) - (i > 0);
        node = tree_child(cpu->profile, node, find_frame(cpu, address));
    }
    builder_add_weights(cpu->profile, node,
                        (const uint64_t[]){stack->count, stack->count * cpu->period_ns});
}

bool gperftools_read(const struct reading *reading)
{
    struct profile *profile = reading->profile;
    struct span bytes;
    if (!input_take_all(reading->input, &bytes, reading->error))
        return false;
    struct cpu_profile cpu = {.profile = profile, .word_bytes = find_word_bytes(bytes)};
    struct cursor words = cursor_over(span_after(bytes, PERIOD_WORD * cpu.word_bytes));
    cpu.period_ns = cursor_le(&words, cpu.word_bytes) * NS_PER_US;
    cpu.max_count = MIN_OF(LIMIT_WEIGHT, MOST_STACK_NS) / MAX_OF(cpu.period_ns, 1);
    cursor_take(&words, cpu.word_bytes);
    latest_recording(profile)->sample_interval_ns = cpu.period_ns;
    profile_add_metric(profile, (struct metric){METRIC_SAMPLES, UNIT_SAMPLES, ACCURACY_SAMPLED});
    profile_add_metric(profile, (struct metric){METRIC_CPU, UNIT_NS, ACCURACY_ESTIMATED});

    struct counted_stack stack;
    struct cursor rest = words;
    while (next_stack(&cpu, &rest, &stack))
        continue;
    struct span maps = cursor_take(&rest, cursor_left(&rest));
    read_maps(&cpu, maps);
    node_id root = thread_at(profile, profile_add_thread(profile, NO_TASK_ID, NO_TASK_ID))->root;
    while (!profile_failed(profile) && next_stack(&cpu, &words, &stack))
        add_stack(&cpu, root, &stack);
    bool has_bad_maps =
        maps.size > 0 && (!span_ends_with(maps, "\n") || memchr(maps.data, 0, maps.size));
    if (rest.overrun || has_bad_maps)
        profile_note(
            profile,
            (struct note){.kind = NOTE_LOSS,
                          .code = "pprof-truncated",
                          .advice = "Let the program exit, or call ProfilerStop."},
            "The gperftools profile breaks off or is damaged, so stacks or modules are missing.");
    ARRAY_FREE(&cpu.files);
    map_free(&cpu.frames);
    return true;
}
