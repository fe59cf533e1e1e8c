#!/usr/bin/env bats
# Raw stacks: stored ones whose callers follow from the source, and live ones against perf script.

load common
load perf

UNWIND=$DATA/unwind

@test "every stack of x86-64 and AArch64 has the callers that the source gives" {
    for build in x86_64 aarch64 aarch64-debug-frame; do
        run -0 tracemill convert "$UNWIND/$build/perf.data.gz" --symbols "$UNWIND/$build" --to folded -o - --strict
        same "$(awk '{ sum += $NF } END { print sum }' <<<"$output")" 400
        prints_nothing sed -E '/^_start;run(;realigns(;saves_registers(;frameless(;inlined)?)?)?|;without_rules;past_pointer)? /d' <<<"$output"
        contains "$output" ';inlined '
        contains "$output" ';past_pointer '
    done
}

@test "a plain file, whose stacks are read from it again, gives the same as a packed one" {
    gzip -dc "$UNWIND/aarch64/perf.data.gz" >perf.data
    wanted=$(stacks "$UNWIND/aarch64/perf.data.gz" --symbols "$UNWIND/aarch64")
    same "$(stacks perf.data --symbols "$UNWIND/aarch64")" "$wanted"
    { echo skipped && cat perf.data; } >later
    same "$({ read -r && stacks - --symbols "$UNWIND/aarch64"; } <later)" "$wanted"
}

@test "without the file, each sample keeps its leaf and is counted as a loss" {
    same "$(query '[.total, (.notes[] | select(.code == "perf-stacks-not-unwound") | .count)] | join(" ")' \
        "$UNWIND/aarch64/perf.data.gz")" '400 400'
    run -1 tracemill report "$UNWIND/aarch64/perf.data.gz" --strict
    contains "$output" 'not at hand, most often stacks'
}

@test "a file for another processor is not used" {
    run -0 stacks "$UNWIND/aarch64/perf.data.gz" --symbols "$UNWIND/x86_64"
    contains "$output" 'stacks+0x'
    prints_nothing sed '/^stacks+0x/d' <<<"$output"
}

@test "stripped code is unwound, and has one row for each function" {
    need llvm-strip nm
    mkdir stripped
    llvm-strip "$UNWIND/aarch64/stacks" -o stripped/stacks
    start=$(printf %x "0x$(nm "$UNWIND/aarch64/stacks" | awk '$3 == "realigns" { print $1 }')")
    costs() { query ".rows[] | select(.function == \"$1\") | [.self, .total] | @tsv" "$UNWIND/aarch64/perf.data.gz" "${@:2}"; }
    wanted=$(costs realigns --symbols "$UNWIND/aarch64")
    [ -n "$wanted" ]
    same "$(costs "stacks+0x$start" --symbols stripped)" "$wanted"
    [ "$(query '.rows | length' "$UNWIND/aarch64/perf.data.gz" --symbols stripped --raw)" -gt 20 ]
}

build_mixed() {
    need cc
    cat >mixed.c <<'END'
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#define SEPARATE __attribute__((noinline, noclone))
volatile long sum;
SEPARATE void own_spin(long n) { while (n--) sum += n; }
SEPARATE void own_handler(int signal) { own_spin(10000000); sum++; }
SEPARATE int own_compare(const void *a, const void *b) { return *(int *)a - *(int *)b; }
SEPARATE void own_sort(void) {
    int *items = malloc(200000 * sizeof *items);
    for (int i = 0; i < 200000; i++) items[i] = rand();
    qsort(items, 200000, sizeof *items, own_compare);
    sum += items[0];
}
SEPARATE void own_clock(void) { struct timespec t; for (int i = 0; i < 300000; i++) clock_gettime(CLOCK_MONOTONIC, &t); }
SEPARATE void own_deep(int n) { volatile char pad[200]; if (n) own_deep(n - 1); else own_spin(10000000); pad[0] = 0; }
SEPARATE void *own_thread(void *none) { own_sort(); own_clock(); sum++; return none; }
int main(void) {
    pthread_t thread;
    signal(SIGUSR1, own_handler);
    pthread_create(&thread, 0, own_thread, 0);
    own_deep(10);
    raise(SIGUSR1);
    return pthread_join(thread, 0);
}
END
    cc -O2 -fomit-frame-pointer -pthread mixed.c -o mixed
}

@test "totals equal those of perf script, through libc, the vDSO and a signal handler" {
    build_mixed
    # perf can unwind the vDSO only from a copy in its cache, which tracemill does not get to see.
    HOME=$PWD sample --buildid-cache --call-graph dwarf,16384 ./mixed
    HOME=$PWD perf script -i perf.data -F ip,sym --no-inline | awk -v RS= '{
        delete seen
        for (i = 1; i <= NF; i++) if ($i ~ /^(own_|main$)/ && !seen[$i]++) total[$i]++
    } END { for (name in total) print name, total[name] }' | sort >wanted
    grep -q '^own_thread ' wanted || skip 'this perf cannot unwind'
    same "$(query '.rows[] | select(.function | test("^(own_|main$)")) | "\(.function) \(.total)"' perf.data | sort)" "$(cat wanted)"
    stacks perf.data | grep -q ';main;.*;own_handler;own_spin '
    prints_nothing query '.notes[] | select(.code == "perf-stacks-not-unwound").message' perf.data
}

@test "a stack that is deeper than its copy keeps its inner frames, and is counted" {
    build_mixed
    sample --call-graph dwarf,1024 ./mixed
    stacks perf.data | grep -qE '^(own_deep;){3,5}own_spin '
    run -1 tracemill report perf.data --strict
    contains "$output" 'perf-stacks-not-unwound'
    contains "$output" 'Deeper than the copy of the stack'
}
