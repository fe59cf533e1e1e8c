#include "classic/program.h"
#include "formats/qtrace/classic/totals.h"

static void print_totals(const struct totals *totals, uint64_t host_elapsed_us)
{
    printf("Static basic blocks: %" PRIu64 ", Dynamic basic blocks: %" PRIu64 "\n",
           totals->static_blocks, totals->executed_blocks);
    printf("Static instructions: %" PRIu64 ", Dynamic instructions: %" PRIu64 "\n",
           totals->static_instructions, totals->executed_instructions);
    double seconds = (double)host_elapsed_us / 1e6;
    double rate = host_elapsed_us ? (double)totals->executed_instructions / seconds : 0;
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
    struct trace *trace = &classic->trace;
    struct totals totals;
    totals_begin(&totals, trace);
    while (trace_next_run(trace))
        totals_add(&totals, trace, &trace->run);
    totals_end(&totals, trace);
    if (!trace_check(trace, &classic->error) || !totals_store(&totals, trace, &classic->error))
        return false;
    print_totals(&totals, trace->table.header.host_elapsed_us);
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
