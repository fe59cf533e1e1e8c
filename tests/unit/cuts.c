/* Cuts every recording of testdata/ at many places. Each cut is salvaged with a loss note, or is
 * refused, or is a whole recording in its own right; and it never holds more than the file did. */
#include "base/path.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/scratch_trace.h"
#include "tests/unit/support/test.h"

enum { CUT_COUNT = 150 };

static const char *const recordings[] = {
    "baselines/v1.pprof",
    "dalvik/orders-allocs.trace",
    "dalvik/orders-crashed.hprof.txt",
    "dalvik/orders-overflow.trace",
    "dalvik/orders.hprof.txt",
    "dalvik/orders.trace",
    "hprof/gallery-binary.hprof",
    "hprof/gallery-text.folded",
    "hprof/gallery-text.hprof.txt",
    "layouts/foreign.pprof",
    "layouts/gperftools.prof",
    "layouts/packets.trace",
    "layouts/report.simpleperf",
    "layouts/streamed.trace",
    "perfetto/darkroom-lost.pftrace",
    "perfetto/darkroom-slower.pftrace",
    "perfetto/darkroom.pftrace",
    "recording/version-1.rec",
    "text/build.json",
    "text/gallery.atrace",
    "text/shop.perf-script",
};

static const char *const qtrace_files[] = {"qtrace.static", "qtrace.bb", "qtrace.exc", "qtrace.pid",
                                           "qtrace.method"};

/* The first and last few bytes one by one, and the rest at random. */
static size_t cut_size(uint64_t *seed, size_t index, size_t size)
{
    if (index < CUT_COUNT / 5)
        return MIN_OF(index, size - 1);
    if (index < 2 * CUT_COUNT / 5)
        return size - 1 - MIN_OF(index - CUT_COUNT / 5, size - 1);
    return (size_t)random_below(seed, size);
}

static bool has_loss(const struct profile *profile)
{
    for (size_t i = 0; i < profile->notes.count; i++)
        if (profile->notes.items[i].kind == NOTE_LOSS)
            return true;
    return false;
}

/* Releases `part`, which is NULL if the cut was refused. */
static void judge(const struct profile *whole, struct profile *part, const struct error *error,
                  bool may_be_whole, const char *name, size_t size)
{
    if (!part) {
        ck_assert_msg(error->kind == ERROR_INPUT && *error->message, "%s cut at %zu: no cause",
                      name, size);
        return;
    }
    size_t metric = profile_find_metric(whole, part->metrics[0].name);
    uint64_t total = profile_total(part, 0);
    uint64_t whole_total = metric == NO_METRIC ? UINT64_MAX : profile_total(whole, metric);
    ck_assert_msg(total <= whole_total, "%s cut at %zu has grown", name, size);
    ck_assert_msg(has_loss(part) || total == whole_total || may_be_whole,
                  "%s cut at %zu lost data silently", name, size);
    profile_free(part);
}

START_TEST(a_cut_file_is_salvaged_or_refused)
{
    const char *name = recordings[_i];
    const struct read_options options = {.needs = NEED_TIMELINE};
    struct text content = {0};
    struct error error = {0};
    uint64_t seed = 1;
    load_testdata(name, &content);
    struct profile *whole = read_bytes(text_span(&content), &options, &error);
    assert_ok(whole, &error);
    for (size_t i = 0; i < CUT_COUNT; i++) {
        struct span part = span_first(text_span(&content), cut_size(&seed, i, content.size));
        /* Nothing marks the end of folded stacks, so any run of whole lines is a file of them. */
        bool may_be_whole = strstr(name, ".folded") && span_ends_with(part, "\n");
        error = (struct error){0};
        struct profile *profile = read_bytes(part, &options, &error);
        /* The same goes for the samples of perf script, where a cut within one gets a caveat. */
        if (profile && strstr(name, ".perf-script"))
            may_be_whole =
                span_ends_with(part, "\n\n") || profile_find_note(profile, "perf-script-no-end");
        /* Its first few bytes, a name and a number, are a line of folded stacks. */
        if (profile && strstr(name, ".perf-script") &&
            strcmp(latest_recording(profile)->format, "folded") == 0)
            profile_free(profile);
        else
            judge(whole, profile, &error, may_be_whole, name, part.size);
    }
    profile_free(whole);
    text_free(&content);
}
END_TEST

START_TEST(a_cut_qtrace_file_is_salvaged_or_refused)
{
    struct scratch_trace trace;
    struct text path = {0};
    struct text contents[COUNT_OF(qtrace_files)] = {{0}};
    struct error error = {0};
    uint64_t seed = 1;
    scratch_trace_begin(&trace);
    for (size_t i = 0; i < COUNT_OF(qtrace_files); i++) {
        load_testdata(path_join(&path, "qtrace-bare", qtrace_files[i]), &contents[i]);
        scratch_trace_put(&trace, qtrace_files[i], text_span(&contents[i]));
    }
    struct profile *whole = scratch_trace_read(&trace, &error);
    assert_ok(whole, &error);
    for (size_t i = 0; i < CUT_COUNT; i++) {
        size_t size = cut_size(&seed, i, contents[_i].size);
        scratch_trace_put(&trace, qtrace_files[_i], span_first(text_span(&contents[_i]), size));
        error = (struct error){0};
        struct profile *part = scratch_trace_read(&trace, &error);
        /* Stacks can be lost where cycles are not. */
        ck_assert(!part || has_loss(part) ||
                  profile_total(part, part->calls_metric) ==
                      profile_total(whole, whole->calls_metric));
        judge(whole, part, &error, false, qtrace_files[_i], size);
    }
    for (size_t i = 0; i < COUNT_OF(qtrace_files); i++)
        text_free(&contents[i]);
    scratch_trace_end(&trace);
    profile_free(whole);
    text_free(&path);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_cut_file_is_salvaged_or_refused, 0, COUNT_OF(recordings));
    tcase_add_loop_test(tests, a_cut_qtrace_file_is_salvaged_or_refused, 0, COUNT_OF(qtrace_files));
}
