/* Finds the benchmark in a file's name by removing, from the end, the extensions and then the date,
 * profiler and iteration that Jetpack's libraries append. */
#include "compare/benchmark_name.h"

#include <ctype.h>

#include "base/path.h"

/* In a shape, "#" stands for any digit. */
#define DATE_SHAPE "####-##-##-##-##-##"
#define ITERATION_SHAPE "_iter###"

static bool take_ending(struct span *name, const char *shape)
{
    size_t size = strlen(shape);
    if (name->size <= size)
        return false;
    const char *ending = name->data + name->size - size;
    for (size_t i = 0; i < size; i++)
        if (shape[i] == '#' ? !isdigit((unsigned char)ending[i]) : ending[i] != shape[i])
            return false;
    name->size -= size;
    return true;
}

static const char *take_profiler(struct span *stem)
{
    static const char *const profilers[] = {"-methodTracing", "-stackSampling",
                                            "-stackSamplingLegacy"};
    for (size_t i = 0; i < COUNT_OF(profilers); i++)
        if (take_ending(stem, profilers[i]))
            return profilers[i];
    return "";
}

static bool add_name(struct span stem, struct text *out)
{
    bool is_dated = take_ending(&stem, "_" DATE_SHAPE) || take_ending(&stem, "-" DATE_SHAPE);
    const char *profiler = take_profiler(&stem);
    bool is_iteration = take_ending(&stem, ITERATION_SHAPE);
    /* Anyone may put a date in a name, so with nothing else to go by it must be Class_method. */
    bool is_microbenchmark =
        is_dated && isupper((unsigned char)*stem.data) && span_find(stem, "_") != SPAN_ABSENT;
    if (!is_iteration && !*profiler && !is_microbenchmark)
        return false;
    text_append(out, stem);
    text_add(out, profiler);
    return true;
}

void benchmark_name(const char *path, struct text *out)
{
    /* A test's parameters can hold dots, and a file can have several extensions. */
    struct span stem = span_of(path_base_name(path));
    for (size_t dot; (dot = span_find_last(stem, '.')) != SPAN_ABSENT;) {
        stem.size = dot;
        if (add_name(stem, out))
            return;
    }
}
