#!/usr/bin/env bats
# Chrome's JSON traces.

load common
load perfetto
load waits

BUILD_TRACE=$DATA/text/build.json

# slice NAME TS DUR [MEMBERS]
slice() {
    printf '{"ph": "X", "name": "%s", "ts": %s, "dur": %s, %s}' "$1" "$2" "$3" "${4:-\"pid\": 1, \"tid\": 1}"
}

@test "slices, CPU times, async slices and names are those of the events" {
    same "$(stacks "$BUILD_TRACE")" "build 799500|build;configure 200500|compile 380000|compile;parse 120000"
    same "$(stacks --metric cpu "$BUILD_TRACE")" "build 100000|build;configure 150000|compile 370000|compile;parse 110000"
    same "$(stacks --source async "$BUILD_TRACE")" "download 700000"
    same "$(rows '.process, .thread' --view threads --thread 9 "$BUILD_TRACE")" builder:worker
    same "$(query_json '.recordings[].facts[].value' info "$BUILD_TRACE")" 10
    no_losses "$BUILD_TRACE"
}

@test "of slices that start together the longer is the caller, and else the file's habit decides" {
    echo "[$(slice c 0 2), $(slice b 0 5), $(slice a 0 5), $(slice e 7 1), $(slice d 6 3)]" >callees-first
    same "$(stacks callees-first)" "a;b 3000|a;b;c 2000|d 2000|d;e 1000"
    echo "[$(slice a 0 5), $(slice b 0 5), $(slice c 0 2), $(slice d 6 3), $(slice e 7 1)]" >callers-first
    same "$(stacks callers-first)" "a;b 3000|a;b;c 2000|d 2000|d;e 1000"
}

@test "clang's totals are not counted again, and equal ours" {
    need clang
    printf '#include <stdio.h>\nint main(void) { return puts("a"); }\n' >a.c
    clang -O1 -c -ftime-trace -ftime-trace-granularity=0 a.c
    for name in ExecuteCompiler Frontend Backend; do
        same "$(query ".rows[] | select(.function == \"$name\").total" a.json)" \
            "$(jq "[.traceEvents[] | select(.name == \"$name\").dur] | add * 1000" a.json)"
    done
    same "$(query .total a.json)" "$(jq '.traceEvents[] | select(.name == "ExecuteCompiler").dur * 1000' a.json)"
}

@test "the view of lines names the headers and functions that clang worked on" {
    echo '[{"ph": "X", "name": "Source", "pid": 1, "ts": 0, "dur": 9, "args": {"detail": "a.h"}},
        {"ph": "X", "name": "Source", "pid": 1, "ts": 1, "dur": 2, "args": {"detail": "b.h"}},
        {"ph": "X", "name": "Source", "pid": 1, "ts": 10, "dur": 3, "args": {"detail": "b.h"}},
        {"ph": "b", "name": "Source", "pid": 1, "id": 0, "ts": 20, "args": {"detail": "c.h"}},
        {"ph": "e", "name": "Source", "pid": 1, "id": 0, "ts": 24}]' >t
    same "$(rows '.function, .file, .self, .total' --view lines t)" "Source:a.h:7000:9000 Source:b.h:5000:5000"
    same "$(rows '.function, .file, .total' --view lines --source async t)" "Source:c.h:4000"
    tracemill convert t -o t.pprof
    same "$(rows '.function, .calls, .total' t.pprof)" "Source:3:12000"
}

@test "times may be quoted, negative, dates or have exponents" {
    echo "[$(slice a '"-5"' 1.5e1), $(slice b -2.0005 '"3"')]" >t
    same "$(stacks t)" "a 12000|a;b 3000"
    echo "[$(slice a 1798620467529516.001 0.004), $(slice b 1.798620467529516002E15 0.001)]" >t
    same "$(stacks t)" "a 3|a;b 1"
}

