#!/usr/bin/env bats
# Limits, and faults of the machine: none may leave a partial output, a temporary file or a crash.

load common
load qtrace

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir out tmp
    export TMPDIR=$PWD/tmp
}

nothing_is_left() {
    same "$(find out tmp -mindepth 1)" ""
}

# refused CAUSE: standard input is refused within caps on memory and processor time.
refused() {
    run -3 bash -c 'ulimit -v 400000 -t 20; exec tracemill report -'
    contains "$output" "$1"
}

# survives_failed_allocations ARGUMENT...: the result in out/result is whole, or there is none.
# Every one of the first allocations is tried, and then ever fewer, unless EVERY_ALLOCATION is set.
survives_failed_allocations() {
    local number status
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

@test "a full disk is status 3, and leaves nothing" {
    run -3 tracemill convert "$BARE" -o /dev/full
    contains "$output" "cannot write /dev/full: No space left"
    run -3 bash -c "tracemill report ${BARE@Q} >/dev/full"
    run -3 bash -c "ulimit -f 16; tracemill convert ${BARE@Q} -o out/big.trace"
    contains "$output" "cannot write out/big.trace"
    run -3 tracemill convert "$BARE" -o out/missing/big.trace
    nothing_is_left
}

@test "a temporary file that cannot be written says what to set" {
    inputs=()
    for _ in {1..16}; do inputs+=("$BARE"); done
    TMPDIR=$PWD/missing run -3 tracemill convert "${inputs[@]}" -o out/big.trace
    contains "$output" "set TMPDIR"
    nothing_is_left
}

@test "a closed pipe ends the program quietly" {
    tracemill report "$BARE" --view calls --format json 2>errors | head -n 1 >/dev/null
    same "$(cat errors)" ""
    nothing_is_left
}

@test "an interrupt or a kill leaves nothing" {
    mkfifo input
    for signal in TERM KILL; do
        tracemill convert input -o out/result.trace 3>&- &
        # Opening the pipe waits for the program, which has opened its output by then.
        exec 5>input
        kill -"$signal" $!
        wait $! || true
        exec 5>&-
        nothing_is_left
    done
}

@test "a failed allocation is status 3, or changes nothing" {
    need_plain_build
    # No pattern is given, because glibc's regcomp() frees memory twice when it runs out, up to 2.41.
    cc -shared -fPIC -o failing.so "$BATS_TEST_DIRNAME/failing_malloc.c"
    survives_failed_allocations convert "$BARE" --since 100cycles --thread 2
    survives_failed_allocations report "$DATA/perfetto/darkroom-lost.pftrace" "$DATA/hprof/gallery-text.hprof.txt" --format json
    survives_failed_allocations convert "$DATA/dalvik/orders.trace" --to pprof
    survives_failed_allocations report "$DATA/baselines/v1.pprof" --format html
}

@test "input past a limit is refused, within caps on memory and time" {
    need_plain_build
    refused "deeper than 1048576 frames" < <(echo 'a 1' && yes 'a;' | head -n 1100000 | tr -d '\n' && echo 'b 1')
    refused "longer than 1048576 bytes" < <(echo 'a 1' && head -c 2000000 /dev/zero | tr '\0' x && echo ' 1')
    refused "longer than 16 MiB" < <(echo 'a 1' && tr '\0' x </dev/zero)
    { head -c 8000000 /dev/zero | tr '\0' x && echo; } | gzip >line.gz
    { yes 'a 1' | head -n 20000 | gzip && for _ in {1..200}; do cat line.gz; done; } >bomb.gz
    refused "expands to more than 500 times" <bomb.gz
}
