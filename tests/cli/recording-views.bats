#!/usr/bin/env bats
# Views, outputs and the classic programs on a recording, whose counts can be worked out by hand.

load common

# work runs 1 + 3 * 100 + 1 instructions and calls nothing. outer runs 4, and calls work.
# _start runs 1, calls outer in 10 rounds of 3, calls work itself, and ends in 3.
WORK=302
TOTAL=$((1 + 10 * (3 + 4 + WORK) + 1 + WORK + 3))

build() {
    need qemu-aarch64 aarch64-linux-gnu-gcc
    cat >program.s <<'END'
        .macro function name
        .type \name, %function
\name:
        .endm
        .global _start
        function work
        mov x1, 100
1:      add x2, x2, x1
        subs x1, x1, 1
        b.ne 1b
        ret
        function outer
        mov x20, x30
        bl work
        mov x30, x20
        ret
        function never
        ret
        function _start
        mov x19, 10
2:      bl outer
        subs x19, x19, 1
        b.ne 2b
        bl work
        mov x0, 0
        mov x8, 93
        svc 0
END
    sed -i "${1:-}" program.s
    aarch64-linux-gnu-gcc -g -nostdlib -static "${@:2}" program.s -o program
}

# record OPTION...
record() {
    build
    tracemill record -o run.rec "$@" -- ./program
}

flat() { query '.rows[] | "\(.function) \(.calls) \(.self) \(.total)"' "$@"; }
note_codes() { query '[.notes[].code] | join(" ")' "$@"; }

FLAT="work 11 $((11 * WORK)) $((11 * WORK))
outer 10 40 $((10 * (4 + WORK)))
_start 0 35 $TOTAL"

@test "functions have their instructions and calls, also once the program is gone" {
    record
    same "$(flat run.rec)" "$FLAT"
    rm program
    same "$(gzip <run.rec | flat -)" "$FLAT"
    same "$(query '.metric.name, (.notes | length)' run.rec)" $'instructions\n0'
    contains "$(tracemill info run.rec)" "not time; the kernel is not counted"
}

@test "lines and instructions have their counts, with and without a timeline" {
    record
    local filter='[.rows[] | select(.function == "work") | "\(.line):\(.self)"] | sort | join(" ")'
    same "$(query "$filter" run.rec --view lines)" "10:1100 11:11 7:11 8:1100 9:1100"
    same "$(query "$filter" run.rec --view lines --since 0instructions)" "10:1100 11:11 7:11 8:1100 9:1100"
    need_feature CAPSTONE
    same "$(query '.rows[] | select(.runs == 1100) | "\(.text) \(.cycles)"' run.rec --view annotate | head -n 2)" \
        $'add x2, x2, x1 null\nsubs x1, x1, #1 null'
}

@test "lines are never taken from another build, with or without a build id" {
    for flag in -Wl,--build-id -Wl,--build-id=none; do
        build '' "$flag"
        tracemill record -o run.rec -- ./program
        install -D program symbols/program
        build 's/mov x1, 100/\n\nmov x1, 101/' "$flag"
        same "$(query '[.rows[].line] | unique | tojson' run.rec --view lines)" "[null]"
        contains "$(note_codes run.rec --view lines)" recorded-files-gone
        same "$(query '[.rows[].line] | min' run.rec --view lines --symbols symbols)" 7
    done
}

@test "blocks, coverage and latency" {
    record
    same "$(query '.rows[0] | "\(.function) \(.length) \(.runs) \(.self)"' run.rec --view blocks)" "work 3 1089 3267"
    same "$(query '[.rows[].self] | add' run.rec --view blocks)" "$TOTAL"
    same "$(query '.rows[] | select(.ran | not) | .function' run.rec --view coverage)" never
    same "$(query '.rows[] | select(.function == "outer") | .max' run.rec --view latency)" $((4 + WORK))
}

@test "--function counts only inside that function, and says if it never ran" {
    record --function outer
    same "$(flat run.rec)" "work 10 $((10 * WORK)) $((10 * WORK))"$'\n'"outer 10 40 $((10 * (4 + WORK)))"
    for view in lines blocks; do
        same "$(query '[.rows[].self] | add' run.rec --view $view)" $((10 * (4 + WORK)))
    done
    record --function never
    same "$(loss_codes run.rec)" function-never-ran
}

