/* read_trace: every instruction that ran, in order. */
#include <ctype.h>
#include <errno.h>

#include "classic/listing.h"

enum { PID_WIDTH = 4, PLACE_WIDTH = 30 };

struct printer {
    struct classic *classic;
    struct listing listing;
    uint64_t from; /* the time before which nothing is printed */
    struct slot_schedule schedule;
};

/* "function+offset", and in a Java method "function+offset: method". */
static void add_place(struct output_line *line, const struct block_names *names,
                      const struct block_name *native, uint32_t offset)
{
    struct span name = names->functions.items[native->function].name;
    line_append(line, name);
    line_add(line, "+");
    size_t digit_count = line_add_hex(line, native->offset + offset, 2);
    size_t size = name.size + 1 + MAX_OF(digit_count, 2);
    if (names->method) {
        struct span method = names->functions.items[names->method].name;
        line_add(line, ": ");
        line_append(line, method);
        size += 2 + method.size;
    }
    line_pad(line, ' ', size, PLACE_WIDTH);
    line_add(line, " ");
}

static void add_time_and_task(struct output_line *line, uint64_t time, int64_t pid)
{
    line_add_decimal(line, time, 0);
    line_add(line, " p");
    if (pid == UNKNOWN_PID)
        line_add(line, "-1  ");
    else
        line_pad(line, ' ', line_add_decimal(line, (uint64_t)pid, 0), PID_WIDTH);
}

static bool print_execution(struct printer *printer, uint32_t number)
{
    struct classic *classic = printer->classic;
    const struct slot_schedule *schedule = &printer->schedule;
    const struct block *block = &classic->trace.table.blocks.items[number];
    const struct block_name *native = block_names_native(&classic->names, number);
    struct listed_instruction instruction;
    for (uint32_t slot = 0; slot < schedule->count; slot += instruction.slot_count) {
        if (!listing_get(&printer->listing, block, slot, block->slot_count, &instruction))
            return error_no_memory(&classic->error);
        if (schedule->starts[slot] < printer->from)
            continue;
        struct output_line line;
        line_begin(&line);
        add_time_and_task(&line, schedule->starts[slot], trace_current_pid(&classic->trace));
        listed_add_code(&instruction, &line);
        add_place(&line, &classic->names, native, instruction.address - block->address);
        line_add(&line, instruction.text);
        line_print(&line);
    }
    return true;
}

static bool print_run(struct printer *printer, const struct execution_run *run)
{
    struct classic *classic = printer->classic;
    const struct qtrace *trace = &classic->trace;
    uint64_t end = run->start;
    for (size_t i = 0; i < run->count; i++) {
        const struct execution *item = &run->items[i];
        uint32_t function = block_names_function(&classic->names, item->block);
        end += item->cycles;
        if (end <= printer->from || !classic->names.functions.items[function].is_selected)
            continue;
        slot_times_schedule(&classic->times, &trace->table, run_block(trace, run, i),
                            run_slot_count(trace, run, i), end - item->cycles, end,
                            &printer->schedule);
        if (!print_execution(printer, item->block))
            return false;
    }
    return !ferror(stdout);
}

/* In any base that C knows, as the old program takes it. */
static bool parse_start(const char *word, uint64_t *start, struct error *error)
{
    char *end;
    errno = 0;
    *start = strtoull(word, &end, 0);
    return (isdigit((unsigned char)*word) && !*end && errno == 0) ||
           error_set(error, ERROR_USAGE, "-s: '%s' is not a number of cycles", word);
}

static bool run(struct classic *classic)
{
    struct printer printer = {.classic = classic};
    const char *start = classic->options.start;
    bool ok = (!start || parse_start(start, &printer.from, &classic->error)) &&
              listing_open(&printer.listing, classic);
    if (ok)
        classic_heading(classic, "cycle pid address code     function+offset                "
                                 "instruction");
    for (const struct execution_run *run; ok && (run = block_names_next_run(&classic->names));)
        ok = print_run(&printer, run);
    listing_close(&printer.listing);
    return ok;
}

int main(int argc, char **argv)
{
    static const struct option_spec options[] = {
        {NULL, 's', OPTION_TEXT, offsetof(struct classic_options, start), "CYCLE",
         "start at that time"},
        {0},
    };
    static const struct classic_program program = {
        .name = "read_trace",
        .about = "Lists every instruction of an emulator trace, in order. The columns are:\n\n"
                 "  when it started, in cycles\n"
                 "  p and the thread that ran it, or -1 if that was lost\n"
                 "  its address and its code, in hex\n"
                 "  its function + an offset in bytes, in hex; then any Java method\n"
                 "  the instruction",
        .needs = NEEDS_NAMES | NEEDS_SLOT_TIMES,
        .own_options = options,
        .run = run,
    };
    return classic_main(&program, argc, argv);
}
