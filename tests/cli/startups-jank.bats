#!/usr/bin/env bats
# The views startups and jank.

load common
load perfetto
load waits
load android

MADE=$DATA/waits/made-android14.pftrace.gz

@test "startups and frames are trace_processor's and Macrobenchmark's" {
    for name in made-android14 made-android9; do
        for view in startups jank; do
            view_matches "$view" "$DATA/waits/$name.pftrace.gz" "$DATA/waits/$name.waits.json"
        done
    done
}

@test "startups and frames are theirs on real devices, also in systrace text" {
    need_corpus
    for name in android11-cold-{none-0,none-0-text,profile-2} android13-startup studio-atrace; do
        for view in startups jank; do
            view_matches "$view" "$(device_trace "$name")" "$CORPUS/waits/$name.waits.json"
        done
    done
    for name in android12-{callstacks,unscoped} android13-timeline studio-system trappy-systrace; do
        view_matches jank "$(device_trace "$name")" "$CORPUS/waits/$name.waits.json"
    done
}

@test "times to display are those that Macrobenchmark published" {
    need_corpus
    local index=0
    for mode in none profile; do
        same "$(query '.rows[] | .ttid, .ttfd' --view startups "$CORPUS/waits/android11-cold-$mode"-?.pftrace.gz)" \
            "$(jq ".benchmarks[$index].metrics | range(3) as \$i | .timeToInitialDisplayMs, .timeToFullDisplayMs |
                .runs[\$i] * 1e6 | round" "$CORPUS/waits/android11-cold.benchmarkData.json")"
        index=1
    done
}

@test "a sleep in a launch tops the main thread's slices" {
    need_corpus
    run -0 tracemill report --view startups "$(device_trace android13-startup)"
    [[ $(grep -m1 -A3 'by slice' <<<"$output" | tail -n 1) =~ ^\ *100\ ms\ .*\ 100\ ms\ .*\ sleep$ ]]
}

@test "the reasons and the slices of a launch are shown to people" {
    run -0 tracemill report --view startups --until 1s "$MADE"
    contains "$output" "bind_application"
    contains "$output" "From then until full display"
    run -0 tracemill report --view startups --format markdown "$MADE"
    same "$(grep -c context-switches-lost <<<"$output")" 1
}

@test "a slice's own time in a launch is split by state" {
    build_app_trace t 'tasks(), kernel(launch(10, 100), span(20, 80, "load"), span(30, 40, "parse"), [
        (11, switch(11 * MS, 0, APP)), (50, switch(50 * MS, APP, 0, 1)), (74, waking(74 * MS, APP, RENDER)),
        (75, switch(75 * MS, 0, APP)), (200, switch(200 * MS, APP, 0, 1))])'
    same "$(query '.slices[0] | [.function, .self, .cpu, .runnable, .sleeping, .woken_by] | join(" ")' --view startups t)" \
        "load 50000000 25000000 1000000 24000000 RenderThread"
}

@test "time and task filters choose whole startups and frames" {
    same "$(rows '.type, .ttid' --view startups --since 2.8s --until 2.81s "$MADE")" warm:76139574
    same "$(rows .type --view startups --process org.example.shop "$MADE")" "cold hot warm"
    same "$(query '.rows | length' --view startups --process system_server "$MADE")" 0
    same "$(rows '.pid, .frames' --view jank --process 4000 "$MADE")" 4000:124
    build_app_trace t 'scroll([10, 20, 30, 40])'
    same "$(rows '.frames, .janky, .duration_p50, .overrun_p50' --view jank --since 50ms --until 205ms t)" \
        2:2:25000000:9000000
}

@test "a baseline keeps startups and frames, and several inputs pool their frames" {
    tracemill convert "$MADE" -o stored.pprof
    view_matches startups stored.pprof "${MADE%.pftrace.gz}.waits.json"
    view_matches jank stored.pprof "${MADE%.pftrace.gz}.waits.json"
    build_app_trace a 'scroll([4, 6, 8])'
    build_app_trace b 'scroll([30])'
    same "$(rows '.frames, .self_jank, .duration_p50, .overrun_p50' --view jank a b)" 4:1:7000000:-9000000
}

@test "the worst frame is listed with the work that held it up" {
    build_app_trace t 'tasks(), kernel(frame(100, 105, 1), span(200, 240, "decode"), frame(241, 246, 2)),
        timeline(1, 100, 116, 105), timeline(2, 200, 216, 246, 64)'
    same "$(query '.worst_frames[:2][] | "\(.function) \(.overrun // .self)"' --view jank t)" \
        "org.example.app: App Deadline Missed 30000000"$'\n'"decode 40000000"
}

@test "the app is found by its uid, or by as much of its name as the kernel keeps" {
    build_app_trace listed 'tasks(), packet(1, 3, f2=message(f1=message(f1=APP, f2=1, f3="<pre-initialized>", f5=1010050))),
        packet(1, 3, f47=message(f1=message(f1=PACKAGE, f2=10050))), kernel(launch(10, 100))'
    same "$(rows '.pid, .type, .ttid' --view startups listed)" 700:cold:100000000
    build_app_trace cut 'tasks("xample.long.app"), kernel(launch(10, 100, "org.example.long.app"))'
    same "$(rows .pid --view startups cut)" 700
    build_app_trace other 'tasks("org.example.other"), kernel(launch(10, 100))'
    same "$(rows '.pid, .type, .ttid, .duration' --view startups other)" null:null:null:102000000
}

@test "a launch does not take the full display of the next one" {
    build_app_trace t 'tasks(), kernel(launch(10, 100), launch(1000, 50), fully_drawn(1200))'
    same "$(rows '.ttid, .ttfd' --view startups t)" "100000000:null 50000000:200000000"
}

@test "before Android 10 a resume outside any launch is a hot start" {
    build_app_trace t 'tasks(), kernel(span(10, 12, "activityResume"), frame(15, 30))'
    same "$(rows '.package, .type, .duration' --view startups t)" org.example.app:hot:20000000
}

@test "a launch that a loss cuts has no length and no time to display" {
    build_app_trace t 'tasks(), kernel([event for event in launch(10, 100) if event[0] < 50]),
        kernel([event for event in launch(10, 100) if event[0] > 110], frame(120, 130), f3=1)'
    same "$(rows '.package, .duration, .ttid, .breakdown' --view startups t)" org.example.app:null:null:null
    same "$(query '.notes[] | select(.code == "startup-unfinished").count' --view startups t)" 1
}

@test "a trace without the data gets the lines of the config" {
    run -2 tracemill report --view startups "$DATA/perfetto/darkroom.pftrace"
    contains "$output" 'atrace_categories: "am"'
    run -2 tracemill report --view jank "$DATA/perfetto/darkroom.pftrace"
    contains "$output" 'atrace_categories: "gfx"'
    contains "$(query '.notes[] | select(.code == "no-frame-timeline").advice' --view jank \
        "$DATA/waits/made-android9.pftrace.gz")" android.surfaceflinger.frametimeline
}