@test "ids may be 0, huge or names, and a tid may be in several processes" {
    echo "[$(slice a 0 9 '"pid": 0, "tid": 0'), $(slice b 1 2 '"pid": 0, "tid": 140234567890000'),
        $(slice c 1 3 '"pid": 5, "tid": 0'), $(slice d 1 4 '"pid": "build", "tid": "worker 1"')]" >t
    same "$(stacks t)" "a 9000|b 2000|c 3000|d 4000"
    same "$(rows '.pid, .tid' --view threads t)" "0:0 0:140234567890000 5:0 null:null"
    same "$(stacks --process build --thread 'worker 1' t)" "d 4000"
}

@test "an open array and stray or missing commas lose nothing" {
    local a b
    a=$(slice a 0 1) b=$(slice b 5 2)
    for text in "[$a,$b" "[$a,$b," "[$a,$b,]" "[$a $b,{}]" "[$a][$b]" "{\"traceEvents\": [$a,,$b,], \"x\": [1]}"; do
        echo "$text" >t
        same "$(stacks t)" "a 1000|b 2000"
        no_losses t
    done
}

@test "reading goes on after a damaged event, and a cut is noticed" {
    printf '[%s,\n{"ph": "X", oops "args": {"name": "z"}},\n%s,\n{"ph": "B"}]' "$(slice a 0 1)" "$(slice b 5 2)" >t
    same "$(stacks t)" "a 1000|b 2000"
    contains "$(query '.notes[] | select(.code == "chrome-bad-events").message' t)" "2, the first at line 2,"
    head -n 7 "$BUILD_TRACE" >short
    same "$(loss_codes short)" trace-cut
}

@test "a slice that outlasts its caller is cut, with a note" {
    echo "[$(slice a 0 100), $(slice b 60 90)]" >t
    same "$(stacks t)" "a 60000|a;b 40000"
    contains "$(query '.notes[] | select(.code == "slices-overlap").message' t)" "1, by 50.0 us"
}

@test "a slice without a length takes no other slice's end" {
    sed 's/"dur": 200.5,//' "$BUILD_TRACE" >t
    same "$(stacks --thread 7 t)" "build 1000000"
    same "$(query '.notes[] | select(.code == "chrome-no-length").count' t)" 1
}

@test "the trace in a viewer's page is read" {
    printf '<html><title>Trace from t.json</title>\n<script id="viewer-data" type="text/plain">\n%s\n</script>\n</html>\n' \
        "{\"traceEvents\": [$(slice a 0 1)]}" >page.html
    same "$(stacks page.html)" "a 1000"
    no_losses page.html
}

@test "the placeholder that Gradle's profiler writes for the kernel's text is no damage" {
    echo "{\"traceEvents\": [$(slice a 0 1)], \"systemTraceEvents\": \"SystemTraceData\"}" >t
    same "$(stacks t)" "a 1000"
    no_losses t
}

@test "other JSON is no trace, even if it names the format's keys" {
    echo "[$(slice traceEvents 0 1), $(slice ph 2 1)]" >t
    tracemill report --format json t >report.json
    run -3 tracemill report report.json
    contains "$output" "not a recording"
}

@test "a long string of the kernel's text takes little memory" {
    need_plain_build
    {
        printf '{"traceEvents": [%s], "systemTraceEvents": "' "$(slice a 0 1)"
        yes "a-1 [000] 0.000001: cpu_idle: $(printf '%0400d' 0)\\n" | head -n 100000 | tr -d '\n'
        echo '"}'
    } >t
    (ulimit -d 32768 && contains "$(tracemill info t)" "100,000, on 1 CPU")
}

@test "slices are trace_processor's on real traces" {
    need_corpus
    for name in chrome-{begin-end,complete,unclosed,thread-time}; do
        matches_answers slices "$(device_trace "$name")" "$CORPUS/waits/$name.waits.json"
    done
}

@test "Gradle's operations lose their numbers" {
    local gradle='"cat": "BUILD_OPERATION", "pid": 0, "tid": 1'
    echo "[$(slice 'Resolve (7)' 0 2 "$gradle"), $(slice 'Resolve (19)' 2 3 "$gradle"), $(slice 'step (2)' 5 1)]" >t
    same "$(stacks t)" "Resolve 5000|step (2) 1000"
    contains "$(stacks --raw t)" "Resolve (7) 2000"
}
