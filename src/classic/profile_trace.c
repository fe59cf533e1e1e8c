/* profile_trace: the cycles of each function. */
#include "classic/program.h"

/* A trace has no clock rate, so its seconds are those of an imagined device. */
enum { ASSUMED_MHZ = 200 };

static double seconds_of(uint64_t cycles)
{
    return (double)cycles / (ASSUMED_MHZ * 1e6);
}

static int compare_cycles(const void *a, const void *b)
{
    const struct named_function *first = a;
    const struct named_function *second = b;
    if (first->cycles != second->cycles)
        return COMPARE(second->cycles, first->cycles);
    int order = strcmp(first->name.data, second->name.data);
    return order ? order : COMPARE(first->group, second->group);
}

static void print_rows(const struct named_function *rows, size_t count)
{
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += rows[i].cycles;
    printf("Total seconds: %.2f, total cycles: %" PRIu64 ", MHz: %d\n\n", seconds_of(total), total,
           ASSUMED_MHZ);
    puts("Elapsed secs Elapsed cyc      %      %    Function");
    uint64_t so_far = 0;
    for (size_t i = 0; i < count; i++) {
        const struct named_function *row = &rows[i];
        so_far += row->cycles;
        printf("%12.2f %11" PRIu64 " %6.2f %6.2f  %c %s\n", seconds_of(row->cycles), row->cycles,
               percent_of(row->cycles, total), percent_of(so_far, total),
               row->group == GROUP_KERNEL ? 'k' : ' ', row->name.data);
    }
}

static bool list_functions(struct classic *classic, const named_function_list *functions)
{
    named_function_list rows = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < functions->count; i++) {
        const struct named_function *function = &functions->items[i];
        ok = !function->is_selected || function->cycles == 0 || ARRAY_PUSH(&rows, *function);
    }
    if (ok) {
        ARRAY_SORT(&rows, compare_cycles);
        print_rows(rows.items, rows.count);
    }
    ARRAY_FREE(&rows);
    return ok || error_no_memory(&classic->error);
}

static bool run(struct classic *classic)
{
    block_names_add_cycles(&classic->names);
    return list_functions(classic, &classic->names.functions);
}

static bool run_on_recording(struct classic *classic, struct recorded_blocks *recorded)
{
    return list_functions(classic, &recorded->functions);
}

int main(int argc, char **argv)
{
    static const struct classic_program program = {
        .name = "profile_trace",
        .about = "Lists the functions of an emulator trace by their own time, without callees.\n\n"
                 "  Elapsed secs  its cycles as seconds at 200 MHz, which is only an assumption\n"
                 "  Elapsed cyc   the cycles spent in it\n"
                 "  %, %          its share of all cycles, and that of the rows so far\n"
                 "  Function      its name, after a k if it is the kernel's\n\n" ON_RECORDINGS,
        .needs = NEEDS_NAMES,
        .run = run,
        .run_on_recording = run_on_recording,
    };
    return classic_main(&program, argc, argv);
}
