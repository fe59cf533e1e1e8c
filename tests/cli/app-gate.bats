#!/usr/bin/env bats
# The measures of an app's startup and frames, in diff, check and baselines.

load common
load perfetto
load android

# budget ATTRIBUTES...: writes b.xml, with a <budget> for each.
budget() {
    { echo '<budgets>' && printf '<budget %s/>\n' "$@" && echo '</budgets>'; } >b.xml
}

# starts PREFIX TTID...: a trace of a launch for each time, in which the harness waits for ever longer.
starts() {
    local prefix=$1 index=0
    for ttid in "${@:2}"; do
        build_app_trace "$prefix$((index++)).pftrace" "tasks(), process(0, 900, 'org.example.app.test'),
            kernel(launch(10, $ttid), span(1, 500 * $index, 'wait $ttid', 900, 900))"
    done
}

# results CHECK_ARGUMENT...
results() {
    run --separate-stderr tracemill check --budgets b.xml --format json "$@"
    jq -r '[.rows[] | "\(.status):\(.value)"] | join(" ")' <<<"$output"
}

verdicts() {
    query_json '[.verdict, (.measures[] | select(.measure | test("ttid|janky|overrun.p50")) |
        "\(.base):\(.new):\(.verdict)")] | join(" ")' diff "$@"
}

@test "max holds the median startup, also in a merged baseline" {
    starts run 100 300 110
    tracemill convert run?.pftrace -o all.pprof
    budget 'measure="startup.ttid" max="110ms"' 'measure="startup.ttid" max="109ms" process="org.example.app"'
    same "$(results run?.pftrace)" "failed:110000000 passed:110000000"
    same "$(results all.pprof)" "failed:110000000 passed:110000000"
}

@test "growth fails only beyond noise, and a merged baseline counts as its runs" {
    starts base 100 104 98
    starts like 103 99 106
    starts slow 125 131 128
    tracemill convert base?.pftrace -o base.pprof
    budget 'measure="startup.ttid" max-growth="2%"'
    run -0 tracemill check --budgets b.xml --base base?.pftrace --new like?.pftrace
    run -1 tracemill check --budgets b.xml --base base.pprof --new slow?.pftrace
    contains "$output" "startup.ttid of org.example.app went from 100 ms to 128 ms"
    same "$(verdicts --base slow?.pftrace --new base.pprof)" "faster 128000000:100000000:faster"
}

@test "frames are pooled over runs, and an overrun can be negative" {
    build_app_trace a 'scroll([4, 6, 8])'
    build_app_trace b 'scroll([30])'
    budget 'measure="frame.duration.p50" max="7ms"' 'measure="frame.overrun.p50" max="-10ms"' \
        'measure="frame.overrun.p50" max="0"' 'measure="frame.janky" max="0"'
    same "$(results a b)" "failed:-9000000 failed:1 passed:7000000 passed:-9000000"
    budget 'measure="frame.duration.p50" max="-1ms"'
    run -2 tracemill check --budgets b.xml a
    contains "$output" negative
}

@test "frames that go from early to late are slower" {
    build_app_trace early 'scroll([8, 9, 10] * 20)'
    build_app_trace late 'scroll([24, 25, 26] * 20)'
    cp early again
    same "$(verdicts early late)" "slower 0:60:slower -7000000:9000000:slower"
    same "$(verdicts early again)" "same 0:0:same -7000000:-7000000:same"
    budget 'measure="frame.overrun.p90" max-growth="5%"'
    run -1 tracemill check --budgets b.xml --base early --new late
    run -0 tracemill check --budgets b.xml --base late --new early
}

@test "each Jetpack benchmark is measured by itself" {
    mkdir base new
    starts base/Start_cold_iter00 100 101 && starts base/Start_warm_iter00 40 41
    starts new/Start_cold_iter00 101 100 && starts new/Start_warm_iter00 80 82
    tracemill check --init --budgets b.xml --base base --new base/../new/Start_cold* 2>/dev/null
    contains "$(<b.xml)" 'max-growth="5%" process="org.example.app" benchmark="^Start_cold$"'
    same "$(query_json '.measures[] | select(.measure == "startup.ttid") | "\(.benchmark) \(.verdict)"' diff base new)" \
        "Start_cold same"$'\n'"Start_warm slower"
}

@test "a run without the measure fails, and is not measured by another app" {
    starts good 100 100
    build_app_trace other 'tasks("org.example.other"), kernel(launch(10, 20, "org.example.other"))'
    budget 'measure="startup.ttid" max="1s"'
    run -1 tracemill check --budgets b.xml good?.pftrace other
    contains "$output" "other has no startup.ttid of org.example.app"
    same "$(verdicts --base good?.pftrace --new other)" "inconclusive 100000000:null:inconclusive"
    budget 'measure="startup.ttfd" max="1s"'
    run -1 tracemill check --budgets b.xml good0.pftrace
    contains "$output" reportFullyDrawn
}

@test "diff leads with the measures, and leaves the harness out" {
    starts run 100 101 100 99
    run -0 tracemill diff --base run[01].pftrace --new run[23].pftrace
    contains "${lines[0]}" "Startup and frames (same)"
    [[ $output != *wait* ]]
    contains "$(query_json '.rows[].function' diff --base run0.pftrace --new run1.pftrace --process 900)" "wait 101"
}

