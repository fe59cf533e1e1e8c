#!/usr/bin/env bats
# The kernel's trace as text: plain, compressed and in a page.

load common
load perfetto
load waits

GALLERY=$DATA/text/gallery.atrace
GALLERY_STACKS='DrawFrame 800000|binder reply 500000|load 1100000|load;binder transaction 1000000|load;decode 1600000|vmstat_update 50000'
STATES='.cpu, .runnable, .sleeping, .io'

wrap() {
    need python3
    python3 -B "$ROOT/tests/cli/wrap_atrace.py" "$@"
}

# event MICROSECONDS CPU TID TEXT
event() {
    printf '%16s-%-5d [%03d] ...1 9.%06d: %s\n' "t$3" "$3" "$2" "$1" "$4"
}

mark() {
    event "$1" "$2" "$3" "tracing_mark_write: $4"
}

# switch MICROSECONDS CPU OLD_TID NEW_TID
switch() {
    event "$1" "$2" "$3" "sched_switch: prev_comm=t$3 prev_pid=$3 prev_prio=120 prev_state=S ==> next_comm=t$4 next_pid=$4 next_prio=120"
}

@test "slices, states and names are those of the lines" {
    same "$(stacks "$GALLERY")" "$GALLERY_STACKS"
    same "$(stacks --source async "$GALLERY")" "fetch 4000000"
    same "$(rows "$STATES" --view states --thread example.gallery "$GALLERY")" 2200000:400000:600000:1000000
    same "$(rows '.process, .thread, .cpu' --view states --thread 930 "$GALLERY")" "example.gallery:Jit thread pool:200000"
    contains "$(tracemill info "$GALLERY")" "32, on 2 CPUs"
    no_losses "$GALLERY"
    same "$(stacks <(sed 's/$/ /' "$GALLERY"))" "$GALLERY_STACKS"
}

@test "every wrapping gives the same, and a process dump gives whole names" {
    for form in compressed page old-page json; do
        wrap "$form" "$GALLERY" >"t.$form"
        same "$(stacks "t.$form")" "$GALLERY_STACKS"
        same "$(query_json '.recordings[].duration' info "t.$form")" 5000000
        no_losses "t.$form"
        sed 's/$/\r/' "t.$form" >crlf
        [ "$form" = compressed ] || same "$(stacks crlf)" "$GALLERY_STACKS"
    done
    for form in page json; do
        same "$(rows '.process, .cpu' --view states --thread 917 "t.$form")" com.example.gallery:800000
    done
}

@test "text without a header, pids or flags is read, and so is trace-cmd's" {
    sed -E '/^#/d; s/\( *[-0-9]+\) (\[...\]) ..../\1/' "$GALLERY" >bare
    same "$(stacks bare)" "$GALLERY_STACKS"
    sed -E '1i cpus=2
        s/tracing_mark_write:/print:    &/
        s/prev_comm=(.*) prev_pid=(.*) prev_prio=120 prev_state=(.*) next_comm=(.*) next_pid=(.*) next_prio=120/  \1:\2 [120] \3 \4:\5 [120]/
        s/comm=(.*) pid=(.*) prio=120 target_cpu=/  \1:\2 [120] CPU:/' bare >report
    same "$(stacks report)" "$GALLERY_STACKS"
    same "$(rows "$STATES" --view states --thread 900 report)" 2200000:400000:600000:1000000
}

@test "trace-cmd's markers are read with an address for the function, and as raw fields" {
    for start in '0xffff00000819ff24s: ' ' ip=tracing_mark_write buf='; do
        sed "s/tracing_mark_write: /print:    $start/" "$GALLERY" >t
        same "$(stacks t)" "$GALLERY_STACKS"
    done
}

# raw_switches IDLE_STATE STATE...: thread 7 runs for 1 us, and is then in each state for 10 us.
raw_switches() {
    local time=0 state
    switch 0 0 0 7 | sed "s/=S ==>/=$1/"
    for state in "${@:2}"; do
        switch $((time + 1)) 0 7 8 | sed "s/=S ==>/=$state/"
        switch $((time += 11)) 0 8 7
    done
}

@test "the numbers that trace-cmd report -R gives for states are read, whatever the kernel" {
    local columns='.cpu, .runnable_or_sleeping, .preempted, .uninterruptible, .other'
    raw_switches 0 0 1 256 1024 2048 4096 2 130 128 1026 >t
    same "$(rows "$columns" --view states --thread 7 t)" 10000:60000:40000:20000:20000
    no_losses t
    raw_switches 1 1 2 4 256 >shifted
    same "$(rows "$columns" --view states --thread 7 shifted)" 4000:20000:0:10000:10000
}

@test "a name may look like the rest of a line" {
    printf ' a-1 [2] (b)-7 (    7) [000] ...1 1.%s: tracing_mark_write: %s\n' 000000001 'B|7|x: [3]' 000000004 E >t
    same "$(stacks --by-thread t)" "a-1 [2] (b)-7/7;x: [3] 3"
}

