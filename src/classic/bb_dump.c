/* bb_dump: every execution of a basic block, in order. */
#include "classic/output_line.h"
#include "classic/program.h"

static void print_execution(struct classic *classic, uint64_t time, uint32_t block,
                            uint32_t slot_count)
{
    uint32_t number = block_names_function(&classic->names, block);
    const struct named_function *function = &classic->names.functions.items[number];
    int64_t pid = trace_current_pid(&classic->trace);
    if (!function->is_selected)
        return;
    struct output_line line;
    line_begin(&line);
    line_add_decimal(&line, time, 7);
    line_add(&line, " ");
    line_add_decimal(&line, block, 4);
    line_add(&line, " ");
    if (pid == UNKNOWN_PID)
        line_add(&line, "   -1");
    else
        line_add_decimal(&line, (uint64_t)pid, 5);
    line_add(&line, "       ");
    line_add_decimal(&line, slot_count, 3);
    line_add(&line, "  0x");
    line_add_hex(&line, classic->trace.table.blocks.items[block].address, 8);
    line_add(&line, " ");
    line_append(&line, function->name);
    line_print(&line);
}

static bool run(struct classic *classic)
{
    const struct qtrace *trace = &classic->trace;
    puts("#  time   bb   pid num_insns  bb_addr");
    for (const struct execution_run *run; (run = block_names_next_run(&classic->names));) {
        uint64_t time = run->start;
        for (size_t i = 0; i < run->count; time += run->items[i++].cycles)
            print_execution(classic, time, run->items[i].block, run_slot_count(trace, run, i));
        if (ferror(stdout))
            return false;
    }
    if (trace_is_closed(trace) &&
        selection_has_pid(&classic->options.selection, trace_current_pid(trace)))
        print_execution(classic, trace_end_time(trace), 0, 0);
    return true;
}

int main(int argc, char **argv)
{
    static const struct classic_program program = {
        .name = "bb_dump",
        .about = "Lists every execution of a basic block in an emulator trace, in order.\n\n"
                 "  time       when it started, in cycles\n"
                 "  bb         the block's number; block 0 marks the end of the trace\n"
                 "  pid        the thread that ran it, or -1 if that was lost\n"
                 "  num_insns  how many of its instructions were begun\n"
                 "  bb_addr    its address, followed by its function or Java method",
        .needs = NEEDS_NAMES,
        .run = run,
    };
    return classic_main(&program, argc, argv);
}
