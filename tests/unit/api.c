/* The public interface, on the example. Its numbers are those of truth.tsv and the old tools. */
#include <string.h>

#include "tests/unit/support/test.h"
#include "tracemill.h"

static tmill_status load(tmill_profile *profile, const char *name)
{
    return tmill_load(profile, testdata_path(name));
}

static int keep_fib(const tmill_function *function, void *kept)
{
    *(tmill_function *)kept = *function;
    return strcmp(function->name, "fib") == 0;
}

static int keep_first_metric(const tmill_metric *metric, void *kept)
{
    *(tmill_metric *)kept = *metric;
    return 1;
}

static int sum_losses(const tmill_note *note, void *sum)
{
    *(uint64_t *)sum += strcmp(note->kind, "loss") == 0 ? note->count : 0;
    return 0;
}

START_TEST(a_profile_gives_its_metrics_and_functions)
{
    tmill_profile *profile = tmill_new();
    tmill_function fib;
    tmill_metric metric;
    ck_assert_int_eq(tmill_add_symbols(profile, "."), TMILL_OK);
    ck_assert_int_eq(tmill_set_kernel(profile, testdata_path("qtrace-bare/symbols/kernel")),
                     TMILL_OK);
    ck_assert_int_eq(load(profile, "qtrace-bare"), TMILL_OK);
    ck_assert_int_eq(tmill_each_metric(profile, keep_first_metric, &metric), TMILL_OK);
    ck_assert(strcmp(metric.name, "cycles") == 0 && metric.total == 92456);
    ck_assert_int_eq(tmill_each_function(profile, NULL, keep_fib, &fib), TMILL_OK);
    ck_assert(fib.calls == 3176 && fib.self == 66626 && strcmp(fib.module, "/bin/client") == 0);
    ck_assert_int_eq(tmill_write(profile, "/dev/null", "pprof"), TMILL_OK);
    ck_assert_int_eq(tmill_write(profile, "/dev/full", NULL), TMILL_BAD_OUTPUT);
    tmill_free(profile);
}
END_TEST

START_TEST(failures_are_explained_and_can_be_followed_by_success)
{
    tmill_profile *profile = tmill_new();
    uint64_t lost = 0;
    tmill_function last;
    ck_assert_int_eq(tmill_each_note(profile, sum_losses, &lost), TMILL_BAD_REQUEST);
    ck_assert_int_eq(load(profile, "nothing"), TMILL_BAD_INPUT);
    ck_assert_ptr_nonnull(strstr(tmill_error(profile), "nothing: No such file"));
    ck_assert_int_eq(load(profile, "perfetto/darkroom-lost.pftrace"), TMILL_OK);
    ck_assert_str_eq(tmill_error(profile), "");
    ck_assert_int_eq(tmill_each_note(profile, sum_losses, &lost), TMILL_OK);
    ck_assert_uint_eq(lost, 1871);
    ck_assert_int_eq(tmill_each_function(profile, "samples", keep_fib, &last), TMILL_OK);
    ck_assert_int_eq(last.calls, -1);
    ck_assert_int_eq(tmill_write(profile, "/dev/null", "svg"), TMILL_BAD_REQUEST);
    /* As in 1.0.0, any name is taken, so this fails only for want of the directory. */
    ck_assert_int_eq(tmill_write(profile, "/nonexistent/a.txt", NULL), TMILL_BAD_OUTPUT);
    ck_assert_int_eq(tmill_each_function(profile, "watts", keep_fib, NULL), TMILL_BAD_REQUEST);
    ck_assert_int_eq(tmill_set_kernel(profile, "vmlinux"), TMILL_BAD_REQUEST);
    tmill_free(profile);
}
END_TEST

struct stack_sums {
    uint64_t all, in_fib, deepest_fib_count;
};

static int sum_stacks(const tmill_stack *stack, void *context)
{
    struct stack_sums *sums = context;
    uint64_t fib_count = 0;
    for (size_t i = 0; i < stack->depth; i++)
        fib_count += strcmp(stack->frames[i]->name, "fib") == 0;
    sums->all += stack->weight;
    sums->in_fib += strcmp(stack->frames[stack->depth - 1]->name, "fib") == 0 ? stack->weight : 0;
    sums->deepest_fib_count =
        fib_count > sums->deepest_fib_count ? fib_count : sums->deepest_fib_count;
    return 0;
}

/* The figures are those of truth.tsv. */
START_TEST(stacks_add_up_and_options_narrow_them)
{
    tmill_profile *whole = tmill_new(), *narrowed = tmill_new();
    struct stack_sums sums = {0}, narrowed_sums = {0};
    ck_assert_int_eq(load(whole, "qtrace-bare"), TMILL_OK);
    ck_assert_int_eq(tmill_each_stack(whole, NULL, sum_stacks, &sums), TMILL_OK);
    ck_assert(sums.all == 92456 && sums.in_fib == 66626 && sums.deepest_fib_count > 1);
    ck_assert_int_eq(tmill_set_option(narrowed, "--focus", "^fib$"), TMILL_OK);
    ck_assert_int_eq(tmill_set_option(narrowed, "raw", NULL), TMILL_OK);
    ck_assert_int_eq(load(narrowed, "qtrace-bare"), TMILL_OK);
    ck_assert_int_eq(tmill_each_stack(narrowed, "cycles", sum_stacks, &narrowed_sums), TMILL_OK);
    ck_assert(narrowed_sums.all == 69918 && narrowed_sums.in_fib == 66626);
    tmill_free(whole);
    tmill_free(narrowed);
}
END_TEST

START_TEST(a_bad_option_is_explained)
{
    static const char *const bad[][3] = {{"colour", "red", "no option 'colour'"},
                                         {"raw", "yes", "takes no value"},
                                         {"focus", NULL, "needs a value"},
                                         {"source", "x", "source: 'x' is not one of"}};
    tmill_profile *profile = tmill_new();
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        ck_assert_int_eq(tmill_set_option(profile, bad[i][0], bad[i][1]), TMILL_BAD_REQUEST);
        ck_assert_ptr_nonnull(strstr(tmill_error(profile), bad[i][2]));
    }
    ck_assert_int_eq(load(profile, "perfetto/darkroom.pftrace"), TMILL_OK);
    tmill_free(profile);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_profile_gives_its_metrics_and_functions);
    tcase_add_test(tests, failures_are_explained_and_can_be_followed_by_success);
    tcase_add_test(tests, stacks_add_up_and_options_narrow_them);
    tcase_add_test(tests, a_bad_option_is_explained);
}
