/* The names that Jetpack's benchmark libraries give to their recordings. */
#ifndef COMPARE_BENCHMARK_NAME_H
#define COMPARE_BENCHMARK_NAME_H

#include "base/text.h"

/* Appends the benchmark that the file is a run of, such as "StartupBenchmark_cold", or nothing if
 * it is not named like one. A profiler slows the code down, so its recordings are a benchmark of
 * their own: "StartupBenchmark_cold-methodTracing". */
void benchmark_name(const char *path, struct text *out);

#endif
