/* profile_pid: the cycles of each task. */
#include "base/quantity.h"
#include "classic/program.h"

struct row {
    const struct task *task;
    uint64_t cycles;
};

typedef ARRAY(struct row) row_list;

static int compare_rows(const void *a, const void *b)
{
    const struct row *first = a;
    const struct row *second = b;
    if (first->cycles != second->cycles)
        return COMPARE(second->cycles, first->cycles);
    return COMPARE(map_pair(first->task->pid, first->task->index),
                   map_pair(second->task->pid, second->task->index));
}

/* Gives each task the time from a switch to it until the next switch. */
static bool measure(struct classic *classic, row_list *rows)
{
    struct qtrace *trace = &classic->trace;
    uint32_t running = 0;
    uint64_t since = classic->options.is_exact ? 1 : 0; /* the clock starts at 1 */
    for (enum trace_item item = TRACE_RUN; item != TRACE_END;) {
        item = trace_next(trace);
        if (!ARRAY_EXTEND(rows, trace->tasks.all.count))
            return error_no_memory(&classic->error);
        if (item == TRACE_EVENT && trace->event.type == EVENT_SWITCH) {
            rows->items[running].cycles += MAX_OF(trace->event.time, since) - since;
            running = trace->tasks.current->index;
            since = MAX_OF(trace->event.time, since);
        }
    }
    uint64_t end = trace_knows(trace, PID_FILE) ? trace->time : trace->files[PID_FILE].time;
    uint64_t rest = MAX_OF(end, since) - since;
    if (classic->options.is_exact)
        rows->items[running].cycles += rest;
    else if (rest > 1 && rest > end / 100)
        classic_warn(classic,
                     "the last %s cycles, in task %u, end in no switch; --exact counts them",
                     format_count(rest).text, trace->tasks.current->pid);
    for (size_t i = 0; i < rows->count; i++)
        rows->items[i].task = trace->tasks.all.items[i];
    return true;
}

static void print_rows(struct classic *classic, const row_list *rows)
{
    uint64_t total = 0;
    for (size_t i = 0; i < rows->count; i++)
        total += rows->items[i].cycles;
    puts("  pid parent   cpu_time      %      % flags argv");
    uint64_t so_far = 0;
    for (const struct row *row = rows->items; row < rows->items + rows->count; row++) {
        const struct task *task = row->task;
        struct span arguments = task->arguments;
        so_far += row->cycles;
        printf("%5u  %5u %10" PRIu64 " %6.2f %6.2f %5s %s", task->pid,
               task->parent ? task->parent->pid : 0, row->cycles, percent_of(row->cycles, total),
               percent_of(so_far, total), arguments.size ? "" : "T",
               classic_printable(classic, task->name));
        for (span_take_field(&arguments, '\0'); arguments.size > 0;)
            printf(" %s", classic_printable(classic, span_take_field(&arguments, '\0').data));
        putchar('\n');
    }
}

static bool run(struct classic *classic)
{
    row_list rows = {0};
    bool ok = measure(classic, &rows);
    if (ok) {
        ARRAY_SORT(&rows, compare_rows);
        print_rows(classic, &rows);
    }
    ARRAY_FREE(&rows);
    return ok;
}

int main(int argc, char **argv)
{
    static const struct option_spec options[] = {
        {"exact", 0, OPTION_FLAG, offsetof(struct classic_options, is_exact), NULL,
         "also count the time after the last task switch"},
        {0},
    };
    static const struct classic_program program = {
        .name = "profile_pid",
        .about = "Lists the tasks of an emulator trace, the busiest first.\n\n"
                 "  pid, parent  the thread, and the one that made it\n"
                 "  cpu_time     cycles that it ran for, in the kernel too\n"
                 "  %, %         its share of all cycles, and that of the rows so far\n"
                 "  flags        T if it never started a program: a thread, or a plain fork\n"
                 "  argv         its last name, and the arguments of its program\n\n"
                 "The options for names and filters are accepted, but change nothing.",
        .needs = TAKES_NAME_OPTIONS,
        .own_options = options,
        .run = run,
    };
    return classic_main(&program, argc, argv);
}
