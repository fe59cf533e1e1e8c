#!/usr/bin/env bats
# Which samples of waiting threads are left out by default, and where they stay.
load common
load formats

HPROF=$DATA/dalvik/orders.hprof.txt

# profile WORKING SLEEPING: an HPROF file with that many samples.
profile() {
    printf 'JAVA PROFILE 1.0.1\n\nTRACE 1:\n\ta.Shop.work(Shop.java:1)\n\ta.Shop.main(Shop.java:9)\n'
    printf 'TRACE 2:\n\tjava.lang.Object.wait(Object.java:1)\n\ta.Pool.run(Pool.java:2)\n'
    join_lines "CPU SAMPLES BEGIN (total = $(($1 + $2)))" "1 1.00% 1.00% $1 1 x" "2 1.00% 1.00% $2 2 x" 'CPU SAMPLES END'
}

@test "reports and pictures of HPROF samples leave idle threads out, and say how much" {
    profile 100 900 >in
    same "$(query .total in)" 100
    contains "$(tracemill report in 2>&1)" '900 of 1,000 samples (90.0%)'
    tracemill flame in -o flame.svg
    grep -q Shop.work flame.svg
    run -1 grep -q Object.wait flame.svg
}

@test "convert, --raw and --idle keep keep idle threads" {
    profile 100 900 >in
    contains "$(stacks in)" 'java.lang.Object.wait 900'
    same "$(query .total in --raw)" 1000
    same "$(query .total in --idle keep)" 1000
}

@test "time on the clock keeps its waits, and so does a sampler that is not known" {
    profile 100 900 >in
    same "$(query .total in --interval 1ms --metric wall)" 1000000000
    same "$(query .total in --interval 1ms)" 100
    echo 'main;nanosleep 5' >cpu.folded
    same "$(query .total cpu.folded)" 5
    tracemill convert "$DATA/qtrace-bare" --clock wall -o wall.trace
    same "$(query .total wall.trace --metric wall)" "$(query .total wall.trace --metric wall --idle keep)"
}

@test "a stored baseline loses its idle threads as the new run does" {
    profile 100 900 >in
    for base in base.pb.gz base.folded; do
        tracemill convert in -o $base
        for sides in "--base $base --new in" "--base in --new $base"; do
            # shellcheck disable=SC2086 # the words are arguments
            same "$(tracemill diff $sides --format json | jq -c '[.base_total, .total]')" '[100,100]'
        done
        tracemill flame in --base $base -o flame.svg
        run -1 grep -q Object.wait flame.svg
    done
}

@test "a real profile keeps all of its work" {
    local working
    working=$(stacks "$HPROF" | awk '!/(VMThread.sleep|Object.wait) [0-9]+$/ { n += $NF } END { print n }')
    same "$(query .total "$HPROF")" "$working"
}
