/* check_trace: whether the files of a trace are whole, and agree with each other. */
#include "base/quantity.h"
#include "classic/consistency.h"
#include "classic/program.h"

static void print_verdict(const struct classic *classic)
{
    const struct block_locator *locator = &classic->names.locator;
    uint64_t compared_count = 0;
    for (size_t i = 0; i < locator->files.count; i++)
        compared_count += locator->files.items[i]->compared_count;
    printf("The files agree on %s, and %s match the code in ELF files.\n",
           format_amount(classic->trace.execution_count, "block executions").text,
           format_amount(compared_count, "blocks").text);
}

static bool run(struct classic *classic)
{
    struct text faults = {0};
    check_consistency(&classic->names, &classic->times, &faults);
    bool is_read = (!faults.failed || error_no_memory(&classic->error)) &&
                   block_names_check(&classic->names, &classic->error) &&
                   trace_check(&classic->trace, &classic->error);
    for (struct span rest = text_span(&faults); is_read && rest.size > 0;)
        classic_warn(classic, "%s", span_take_field(&rest, '\0').data);
    bool is_good = is_read && faults.size == 0;
    if (is_good && classic->is_on_terminal)
        print_verdict(classic);
    text_free(&faults);
    return is_good;
}

int main(int argc, char **argv)
{
    static const struct classic_program program = {
        .name = "check_trace",
        .about = "Checks that the files of an emulator trace are whole and agree with each other,\n"
                 "that time goes forward, and that the symbol files match the recorded code.\n"
                 "Each fault is told on standard error, and makes the exit status 1.\n\n"
                 "The whole trace is checked, whatever the filters say.",
        .needs = NEEDS_NAMES | NEEDS_SLOT_TIMES,
        .tells_faults_itself = true,
        .run = run,
    };
    return classic_main(&program, argc, argv);
}