@test "a program that crashes keeps what it ran, but not the faulting instruction" {
    build 's/^ *mov x0, 0$/mov x0, 0; ldr x0, [x0]/'
    run -139 tracemill record -o run.rec -- ./program
    for view in flat lines blocks; do
        same "$(query '[.rows[].self] | add' run.rec --view $view)" $((TOTAL - 2))
    done
    same "$(note_codes run.rec)" program-killed
    echo '<budgets><budget measure="total" max="1000000"/></budgets>' >budgets.xml
    run -1 tracemill check --budgets budgets.xml run.rec
    same "$(bbprof run.rec | awk '/^bb/ { sum += $NF } END { print sum }')" $((TOTAL - 2))
}

@test "a file that is cut off gives what it holds, and a loss" {
    record
    head -c -1 run.rec >cut.rec
    same "$(flat cut.rec)" "$FLAT"
    same "$(loss_codes cut.rec)" recording-cut
    run -1 tracemill report --strict cut.rec
    head -c 40 run.rec >head.rec
    run -3 tracemill report head.rec
    contains "$output" "head.rec: at byte"
}

@test "conversions and pictures keep the counts" {
    record
    tracemill convert run.rec -o run.pprof
    same "$(flat run.pprof)" "$FLAT"
    same "$(tracemill convert run.rec --to folded -o -)" \
        $'_start 35\n_start;outer 40\n'"_start;outer;work $((10 * WORK))"$'\n'"_start;work $WORK"
    tracemill flame run.rec -o flame.svg
    contains "$(cat flame.svg)" outer
    tracemill graph run.rec -o graph.dot
    contains "$(cat graph.dot)" work
}

@test "tracedmdump writes beside a recording" {
    record
    run -0 tracedmdump run.rec
    contains "$output" "traceview run.rec.dmtrace"
    same "$(query '.rows[] | select(.function | test("work")) | "\(.calls) \(.self / 1000)"' run.rec.dmtrace)" "11 $((11 * WORK))"
    contains "$(cat run.rec.dmtrace.html)" outer
}

@test "bb2sym, bbprof and profile_trace list a recording, and need no kernel" {
    record
    local loop number
    loop=$(printf %x $((0x$(nm program | awk '$3 == "work" { print $1 }') + 4)))
    number=$(bb2sym run.rec | awk -v address="0x$(printf %08x "0x$loop")" '$3 == address && $2 == 3 && $5 == "work" { print $1 }')
    same "$(bbprof run.rec | head -n 1)" "bb $number addr: 0x$loop, insns: 3 freq: 1100 elapsed: 3300"
    same "$(bbprof --exact run.rec | head -n 1)" "bb $number addr: 0x$loop, insns: 3 freq: 1089 elapsed: 3267"
    same "$(bbprof run.rec | awk '/^bb/ { sum += $NF } END { print sum }')" "$TOTAL"
    same "$(profile_trace run.rec | awk 'NR > 3 { print $2, $NF }')" "$((11 * WORK)) work"$'\n40 outer\n35 _start'
    same "$(profile_trace -e work run.rec no-kernel | head -n 1)" "Total seconds: 0.00, total cycles: 75, MHz: 200"
    run -1 bb_dump run.rec kernel
    contains "$output" "reads only emulator traces"
}

@test "a library that is loaded later, and a program that is started by exec, have their names" {
    need qemu-x86_64 gcc
    echo '__attribute__((noipa)) int plugin(int n) { return n + 1; }' | gcc -O2 -fPIC -shared -xc - -o first.so
    echo '__attribute__((noipa)) int other(int n) { return n + 2; }' | gcc -O2 -fPIC -shared -xc - -o second.so
    gcc -O2 -xc - -o program -ldl <<'END'
#include <dlfcn.h>
#include <unistd.h>
static void call(const char *path, const char *name, int count)
{
    void *library = dlopen(path, RTLD_NOW);
    int (*function)(int) = (int (*)(int))dlsym(library, name);
    while (count-- > 0)
        function(count);
    dlclose(library);
}
int main(int argc, char **argv)
{
    call("./first.so", "plugin", 5);
    call("./second.so", "other", 7);
    return argc == 1 && execl(argv[0], argv[0], "again", (char *)0);
}
END
    tracemill record -o run.rec -- ./program
    same "$(query '.rows[] | select(.function | test("^(main|plugin|other)$")) | "\(.function) \(.calls)"' run.rec | sort)" \
        $'main 2\nother 14\nplugin 10'
    same "$(tracemill convert run.rec --to folded -o - 2>/dev/null | grep -c ';main;.*;main[; ]')" 0
}
