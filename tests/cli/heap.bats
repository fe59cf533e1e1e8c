#!/usr/bin/env bats
# Perfetto's heap profiles, its follower counters, and samples that are taken at context switches.

load common
load perfetto
load waits

@test "a heap profile gives trace_processor's bytes" {
    matches_answers heap "$DATA/waits/made-heap.pftrace.gz" "$DATA/waits/made-heap.waits.json"
}

@test "so does one in the layout of Android 10" {
    need_corpus
    matches_answers heap "$(device_trace studio-heap)" "$CORPUS/waits/studio-heap.waits.json"
}

# dump INDEX FIELDS: a packet with one dump of process 10.
dump() {
    echo "packet(1, f37=message(f7=$1, f5=message(f1=10, $2)))"
}

@test "only a stack's latest numbers count, and slices come before a heap" {
    build_trace t "definitions([['main', 'a'], ['main', 'b']]),
        $(dump 0 'f2=[message(f1=2, f2=100, f5=1), message(f1=3, f2=7, f5=1)]'),
        $(dump 1 'f2=message(f1=2, f2=300, f3=250, f5=3)'),
        bundle(atrace(5, 10, 'B|10|draw'), atrace(9, 10, 'E'))"
    same "$(stacks t)" "draw 4"
    contains "$(tracemill info t)" "--source heap"
    same "$(stacks --source heap t)" "main;a 50|main;b 7"
    same "$(stacks --source heap --metric allocated t)" "main;a 300|main;b 7"
    same "$(stacks --source heap --metric allocations t)" "main;a 3|main;b 1"
    run -2 tracemill report --source heap --since 1ms t
}

@test "an overrun, a missing packet and an undefined stack are each a loss" {
    local sample='f2=message(f1=2, f2=100)'
    build_trace overrun "definitions([['a']]), $(dump 0 "$sample, f7=1")"
    build_trace missing "definitions([['a']]), $(dump 0 "$sample"), $(dump 2 "$sample")"
    build_trace undefined "definitions([['a']]), $(dump 0 'f2=message(f1=9, f2=100)')"
    for trace in overrun missing undefined; do
        same "$(loss_codes $trace)" heap-profile-incomplete
    done
    same "$(stacks undefined)" "(unknown stack) 100"
}

@test "asking for a heap profile that is not there says how to record one" {
    run -3 tracemill report --source heap "$DATA/perfetto/darkroom.pftrace"
    contains "$output" android.heapprofd
}

@test "a follower counter is a metric, of what it gained on the sample's CPU" {
    build_trace t 'definitions([["a"], ["b"]]),
        packet(f59=message(f12=message(f1=message(f2=100), f4=[message(f1=2), message(f1=11, f4="Retired")]))),
        *(packet(time, f13=NEEDS_STATE, f66=message(f1=cpu, f2=10, f3=10, f4=stack, f18=skip, f7=[faults, 10 * faults]))
          for time, cpu, stack, skip, faults in [(1, 0, 2, None, 5), (2, 1, 3, None, 100), (3, 0, None, 4, 50),
                                                 (4, 0, 2, None, 57), (5, 1, 3, None, 130)])'
    same "$(stacks t)" "a 2|b 2"
    same "$(stacks --metric page-faults t)" "a 12|b 130"
    same "$(stacks --metric retired t)" "a 120|b 1300"
}

@test "samples at context switches end in the code that blocked" {
    local stacks='[["read", "pipe_wait", "schedule", "__schedule", "__traceiter_sched_switch"],
        ["spin", "irqentry_exit", "preempt_schedule_irq", "__schedule", "__traceiter_sched_switch"]], "/kernel"'
    build_trace switches "definitions($stacks, message(f1=1, f3=message(f1='sched:sched_switch'))), sample(1), sample(2, 3)"
    same "$(stacks switches)" "read;pipe_wait 1|spin;irqentry_exit;(preempted) 1"
    contains "$(stacks --raw switches)" "__schedule;__traceiter_sched_switch 1"
    build_trace ticks "definitions($stacks, message(f2=100)), sample(1)"
    same "$(stacks ticks)" "read;pipe_wait;schedule;__schedule;__traceiter_sched_switch 1"
}

@test "the counts at the peak are left out where heapprofd is too old to have them right" {
    build_trace old "definitions([['a']]), $(dump 0 'f2=message(f1=2, f8=100, f9=7)')"
    build_trace new "definitions([['a']]), $(dump 0 'f2=message(f1=2, f8=100, f9=7), f13=4096')"
    same "$(stacks old)" "a 100"
    prints_nothing stacks --metric allocations old
    contains "$(query '.notes[].code' old)" heap-peak-has-no-counts
    same "$(stacks --metric allocations new)" "a 7"
}
