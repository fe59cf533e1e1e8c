#!/usr/bin/env bats
# Zips: those of Jetpack's benchmarks, and those that hold any one recording.

load common
load perfetto

pack() {
    need python3
    python3 -m zipfile -c "$@"
}

make_benchmark() {
    build_trace Trace_output.pb 'process(0, 10, "com.app"),
        bundle(atrace(100, 10, "B|10|measure"), atrace(130, 10, "E"))'
    build_trace MethodTrace.pb 'thread_track(1, 10, 10, "main (Method Trace)", is_apart=1),
        track_event(110, 1, "app.Cart.add: (I)V"), track_event(150, 1)'
    pack benchmark MethodTrace.pb Trace_output.pb
}

@test "a benchmark's zip gives its system trace, also gzipped and from a pipe" {
    make_benchmark
    same "$(stacks benchmark)" "measure 30"
    same "$(gzip <benchmark | stacks -)" "measure 30"
    contains "$(tracemill info benchmark)" "--source methods"
}

@test "--source methods gives its method trace, in the zip or appended" {
    make_benchmark
    cat Trace_output.pb MethodTrace.pb >appended
    for trace in benchmark appended; do
        same "$(rows '.function, .signature, .self' --source methods "$trace")" "app.Cart.add:(I)V:40"
        same "$(rows '.process, .thread, .self' --view threads --source methods --during measure \
            "$trace")" com.app:main:20
    done
    same "$(stacks appended)" "measure 30"
}

@test "a zip can hold one recording of any format" {
    echo 'main;work 3' >stacks.txt
    echo 'Recorded on a phone.' >README
    pack one README stacks.txt
    same "$(stacks one)" "main;work 3"
}

@test "a zip of several recordings, of none, or cut off is refused" {
    echo 'main 1' | tee a.folded >b.folded
    pack two a.folded b.folded
    run -3 tracemill report two
    contains "$output" "holds 2 recordings"
    pack nested two
    run -3 tracemill report nested
    contains "$output" "unpack the zip first"
    head -c 100 two >part
    run -3 tracemill report part
    contains "$output" "cut off"
}
