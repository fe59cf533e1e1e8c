#!/usr/bin/env bats
# Running and waiting, and the slices that belong to no thread.

load common
load perfetto
load waits

@test "the states of threads and slices are trace_processor's" {
    for name in made-android14 made-android9; do
        for part in states slices; do
            matches_answers "$part" "$DATA/waits/$name.pftrace.gz" "$DATA/waits/$name.waits.json"
        done
    done
}

@test "the states of threads and slices are trace_processor's on real devices" {
    need_corpus
    for name in android11-cold-{none-0,profile-2} android13-startup cafe-atrace studio-system; do
        for part in states slices; do
            matches_answers "$part" "$(device_trace "$name")" "$CORPUS/waits/$name.waits.json"
        done
    done
    matches_answers states "$(device_trace android12-unscoped)" "$CORPUS/waits/android12-unscoped.waits.json"
    # Four wakeups have the time of a switch, and trace_processor takes them in the other order.
    matches_answers states "$(device_trace android12-callstacks)" \
        "$CORPUS/waits/android12-callstacks.waits.json" 500000
}

RUNS_TWICE='switch(100, 0, 7), atrace(110, 7, "B|7|load"), switch(150, 7, 0, state=1),
    switch(400, 0, 7), atrace(420, 7, "E"), switch(450, 7, 0, state=1)'

@test "sched_wakeup stands in for sched_waking, but not beside it" {
    build_trace wakeup "bundle($RUNS_TWICE), bundle(waking(370, 7, event=17), cpu=1)"
    same "$(rows '.cpu, .runnable, .sleeping' --view states wakeup)" 100:30:220
    same "$(stacks --metric runnable wakeup)" "load 30"
    build_trace both "bundle($RUNS_TWICE), bundle(waking(340, 7, event=17), waking(350, 7), cpu=1)"
    same "$(rows '.cpu, .runnable, .sleeping' --view states both)" 100:50:200
}

@test "without wakeups the split of waiting is unknown, and the advice names the event" {
    build_trace t "bundle($RUNS_TWICE)"
    same "$(rows '.cpu, .runnable, .sleeping, .runnable_or_sleeping' --view states t)" 100:null:null:250
    contains "$(query '.notes[] | select(.code == "no-wakeups").advice' --view states t)" sched/sched_waking
    same "$(stacks --metric cpu t)" "load 60"
    run -2 tracemill report --metric sleeping t
}

@test "without scheduling the view says what to record" {
    run -2 tracemill report --view states "$DATA/perfetto/darkroom.pftrace"
    contains "$output" 'ftrace_events: "sched/sched_switch"'
}

@test "the time in a gap of a CPU's events is unknown" {
    build_trace t 'bundle(switch(100, 0, 8), switch(120, 8, 7, state=1), atrace(130, 7, "C|7|x|1")),
        bundle(waking(900, 8), switch(950, 0, 8), switch(990, 8, 0), f3=1)'
    same "$(rows '.tid, .cpu, .runnable, .sleeping' --view states t)" "7:10:0:0 8:60:50:10"
    same "$(loss_codes --view states t)" ftrace-buffer-full
}

@test "a slice is cut off at a gap, since a later end may not be its own" {
    build_trace t 'bundle(atrace(100, 7, "B|7|early"), atrace(130, 7, "C|7|x|1")),
        bundle(atrace(900, 7, "E"), atrace(910, 7, "B|7|late"), atrace(915, 7, "E"), f3=1)'
    same "$(stacks t)" "early 30|late 5"
}

@test "a thread whose switch is lost gets no time for it" {
    build_trace t 'bundle(waking(90, 7), switch(100, 0, 7), atrace(110, 7, "B|7|load"), switch(300, 8, 0),
        switch(800, 0, 7), atrace(820, 7, "E"), switch(850, 7, 0))'
    same "$(rows '.tid, .cpu' --view states t)" 7:50
    same "$(stacks --metric cpu t)" "load 20"
    same "$(stacks t)" "load 710"
    same "$(loss_codes t)" context-switches-lost
}

@test "time and task filters cut states" {
    build_trace t "bundle($RUNS_TWICE), bundle(switch(100, 0, 8), waking(350, 7), switch(360, 8, 0), cpu=1)"
    same "$(rows '.tid, .cpu, .sleeping' --view states --since 20ns --until 100ns t)" "7:30:50 8:80:0"
    same "$(rows '.tid, .cpu, .sleeping' --view states --during load --thread 7 t)" 7:60:200
}

