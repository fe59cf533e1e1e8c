#!/usr/bin/env bats
# The view waits, the windows --startup and --frame, and calls by length.

load common
load perfetto
load waits

MADE=$DATA/waits/made-android14.pftrace.gz

outline() {
    query '.rows[] | "\(.depth) \(.total) \(.description)"' --view waits "$@"
}

# Thread 7 sleeps from 200 to 500 for thread 8, which meanwhile sleeps from 300 to 400 for thread 9.
CHAIN='process(100, 7, "app", threads=[(8, "worker")]), process(100, 9, "server"),
    bundle(switch(100, 0, 7), atrace(150, 7, "B|7|load"), switch(200, 7, 0, state=1), switch(520, 0, 7),
        atrace(560, 7, "E"), switch(600, 7, 0, state=1)),
    bundle(switch(100, 0, 8), *span(210, 280, 8, "parse", 7), switch(300, 8, 0, state=1), switch(430, 0, 8),
        waking(500, 7, 8), switch(600, 8, 0, state=1), cpu=1),
    bundle(switch(310, 0, 9), *span(320, 380, 9, "query"), waking(400, 8, 9), switch(410, 9, 0, state=1), cpu=2)'

@test "a wait is followed through its wakers" {
    build_trace t "$CHAIN"
    same "$(outline --thread 7 t)" "0 500 main of app (tid 7)
1 300 main slept for worker, in load
2 170 worker ran
3 100 outside any slice
3 70 in parse
2 100 worker slept for server
3 90 server ran
4 60 in query
4 30 outside any slice
3 10 server was in an unknown state
2 30 worker waited for a CPU
1 180 main ran
2 90 outside any slice
2 90 in load
1 20 main waited for a CPU"
    contains "$(tracemill report --view waits --thread 7 t)" "main slept 300 ns for worker, which ran for 170 ns of that, longest in parse."
}

@test "a window cuts waits, --during chooses its thread, and a limit keeps the longest rows" {
    build_trace t "$CHAIN"
    same "$(outline --thread 7 --since 250ns --until 270ns t)" "0 20 main of app (tid 7)
1 20 main slept for worker, in load
2 20 worker slept for server
3 20 server ran
4 20 in query"
    same "$(rows '.tid, .total' --view waits --during parse -n 1 t)" 8:70
    same "$(rows '.total' --view waits --thread 7 -n 3 t)" "180 300 500"
}

@test "timers, interrupts and I/O are named as such" {
    build_trace t 'process(100, 7, "app"), process(100, 9, "other"),
        bundle(switch(100, 0, 7), switch(101, 7, 0, state=1), waking(200, 7), switch(200, 0, 7),
            switch(201, 7, 0, state=1), switch(250, 0, 9), kernel_event(251, 9, f5=8, f20=message(f2=7)),
            switch(251, 9, 7), switch(252, 7, 9, state=2), waking(282, 7, 9),
            kernel_event(282, 9, f18=message(f1=7, f3=1)), switch(282, 9, 7),
            switch(283, 7, 9, state=1), waking(303, 7, 9), switch(303, 9, 7),
            switch(304, 7, 0, state=1), switch(314, 0, 7), switch(315, 7, 0))'
    same "$(outline --thread 7 t | grep ^1)" "1 149 main slept until a timer or an interrupt
1 30 main waited for I/O
1 20 main slept for other (or a timer)
1 10 main slept for an unknown waker
1 6 main ran"
    same "$(query '.notes[] | select(.code == "no-interrupt-marks").kind' --view waits --thread 7 t)" caveat
}

@test "a rare wakeup by the idle loop casts no doubt on a trace that marks interrupts" {
    build_trace t 'process(100, 7, "app"), process(100, 9, "other"),
        bundle(switch(100, 0, 7), switch(101, 7, 0, state=1), waking(110, 7), switch(110, 0, 7),
            *(event for time in (120, 140) for event in (switch(time, 7, 0, state=1),
                kernel_event(time + 10, 0, f5=8, f20=message(f2=7)), switch(time + 10, 0, 7))),
            switch(160, 7, 9, state=1), waking(180, 7, 9), switch(180, 9, 7), switch(181, 7, 0))'
    same "$(outline --thread 7 t | grep 'for other')" "1 20 main slept for other"
}

@test "a binder server or a lock's owner stands in for a waker that is no thread" {
    same "$(query '[.rows[] | select(.activity == "thread") | "\(.depth):\(.tid):\(.waker_tid)"] | join(" ")' \
        --view waits --during bindApplication "$MADE")" "1:4000:1030 2:1030:1020 2:1030:610"
}

@test "with no options it is the main thread in the longest startup, and its rows add up" {
    local known
    known=$(jq '.startups[0].main_thread | .running + .runnable + .sleeping + .uninterruptible' "${MADE%.pftrace.gz}.waits.json")
    same "$(query '[.total, .rows[0].tid, ([.rows[] | select(.depth == 1).total] | add)] | join(" ")' --view waits "$MADE")" \
        "$known 4000 $known"
    contains "$(tracemill report --view waits "$MADE" 2>&1)" "during the cold startup of org.example.shop"
}