@test "the growth of every slice is that of the app's, unless a budget asks for others" {
    build_app_trace base "tasks(), process(0, 900, 'org.example.app.test'),
        kernel(launch(10, 100), span(1, 500, 'script12', 900, 900))"
    build_app_trace new "tasks(), process(0, 900, 'org.example.app.test'),
        kernel(launch(10, 100), span(1, 500, 'script34', 900, 900))"
    budget 'function="." of="self" max-growth="10%"'
    run -0 tracemill check --budgets b.xml --base base --new new
    contains "$output" other-processes-left-out
    run -1 tracemill check --budgets b.xml --base base --new new --process 900
    for attributes in 'function="script"' 'function="." process="900"'; do
        budget "$attributes"' of="self" max-growth="10%"'
        run -1 tracemill check --budgets b.xml --base base --new new
    done
}

@test "--init budgets the app's startup and frames, and nothing else" {
    tracemill check --init --budgets b.xml "$DATA/waits/made-android14.pftrace.gz"
    same "$(grep -o '^  <[a-z]* [a-z]*="[^"]*"' b.xml | cut -d'"' -f2 | paste -sd ' ')" \
        "startup.ttid startup.ttfd frame.janky frame.duration.p50 frame.duration.p90 frame.overrun.p50 frame.overrun.p90"
    tracemill check --budgets b.xml "$DATA/waits/made-android14.pftrace.gz"
}

@test "--init without an app passes over slices that are named by a number" {
    build_trace t 'slices((0, 5000000), name="job 4711"), slices((6000000, 9000000), name="utf8")'
    same "$(tracemill check --init t | grep -o 'function="^[^"]*"')" 'function="^utf8$"'
}

@test "only a loss in the measured span, and in the system's events, leaves a measure open" {
    budget 'measure="startup.ttid" max="1s"' 'measure="frame.duration.p50" max="1s"'
    build_app_trace later 'tasks(), kernel(launch(10, 100), frame(200, 210)), kernel(frame(900, 910), f3=1)'
    same "$(results later)" "inconclusive:10000000 passed:100000000"
    build_app_trace earlier 'tasks(), kernel(span(1, 2, "x")), kernel(span(50, 51, "x"), launch(60, 100), f3=1)'
    same "$(results earlier)" "passed:100000000 passed:10000000"
    build_app_trace program 'tasks(), kernel(launch(10, 100)), thread_track(9, 900, 900),
        track_event(20 * MS, 9, "a"), track_event(90 * MS, 9, "b", f42=256)'
    same "$(loss_codes program)" shared-memory-full
    same "$(results program)" "passed:100000000 passed:10000000"
    sed -i 's|</budgets>|<quality allow-loss="true"/>&|' b.xml
    tracemill check --budgets b.xml later
}

@test "a time budget that matches only instants has no match" {
    build_trace t 'slices((100, 200)), bundle(atrace(300, 10, "I|10|launching: x"))'
    budget 'function="launching" max="100ms"'
    run -1 tracemill check --budgets b.xml t
    contains "$output" "only instants"
    budget 'function="launching" metric="calls" max="1"' 'function="launching|draw" max="100ms"'
    same "$(results t)" "passed:1 passed:100"
}

@test "real cold starts fail without their baseline profile, and pass against their like" {
    need_corpus
    for run in {none,profile}-{0,1,2}; do
        tracemill convert "$CORPUS/waits/android11-cold-$run.pftrace.gz" -o "$run" --to pprof 2>/dev/null
    done
    budget 'measure="startup.ttid" max-growth="5%"' 'measure="startup.ttfd" max-growth="5%"'
    same "$(results --base profile-? --new none-?)" "failed:188270908 failed:338597055"
    budget measure=\"{startup.ttid,startup.ttfd,frame.duration.p50,frame.duration.p99}'" max-growth="5%"'
    for split in 0:1 0:2 1:0 1:2 2:0 2:1 0:12 1:02 2:01 12:0 02:1 01:2; do
        local base=${split%:*} new=${split#*:}
        for mode in none profile; do
            tracemill check --init "$mode"-["$base"] >first.xml 2>/dev/null
            tracemill check --budgets first.xml "$mode"-["$new"]
            tracemill check --budgets b.xml --base "$mode"-["$base"] --new "$mode"-["$new"]
            same "$(query_json '[.rows[], .measures[] | select(.verdict == "slower")] | length' diff \
                --base "$mode"-["$base"] --new "$mode"-["$new"])" 0
        done
        run -1 tracemill check --budgets first.xml none-["$new"]
        run -1 tracemill check --budgets b.xml --base profile-["$base"] --new none-["$new"]
    done
}

@test "a renamed baseline keeps the benchmark of its recording" {
    mkdir base new
    starts Start_cold_iter00 100 && starts Start_warm_iter00 40
    starts new/Start_cold_iter00 100 && starts new/Start_warm_iter00 80
    tracemill convert Start_cold_iter000.pftrace -o base/1.pprof
    tracemill convert Start_warm_iter000.pftrace -o base/2.pprof
    local ttid='.measures[] | select(.measure == "startup.ttid") | "\(.benchmark) \(.base) \(.new)"'
    same "$(query_json "$ttid" diff base new)" "Start_cold 100000000 100000000"$'\n'"Start_warm 40000000 80000000"
    same "$(query_json "$ttid" diff base/1.pprof new/Start_warm*)" "Start_warm 100000000 80000000"
    budget 'measure="startup.ttid" max="50ms" benchmark="warm"'
    same "$(results base)" "passed:40000000"
}

@test "a baseline of 1.0.0, which names no app, is compared by the app of the other side" {
    local stored=$DATA/baselines/v1-slices.pprof trace=$DATA/waits/made-android14.pftrace.gz
    local row='.rows[] | select(.function == "bindApplication") | "\(.base == .new and .new > 0) \(.verdict)"'
    same "$(query_json "$row" diff "$stored" "$trace")" "true same"
    same "$(query_json "$row" diff "$trace" "$stored")" "true same"
    budget 'function="." of="self" max-growth="5%"'
    tracemill check --budgets b.xml --base "$stored" --new "$trace"
}