@test "a tid that is used again is another thread, and a rename names one" {
    {
        mark 1 0 8 'B|7|old' && mark 2 0 8 E
        event 3 0 7 'sched_process_free: comm=t8 pid=8 prio=120'
        event 4 0 7 'task_newtask: pid=8 comm=t7 clone_flags=3d0f00 oom_score_adj=0'
        event 5 0 7 'task_rename: pid=8 oldcomm=t7 newcomm=pool 1 oom_score_adj=0'
        mark 6 0 8 'B|7|new' && mark 9 0 8 E
    } >t
    same "$(stacks --by-thread t)" "pool 1-7/8;new 3000|t8-7/8;old 1000"
}

@test "lost events are a gap, in which time is unknown" {
    {
        switch 10 0 0 7 && mark 20 0 7 'B|7|early' && mark 30 0 7 'C|7|n|1'
        echo 'CPU:0 [LOST 40 EVENTS]'
        mark 900 0 7 E && switch 910 0 7 8 && switch 950 0 8 0
    } >t
    same "$(stacks t)" "early 10000"
    same "$(rows '.tid, .cpu' --view states t)" "7:20000 8:40000"
    same "$(losses t)" ftrace-buffer-full=40
    sed 's|32/32|32/50|' "$GALLERY" >overwritten
    same "$(losses overwritten)" ftrace-buffer-full=18
}

@test "all parts are read, with a note of the time between them" {
    { echo '# tracer: nop' && mark 0 0 7 'B|7|a' && mark 10 0 7 E; } >first
    { echo '# tracer: nop' && mark 510 0 7 'B|7|b' && mark 530 0 7 E; } >second
    wrap compressed first second >t.ctrace
    same "$(stacks t.ctrace)" "a 10000|b 20000"
    contains "$(query '.notes[] | select(.code == "atrace-gaps").message' t.ctrace)" "2 parts, and 500 us"
    head -c -6 t.ctrace >cut.ctrace
    contains "$(loss_codes cut.ctrace)" compressed-data-damaged
}

@test "a thread does not run on through the gap between parts" {
    { echo '# tracer: nop' && switch 0 0 0 7 && switch 10 0 7 0 && switch 20 0 0 7; } >first
    { echo '# tracer: nop' && switch 500 0 8 0 && switch 900 0 0 7 && switch 930 0 7 0; } >second
    wrap compressed first second >t.ctrace
    same "$(rows .cpu --view states --thread 7 t.ctrace)" 40000
    contains "$(loss_codes t.ctrace)" context-switches-lost
}

@test "two recordings in one file do not mix" {
    cat "$GALLERY" "$GALLERY" >twice
    same "$(stacks --thread 917 twice)" "DrawFrame 1600000"
    no_losses twice
}

@test "damaged lines are named, and a cut is noticed" {
    sed -e '12s/next_pid=.*/next_pid=5/' -e '20i garbage' "$GALLERY" >damaged
    contains "$(query '.notes[] | select(.code == "atrace-bad-lines").message' damaged)" "2, at lines 12, 20."
    head -n 30 "$GALLERY" >short
    same "$(losses short)" trace-cut=7
    wrap page "$GALLERY" | head -n -5 >t.html
    same "$(loss_codes t.html)" trace-cut
    printf '# tracer: function_graph\n 0)   0.2 us | f();\n' >graph
    run -3 tracemill report graph
    contains "$output" "line 2 is no event"
}

@test "a log that quotes one event is no trace" {
    { echo starting && echo 'saw this:' && mark 1 0 7 E; } >log
    run -3 tracemill report log
    contains "$output" "not a recording"
}

@test "slices and states are trace_processor's on real traces" {
    need_corpus
    local waits=$CORPUS/waits
    # trace_processor can read a time 1 ns low, and a sum has many edges.
    for name in catapult-atrace catapult-atrace-z; do
        matches_answers slices "$(device_trace "$name")" "$waits/$name.waits.json" 2000
    done
    for name in android11-cold-none-0-text trappy-systrace.wakeup; do
        for part in states slices; do
            matches_answers "$part" "$(device_trace "${name%.wakeup}")" "$waits/$name.waits.json" 2000
        done
    done
    # Between this one's parts, trace_processor lets several threads run on one CPU.
    matches_answers lengths "$(device_trace studio-atrace)" "$waits/studio-atrace.waits.json" 2000
}

@test "the further lines of a kernel's message are no damage" {
    { mark 0 0 7 'B|7|a' && event 1 0 7 'bprint: pick_cpu: cpu=0' && printf ' gid=4\n load=2\n' && mark 5 0 7 E; } >t
    no_losses t
    sed '3s/.*/00003: sched_waking: comm=t8 pid=8/' t >headless
    same "$(losses headless)" atrace-bad-lines=1
}

@test "gaps have their times, which the page's lane of losses needs" {
    local times='.notes[] | select(.kind == "loss") | "\(.code) \(.start) \(.end)"'
    { echo '# tracer: nop' && mark 0 0 7 'B|7|a' && mark 10 0 7 E; } >first
    { echo '# tracer: nop' && mark 500 0 7 'B|7|a' && mark 530 0 7 E; } >second
    cat first second >parts
    same "$(query "$times" parts)" "atrace-gaps 10000 500000"
    { cat first && echo 'CPU:0 [LOST 4 EVENTS]' && tail -n 2 second; } >overflow
    same "$(query "$times" overflow)" "ftrace-buffer-full 10000 500000"
}