@test "states survive merging and a baseline" {
    local trace=$DATA/waits/made-android14.pftrace.gz keys='.tid, .cpu, .runnable, .sleeping, .io'
    tracemill convert "$trace" -o stored.pprof
    contains "$(rows "$keys" --view states stored.pprof)" \
        "$(jq -r '.states[0] | "\(.tid):\(.running):\(.runnable):\(.sleeping):\(.io_wait)"' "${trace%.pftrace.gz}.waits.json")"
    same "$(query .total --view states "$trace" stored.pprof)" $((2 * $(query .total --view states "$trace")))
}

@test "async slices are a source of their own, and overlap" {
    build_trace t 'bundle(atrace(100, 7, "S|7|fetch|1"), atrace(110, 8, "S|7|fetch|2"), atrace(115, 7, "B|7|draw"),
        atrace(120, 7, "E"), atrace(130, 8, "F|7|fetch|1"), atrace(150, 7, "F|7|fetch|2"),
        atrace(160, 7, "G|7|net|get|1"), atrace(165, 7, "H|7|net|1"))'
    same "$(stacks t)" "draw 5"
    same "$(query '.notes[] | select(.code == "async-slices-left-out").count' t)" 3
    same "$(rows '.function, .calls, .total' --source async t)" "fetch:2:70 get:1:5"
    same "$(stacks --source async --thread net t)" "get 5"
}

@test "a trace with only tracks of its own shows those" {
    same "$(stacks "$DATA/waits/perfetto-own-tracks.pftrace")" "encode 60|encode;pack 40"
}

@test "the kernel's function graph makes slices" {
    same "$(stacks "$DATA/waits/perfetto-function-graph.pftrace")" "vfs_read 70|vfs_read;rw_verify_area 30"
}

@test "the varying parts of monitor contention are folded, unless --raw" {
    local method='void a.B.f(int, long)'
    build_trace t "bundle(*(event for i in (1, 2) for event in (atrace(100 * i, 7,
        f'B|7|monitor contention with owner T {i} ({i}) at $method(B.java:{i}) waiters={i} blocking from $method(B.java:9)'),
        atrace(100 * i + 5, 7, 'E'))))"
    same "$(stacks t)" "monitor contention at $method blocking from $method 10"
    same "$(query '.rows | length' --raw t)" 2
}

@test "the ids and times of input events and of vsync alarms are folded" {
    build_trace t 'bundle(*(atrace(1, 7, "I|7|" + name.format(i)) for i in (1, 2) for name in [
        "deliverInputEvent src=0x1002 eventTimeNano=5{0} id=0xa{0}f", "notifyMotion(id=0x{0}c)",
        "sf-alarm in:{0} for vs:7{0}", "inflate id=0x7f{0}"]))'
    same "$(stacks --metric calls t)" "deliverInputEvent src=0x1002 eventTimeNano=N id=N 2|inflate id=0x7f1 1|inflate id=0x7f2 1|notifyMotion(id=N) 2|sf-alarm in:N for vs:N 2"
}

@test "the random parts of an app's path are folded, so that two installations compare" {
    local random=eTnpzt1x-MuA6z2kc5kjJg==
    build_trace t "bundle(*span(10, 15, 7, 'Open /data/app/~~$random/com.a-b-$random/base.apk'),
        *span(20, 27, 7, 'Open /data/app/com.a-b-${random/e/f}/base.apk'), *span(30, 31, 7, 'x==/app/==y'))"
    same "$(stacks t)" "Open /data/app/com.a-b/base.apk 12|x==/app/==y 1"
    same "$(query '.rows | length' --raw t)" 3
}

@test "--during on many async slices takes little memory" {
    need_plain_build
    build_trace t 'bundle(atrace(5, 7, "B|7|work")), *(bundle(*(atrace(10 * i + 3 * end, 7, f"{letter}|7|job|{i}")
        for i in range(first, first + 1000) for end, letter in enumerate("SF"))) for first in range(1, 240001, 1000)),
        bundle(atrace(2400100, 7, "E"))'
    (ulimit -d 32768 && same "$(stacks --during job t)" "work 720000")
}
