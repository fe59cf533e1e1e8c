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

# As Jetpack writes it: on MONOTONIC, with interned names, a default track and no clock snapshot.
make_full_benchmark() {
    build_trace Trace_output.pb 'snapshot({BOOTTIME: 9000, MONOTONIC: 1000}), process(9000, 10, "com.app"),
        bundle(atrace(9100, 10, "B|10|measure"), atrace(9130, 10, "E"))'
    build_trace MethodTrace.pb '*[packet(1000, None, f58=MONOTONIC, f60=message(f1=2**62 + tid,
            f2=name + " (Method Trace)", f4=message(f1=10, f2=tid), f9=1))
            for tid, name in [(10, "main"), (11, "worker")]],
        packet(1110, 1234565432, f11=message(f9=1, f10=100), f13=CLEARED | NEEDS_STATE,
            f12=message(f2=[message(f1=100, f2="app.Cart.add: (I)V"), message(f1=104, f2="app.Db.put: ()V")]),
            f59=message(f58=MONOTONIC, f11=message(f11=2**62 + 10))),
        *[packet(time, 1234565432, f11=event, f13=NEEDS_STATE) for time, event in [
            (1115, message(f9=1, f10=104)), (1120, message(f9=2)), (1125, message(f9=1, f10=104, f11=2**62 + 11)),
            (1150, message(f9=2)), (1150, message(f9=2, f11=2**62 + 11))]]'
    pack benchmark Trace_output.pb MethodTrace.pb
}

@test "a method trace on another clock lines up with the system trace" {
    make_full_benchmark
    same "$(stacks benchmark)" "measure 30"
    same "$(rows '.function, .calls, .self' --source methods benchmark)" "app.Cart.add:1:35 app.Db.put:2:30"
    same "$(rows '.thread, .self' --view threads --source methods --during measure benchmark)" \
        "main:20 worker:5"
    same "$(query '.notes | length' --source methods benchmark)" 0
    pack alone MethodTrace.pb
    same "$(query .total alone)" 65
    same "$(query .total --source methods alone)" 65
}

@test "a method trace in ART's own format is read too" {
    make_benchmark
    cp "$DATA/dalvik/orders.trace" MethodTrace.pb
    pack art Trace_output.pb MethodTrace.pb
    same "$(stacks art)" "measure 30"
    same "$(stacks --source methods art)" "$(stacks MethodTrace.pb)"
    contains "$(stacks --source methods art)" org.example.orders.Orders.fib
}

@test "asking a zip for a part that it lacks is an error" {
    make_benchmark
    pack system Trace_output.pb
    run -3 tracemill report --source methods system
    contains "$output" "no method trace"
}

@test "a method trace that cannot be read is named" {
    make_benchmark
    : >MethodTrace.pb
    pack hollow Trace_output.pb MethodTrace.pb
    run -3 tracemill report --source methods hollow
    contains "$output" "MethodTrace.pb"
    same "$(loss_codes hollow)" zip-member-damaged
}

@test "a damaged system trace is not passed over for the method trace in silence" {
    make_benchmark
    : >Trace_output.pb
    pack hollow Trace_output.pb MethodTrace.pb
    same "$(loss_codes hollow)" zip-member-damaged
}

@test "a zip can hold one recording of any format" {
    echo 'main;work 3' >stacks.txt
    echo 'Recorded on a phone.' >README
    pack one README stacks.txt
    same "$(stacks one)" "main;work 3"
}

@test "a zip of benchmarks' zips, or of their directories, is one run for each" {
    make_benchmark
    cp benchmark again
    pack both benchmark again
    same "$(stacks both)" "measure 60"
    mkdir first second
    cp Trace_output.pb MethodTrace.pb first
    cp Trace_output.pb MethodTrace.pb second
    pack folders first second
    same "$(stacks folders)" "measure 60"
    same "$(query .total --source methods folders)" 80
}

@test "a zip of no recording, or one that is cut off, is refused" {
    echo 'Recorded on a phone.' >README
    pack none README
    run -3 tracemill report none
    contains "$output" "holds no recording"
    echo 'main;work 1' | tee a.folded >b.folded
    pack two a.folded b.folded
    pack nested two
    run -3 tracemill report nested
    contains "$output" "unpack the outer one first"
    head -c 100 two >part
    run -3 tracemill report part
    contains "$output" "cut off"
}