@test "a narrow terminal does not cut the slice off a wait" {
    need script
    contains "$(script -qec "stty cols 60; tracemill report --view waits '$MADE'" /dev/null)" \
        "main waited for I/O, in bindApplication > OpenDexFilesFromOat(base.apk)"
}

@test "--startup is a window for any view" {
    for number in 1 2 3; do
        same "$(rows '.cpu, .sleeping' --view states --thread 4000 --startup $number "$MADE")" \
            "$(jq -r ".startups[$number - 1].main_thread | \"\(.running):\(.sleeping)\"" "${MADE%.pftrace.gz}.waits.json")"
    done
    same "$(rows .calls --function '^activityResume$' --startup 2 "$MADE" "$DATA/waits/made-android9.pftrace.gz")" 2
    for option in --startup={0,4} --frame=1; do
        contains "$(query '.notes[] | select(.code == "pattern-matches-nothing").message' "$option" "$MADE")" "matches no"
    done
    run -2 tracemill report --startup 1ms "$MADE"
}

# In trace_processor, frame 107 is due to start at 103,960,779 ns. Its doFrame ends at 129,999,050, and its
# DrawFrames, of 9,257,283 ns, at 138,748,646.
@test "--frame is a window from its due start to the end of DrawFrames, which waits splits between their threads" {
    same "$(rows '.calls, .total' --function '^DrawFrames$' --frame 107 "$MADE")" 1:9257283
    same "$(query '[.total, (.rows[] | select(.depth == 0) | .tid, .total)] | join(" ")' --view waits --frame 107 "$MADE")" \
        "34787867 4000 26038271 4010 8749596"
}

@test "without scheduling, waits says what to record" {
    run -2 tracemill report --view waits "$DATA/perfetto/darkroom.pftrace"
    contains "$output" 'ftrace_events: "sched/sched_waking"'
}

@test "a baseline keeps binder calls and lock waits, but no single waits" {
    tracemill convert "$MADE" -o stored.pprof
    same "$(rows '.pid, .server_pid, .calls, .total' --view binder stored.pprof)" "$(rows '.pid, .server_pid, .calls, .total' --view binder "$MADE")"
    same "$(rows '.tid, .owner, .function, .total' --view locks stored.pprof)" "$(rows '.tid, .owner, .function, .total' --view locks "$MADE")"
    run -2 tracemill report --view waits stored.pprof
    contains "$output" "give the trace itself"
}

@test "waits finds the sleep in a real startup" {
    need_corpus
    same "$(query '.rows[1] | "\(.activity) \(.function) \(.total / 1e6 | floor)"' --view waits "$(device_trace android13-startup)")" \
        "interrupt sleep 100"
}

@test "calls sort by duration, total or self" {
    build_trace t 'bundle(atrace(50, 7, "B|7|open"), atrace(100, 7, "B|7|outer"), *span(110, 180, 7, "inner"), atrace(200, 7, "E"),
        *span(210, 260, 8, "other"))'
    local names='[.rows[].function] | join(" ")'
    same "$(query "$names" --view calls --sort duration t)" "outer inner other open (unfinished)"
    same "$(query "$names" --view calls --sort self t)" "inner other outer open (unfinished)"
    same "$(query "$names" --view calls --sort total -n 1 --thread 8 t)" other
    run -2 tracemill report --view calls --sort function t
}

@test "sorted calls are the same calls" {
    local calls='[.rows[] | [.start, .tid, .depth, .function, .self, .total, .duration]]'
    same "$(query "$calls | [sort, map(.[6])]" --view calls --sort duration "$DATA/qtrace-bare")" \
        "$(query "$calls | [sort, (map(.[6]) | sort | reverse)]" --view calls "$DATA/qtrace-bare")"
}

@test "waits and sorted calls take little memory on a long trace" {
    need_plain_build
    build_trace t '*(bundle(*(event for t in range(first, first + 100000, 100) for event in (
        switch(t, 8, 7, state=1), *span(t + 10, t + 20, 7, "work"), waking(t + 30, 8, 7), switch(t + 40, 7, 8, state=1),
        waking(t + 90, 7, 8)))) for first in range(100, 6000000, 100000))'
    ulimit -d 49152
    same "$(query '.rows[1] | "\(.waker_tid) \(.total) \(.count)"' --view waits --thread 7 t)" "8 3000000 60000"
    same "$(query '.rows[0].duration' --view calls --sort duration -n 1 t)" 10
}

@test "where only the launcher drew, its waits are shown and not the busiest thread's" {
    build_trace t 'process(0, 7, "com.android.launcher3", threads=[(8, "RenderThread")]), process(0, 9, "surfaceflinger"),
        bundle(switch(100, 0, 7), *span(110, 150, 7, "Choreographer#doFrame"), switch(200, 7, 0, state=1)),
        bundle(switch(100, 0, 8), *span(140, 180, 8, "DrawFrame", 7), switch(200, 8, 0, state=1), cpu=1),
        bundle(switch(100, 0, 9), *span(110, 800, 9, "composite"), switch(900, 9, 0, state=1), cpu=2)'
    contains "$(outline t)" "main of com.android.launcher3"
}
