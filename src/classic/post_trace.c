/* post_trace: counts what a trace holds, and stores the counts in its header. */
#include "classic/header_counts.h"
#include "classic/program.h"

static void print_totals(const struct header_counts *counts, uint64_t host_elapsed_us)
{
    printf("Static basic blocks: %" PRIu64 ", Dynamic basic blocks: %" PRIu64 "\n",
           counts->static_blocks, counts->executed_blocks);
    printf("Static instructions: %" PRIu64 ", Dynamic instructions: %" PRIu64 "\n",
           counts->static_instructions, counts->executed_instructions);
    double seconds = (double)host_elapsed_us / 1e6;
    double rate = host_elapsed_us ? (double)counts->executed_instructions / seconds : 0;
    printf("Elapsed seconds: %.2f, simulated instructions/sec: ", seconds);
    if (rate >= 1e6)
        printf("%.1fM\n", rate / 1e6);
    else if (rate > 1e3)
        printf("%.1fK\n", rate / 1e3);
    else
        printf("%.1f\n", rate);
}

static bool run(struct classic *classic)
{
    struct qtrace *trace = &classic->trace;
    struct header_counts counts;
    header_counts_begin(&counts, trace);
    while (trace_next_run(trace))
        header_counts_add(&counts, trace, &trace->run);
    header_counts_end(&counts, trace);
    if (!trace_check(trace, &classic->error) ||
        !header_counts_store(&counts, trace, &classic->error))
        return false;
    print_totals(&counts, trace->table.header.host_elapsed_us);
    return true;
}

int main(int argc, char **argv)
{
    static const struct classic_program program = {
        .name = "post_trace",
        .about = "Counts what an emulator trace holds, and stores the counts in the header of\n"
                 "qtrace.static. Only the old Android qtools need that. The file is replaced in\n"
                 "one step, so an interruption loses nothing.\n\n"
                 "  Static           blocks and instructions that the emulator translated\n"
                 "  Dynamic          executions of them\n"
                 "  Elapsed seconds  on the host's clock, while tracing was on",
        .run = run,
    };
    return classic_main(&program, argc, argv);
}
