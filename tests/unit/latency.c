/* The latency view on timelines that are built here, so that every answer is plain arithmetic. */
#include "base/text.h"
#include "model/builder.h"
#include "tests/unit/support/test.h"
#include "views/view.h"

enum { CLIENT, SERVER, CHILD, TASK_COUNT };

struct machine {
    struct profile *profile;
    struct live_stack stacks[TASK_COUNT];
    uint64_t now, last_ran[TASK_COUNT];
};

static frame_id frame_named(struct profile *profile, const char *name, const char *peer)
{
    function_id function = profile_function(profile, (struct function){.name = name});
    return profile_frame(profile, (struct frame){.function = function, .peer = peer});
}

static struct machine begin(const struct metric *metrics, size_t count, const char *length)
{
    struct machine machine = {.profile = profile_new("built", "test")};
    struct profile *profile = machine.profile;
    ck_assert_ptr_nonnull(profile);
    for (size_t i = 0; i < count; i++)
        profile_add_metric(profile, metrics[i]);
    profile_add_metric(profile, (struct metric){METRIC_CALLS, "calls", ACCURACY_EXACT});
    profile->timeline.kind = TIMELINE_EXACT;
    profile->timeline.is_kept = true;
    profile->timeline.unit = metrics[0].unit;
    profile->timeline.length_metric = profile_find_metric(profile, length);
    for (int task = 0; task < TASK_COUNT; task++)
        machine.stacks[task] = stack_begin(profile, profile_add_thread(profile, task, task));
    return machine;
}

static void call(struct machine *machine, int task, const char *name)
{
    stack_call(machine->profile, &machine->stacks[task], frame_named(machine->profile, name, NULL));
}

static void leave(struct machine *machine, int task)
{
    stack_leave(machine->profile, &machine->stacks[task], machine->now);
}

/* The metrics are cycles, kernel and elapsed. A task first accounts for the time that it was out.
 */
static void run(struct machine *machine, int task, uint64_t user, uint64_t kernel)
{
    struct live_stack *stack = &machine->stacks[task];
    uint64_t since = machine->last_ran[task];
    if (since > 0 && since < machine->now)
        stack_spend(machine->profile, stack, since, (uint64_t[]){0, 0, machine->now - since, 0});
    stack_spend(machine->profile, stack, machine->now,
                (uint64_t[]){user + kernel, kernel, user + kernel, 0});
    machine->last_ran[task] = machine->now += user + kernel;
}

/* The client calls `local` twice, which recurses, and `remote` once, inside which it forks. */
static struct machine build_instruction_trace(void)
{
    static const struct metric metrics[] = {{METRIC_CYCLES, UNIT_CYCLES, ACCURACY_EXACT},
                                            {METRIC_KERNEL, UNIT_CYCLES, ACCURACY_EXACT},
                                            {METRIC_ELAPSED, UNIT_CYCLES, ACCURACY_EXACT}};
    struct machine machine = begin(metrics, COUNT_OF(metrics), METRIC_ELAPSED);
    for (int i = 0; i < 2; i++) {
        call(&machine, CLIENT, "local");
        run(&machine, CLIENT, 3, 0);
        call(&machine, CLIENT, "local");
        run(&machine, CLIENT, 7, 0);
        leave(&machine, CLIENT);
        leave(&machine, CLIENT);
    }
    call(&machine, CLIENT, "remote");
    run(&machine, CLIENT, 5, 100);
    stack_resume(machine.profile, &machine.stacks[SERVER],
                 frame_named(machine.profile, "serve", NULL), machine.now);
    run(&machine, SERVER, 200, 100);
    stack_resume(machine.profile, &machine.stacks[CHILD],
                 frame_named(machine.profile, "remote", NULL), machine.now);
    run(&machine, CHILD, 40, 10);
    run(&machine, CLIENT, 5, 40);
    leave(&machine, CLIENT);
    stack_finish(machine.profile, &machine.stacks[CLIENT], machine.now);
    run(&machine, SERVER, 1000, 0);
    return machine;
}

/* `expected` has a line for each row, with the cells of the columns named in `keys`. */
static void check_rows(struct profile *profile, bool by_task, const char *keys,
                       const char *expected)
{
    const struct view_options options = {.by_task = by_task};
    const struct load_options load = {0};
    struct error error = {0};
    struct table table;
    struct text found = {0};
    struct row_reader rows;
    assert_ok(view_run(&latency_view, &(struct view_request){profile, 0, &options, &load}, &table,
                       &error),
              &error);
    rows_open(&rows, &table);
    for (const struct cell *row; (row = rows_next(&rows));) {
        for (struct span rest = span_of(keys); rest.size > 0;) {
            struct span key = span_take_field(&rest, ' ');
            size_t i = table_find_column(&table, table_printf(&table, "%.*s", SPAN_ARGS(key)));
            ck_assert_uint_ne(i, SIZE_MAX);
            if (!row[i].is_set || column_is_text(&table.columns[i]))
                text_add(&found, row[i].is_set ? row[i].text : "-");
            else
                text_printf(&found, "%g",
                            column_is_real(&table.columns[i]) ? row[i].real
                                                              : (double)row[i].number);
            text_add_char(&found, rest.size > 0 ? ' ' : '\n');
        }
    }
    assert_ok(rows_close(&rows, &error), &error);
    ck_assert_str_eq(text_string(&found), expected);
    text_free(&found);
    table_free(&table);
    profile_free(profile);
}

START_TEST(only_outermost_real_calls_count)
{
    check_rows(build_instruction_trace().profile, false,
               "function calls user kernel others per_call ratio",
               "remote 1 10 140 350 500 50\n"
               "local 2 20 0 0 10 1\n");
}

START_TEST(other_time_goes_to_the_tasks_that_ran_meanwhile)
{
    check_rows(build_instruction_trace().profile, true, "function tid others all_others",
               "remote 1 300 350\n"
               "remote 2 50 350\n");
}

static void add_slice(struct machine *machine, const char *server, uint64_t length)
{
    struct live_stack *stack = &machine->stacks[CLIENT];
    stack_call(machine->profile, stack, frame_named(machine->profile, "binder", server));
    stack_spend(machine->profile, stack, machine->now, (uint64_t[]){length, 0});
    machine->now += length;
}

START_TEST(slices_have_percentiles_for_each_server)
{
    struct machine machine =
        begin(&(struct metric){METRIC_WALL, UNIT_NS, ACCURACY_EXACT}, 1, METRIC_WALL);
    for (uint64_t i = 0; i < 200; i++) {
        add_slice(&machine, "system_server", i * 37 % 200 + 1);
        leave(&machine, CLIENT);
    }
    add_slice(&machine, "vold", 9);
    leave(&machine, CLIENT);
    add_slice(&machine, "vold", 1000);
    check_rows(machine.profile, false, "server calls unfinished median p90 p99 max total",
               "system_server 200 0 100 180 198 200 20100\n"
               "vold 2 1 9 9 9 9 1009\n");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_outermost_real_calls_count);
    tcase_add_test(tests, other_time_goes_to_the_tasks_that_ran_meanwhile);
    tcase_add_test(tests, slices_have_percentiles_for_each_server);
}
