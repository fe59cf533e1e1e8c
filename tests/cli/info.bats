#!/usr/bin/env bats
# tracemill info, and the timeline view.

load common
load perfetto

@test "info tells what was kept, what was lost and what to change, on one screen" {
    run -0 tracemill info "$DATA/perfetto/darkroom-lost.pftrace"
    contains "$output" "237 kept, 1,871 lost (88.8%)"
    contains "$output" "1,871 to kernel-ring-full"
    contains "$output" "Change ring_buffer_pages"
    [ "${#lines[@]}" -le 24 ]
    run -1 tracemill info --strict "$DATA/perfetto/darkroom-lost.pftrace"
}

@test "many inputs still fit" {
    local inputs=({1..20}.pftrace)
    tee "${inputs[@]}" <"$DATA/perfetto/darkroom.pftrace" >/dev/null
    run -0 tracemill info "${inputs[@]}"
    contains "$output" "38,120 kept, none lost"
    [ "${#lines[@]}" -le 24 ]
}

@test "JSON has the report's notes, and keys for the rest" {
    build_trace t 'process(0, 10, "app"), definitions([["main", 0x10], ["main"]]), sample(100),
        sample(150, 3), sample(400, 3, 20, 20), packet(200, f66=message(f17=5))'
    tracemill info --format json --metric cpu -o info.json t
    same "$(jq -c .notes info.json)" "$(query '.notes | tojson' t)"
    same "$(jq -c '[.recordings[0].duration, .samples.kept, .samples.lost, .samples.causes[0].code,
        .processes[0].process, .processes[0].self, .unnamed_modules[0].build_id,
        .unnamed_modules[0].total]' info.json)" \
        '[300,3,5,"kernel-ring-full","app",200000000,"abcd",100000000]'
    contains "$(tracemill info t)" "33.3%  /system/lib64/libx.so, build id abcd"
}

@test "what needs a config or times refuses a table of stacks" {
    echo 'main 1' >t
    run -2 tracemill info --suggest-config t
    run -2 tracemill report --view timeline t
}

@test "the timeline shows a gap" {
    build_trace t 'definitions([["a"]]), sample(0), sample(5), packet(12, f66=message(f17=7)), sample(30)'
    same "$(rows '.start, .kept, .lost, .gap' --view timeline --bucket 10ns t)" \
        "0:2:0:null 10:0:7:kernel-ring-full 20:0:0:null 30:1:0:null"
    run -2 tracemill report --view timeline --bucket 10 t
    run -2 tracemill report --view timeline --bucket 1ns "$DATA/perfetto/darkroom.pftrace"
}

@test "the timeline has rows only between --since and --until" {
    build_trace t 'definitions([["a"]]), sample(0), packet(2, f66=message(f17=7)), sample(25), sample(39),
        sample(40), sample(70)'
    same "$(rows '.start, .kept, .lost, .gap' --view timeline --bucket 10ns --since 10ns --until 40ns t)" \
        "10:0:0:null 20:1:0:null 30:1:0:null"
    same "$(query '[.rows[0].start, .rows[-1].end] | join(" ")' --view timeline --since 60ns t)" "60 71"
}

@test "info gives no share of lost samples for a part of the input" {
    build_trace t 'definitions([["a"]]), sample(0), sample(1, pid=20, tid=20), packet(2, f66=message(f17=7))'
    contains "$(tracemill info --process 20 t)" "1 kept in the chosen part; 7 lost in the whole input"
}

@test "the timeline shares a slice among the intervals that it lasts through" {
    build_trace t 'bundle(atrace(0, 1, "B|1|a"), atrace(25, 1, "E"), atrace(32, 1, "B|1|a"), atrace(40, 1, "E"))'
    same "$(rows '.start, .self' --view timeline --bucket 10ns t)" "0:10 10:10 20:5 30:8"
    same "$(rows '.start, .self' --view timeline --bucket 20ns --metric calls t)" "0:1 20:1"
}

@test "info tells what the host log says of the recording" {
    "$DATA/testrun/make-trace.sh" log >in.pftrace
    contains "$(tracemill info in.pftrace --host-log "$DATA/testrun/host_log.txt")" device-disconnected
    run -3 tracemill info in.pftrace --host-log absent.txt
}
