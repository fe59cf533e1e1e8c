#!/usr/bin/env bats
# Faults of the machine: none may leave a partial output, a temporary file or a crash.

load common
load qtrace

# Each way to write a file, up to the file's name.
WRITERS=(
    'tracemill convert trace --to '{dmtrace,folded,pprof,perfetto,speedscope,callgrind}' -o'
    'tracemill report trace --format '{text,tsv,json,markdown,html}' -o'
    'tracemill graph trace --format dot -o'
    'tracemill flame trace --format '{svg,png}' -o'
    'tracemill info trace -o'
    'tracemill diff --base trace --new trace -o'
    'tracemill check trace --budgets budgets.xml '{-o,--junit,--markdown}
    'tracemill check trace --init -o'
)

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir out tmp
    export TMPDIR=$PWD/tmp
    copy_bare
    echo '<budgets><budget function="fib" max="1000000"/></budgets>' >budgets.xml
}

nothing_is_left() {
    prints_nothing find out tmp -mindepth 1
    same "$(ls -A trace)" "$(cd "$BARE" && ls -d qtrace.* symbols)"
}

# survives_failed_allocations ARGUMENT...: the result in out/result is whole, or there is none.
# Every one of the first allocations is tried, and then ever fewer, unless EVERY_ALLOCATION is set.
survives_failed_allocations() {
    local number status
    [ -f failing.so ] || cc -shared -fPIC -o failing.so "$BATS_TEST_DIRNAME/failing_malloc.c"
    tracemill "$@" -o out/result 2>/dev/null
    mv out/result expected
    : >failed
    for ((number = 1; ; number += ${EVERY_ALLOCATION:-1 + number / 25})); do
        rm failed 2>/dev/null || break
        status=0
        LD_PRELOAD=$PWD/failing.so FAIL_ALLOCATION=$number tracemill "$@" -o out/result 2>errors || status=$?
        if ((status == 0)) && cmp -s out/result expected; then
            rm out/result
        elif ((status != 3)) || [ -e out/result ]; then
            echo "allocation $number of $*: status $status: $(cat errors)" >&2
            return 1
        fi
    done
    ((number > 50))
    nothing_is_left
}

@test "a full disk is a failure that says so, and leaves nothing" {
    for writer in "${WRITERS[@]}"; do
        run -3 bash -c "$writer - >/dev/full"
        contains "$output" "No space left"
        run -3 bash -c "ulimit -f 0; $writer out/result"
        contains "$output" "File too large"
    done
    run -1 bash -c "ulimit -f 0; q2dm trace trace/symbols/kernel out/result"
    contains "$output" "cannot write out/result"
    run -3 tracemill convert trace -o out/missing/result
    nothing_is_left
}

@test "tracedmdump writes both of its files or neither" {
    tracedmdump trace --metric cycles
    local sizes_kb
    sizes_kb=$(du -k --apparent-size trace/dmtrace* | cut -f1)
    rm trace/dmtrace*
    for kb in $sizes_kb; do
        run -3 bash -c "ulimit -f $((kb - 1)); tracedmdump trace --metric cycles"
        contains "$output" "cannot write trace/dmtrace"
        nothing_is_left
    done
}

@test "a temporary file that cannot be written says what to set" {
    inputs=(trace{1..16})
    for copy in "${inputs[@]}"; do cp -rL trace "$copy"; done
    TMPDIR=$PWD/missing run -3 tracemill convert "${inputs[@]}" -o out/result
    contains "$output" "set TMPDIR"
    run -3 bash -c "ulimit -f 0; tracemill convert ${inputs[*]} -o out/result"
    contains "$output" "set TMPDIR"
    nothing_is_left
}

@test "a file system that cannot link an unnamed file gets a copy" {
    need strace
    need_plain_build
    strace -o /dev/null true || skip "strace cannot run here"
    strace -o calls -e trace=linkat -e inject=linkat:error=EPERM tracemill convert trace -o out/result
    grep -q INJECTED calls
    tracemill convert trace -o - | cmp - out/result
    rm out/result
    run -3 strace -o calls -e inject=/^rename:error=ENOSPC tracemill convert trace -o out/result
    nothing_is_left
}

@test "a closed pipe ends the program quietly" {
    mkfifo pipe
    # shellcheck disable=SC2094 # the reader is there only to be closed
    exec 5<>pipe 6>pipe 5<&-
    for writer in "${WRITERS[@]}"; do
        run "-$((128 + $(kill -l PIPE)))" bash -c "trap '' PIPE; exec $writer - >&6"
        [ -z "$output" ]
    done
    nothing_is_left
}

@test "an interrupt or a kill leaves nothing" {
    # A program that does not read the trace would leave this test waiting for ever.
    same "$(query .metric.name trace)" cycles
    rm trace/qtrace.method
    mkfifo trace/qtrace.method
    for command in "${WRITERS[@]/%/ out/result}" 'tracedmdump trace' 'q2dm trace trace/symbols/kernel out/result'; do
        for signal in INT KILL; do
            # shellcheck disable=SC2086 # one word for each argument
            env --default-signal=INT $command 3>&- &
            # Opening the pipe waits for the program, which has opened its output by then.
            exec 5>trace/qtrace.method
            kill -"$signal" $!
            wait $! || status=$?
            exec 5>&-
            same "$(kill -l "$status")" "$signal"
        done
    done
    nothing_is_left
}

@test "a failed allocation is status 3, or changes nothing" {
    need_plain_build
    survives_failed_allocations convert trace --since 100cycles --thread 2
    survives_failed_allocations report "$DATA/perfetto/darkroom-lost.pftrace" "$DATA/hprof/gallery-text.hprof.txt" --format json
    survives_failed_allocations convert "$DATA/dalvik/orders.trace" --to pprof
    survives_failed_allocations report "$DATA/baselines/v1.pprof" --format html
    survives_failed_allocations report "$DATA/waits/made-android14.pftrace.gz" --format html
}

@test "a failed allocation while matching a pattern is not taken for a mismatch" {
    need_plain_build
    printf 'main;fib 3\nmain;add 4\n' >in
    # With '^' or brackets, glibc's own regcomp() can free memory twice when it runs out.
    EVERY_ALLOCATION=1 survives_failed_allocations report in --function fib
}
