#!/usr/bin/env bats
# Which name native code gets where the choice is not plain.

load common
load perf

@test "a function is not named by its weak, local or outdated alias" {
    need cc "qemu-$(uname -m)"
    cat >library.c <<'END'
int used(void) { return 1; }
int a_weak(void) __attribute__((weak, alias("used")));
static int a_local(void) __attribute__((used, alias("used")));
__asm__(".symver used, a_former@OLD");
END
    echo 'OLD { a_former; }; NEW { used; a_weak; };' >versions
    cc -shared -fPIC library.c -Wl,--version-script=versions -o library.so
    echo 'int used(void); int main(void) { return used() - 1; }' | cc -xc - -xnone ./library.so -o program
    tracemill record -o run.rec -- ./program
    same "$(query '.rows[] | select(.function | test("^(used|a_)")) | .function' run.rec)" used
}

@test "the function that a signal handler returns to has its name" {
    need cc
    cat >program.c <<'END'
#include <signal.h>
volatile long sum;
void handler(int signal) { for (long n = 5000000; n > 0; n--) sum += n; }
int main(void) { signal(SIGUSR1, handler); return raise(SIGUSR1); }
END
    cc -static program.c -o program
    sample --call-graph dwarf ./program
    heaviest perf.data | grep -qE ';(__restore_rt|__kernel_rt_sigreturn);handler$'
}

@test "samples taken during execve are not stacks that failed to unwind" {
    need perf
    perf record -q --no-bpf-event -N -e cpu-clock -c 20000 --call-graph dwarf,8192 -o perf.data true ||
        skip 'perf cannot record here'
    [ "$(query .total perf.data)" -gt 0 ]
    local failed unnamed_in_exec
    failed=$(query '[.notes[] | select(.code | test("unw")) | .count] | add // 0' perf.data)
    unnamed_in_exec=$(stacks perf.data | awk '/^\[unknown\].*execve/ { n += $NF } END { print n + 0 }')
    [ "$failed" -eq 0 ] || [ "$failed" -lt "$unnamed_in_exec" ]
}
