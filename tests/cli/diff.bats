#!/usr/bin/env bats
# Tests that diff finds real changes between runs, and does not take noise for one.

load common

DARKROOM=$DATA/perfetto/darkroom

# verdicts DIFF_ARGUMENT...: "function verdict" for all that changed for sure, on one line.
verdicts() {
    ask '[.rows[] | select(.verdict == "slower" or .verdict == "faster")
        | "\(.function) \(.verdict)"] | sort | join(", ")' "$@"
}

# ask JQ_FILTER DIFF_ARGUMENT...
ask() {
    query_json . diff "${@:2}" >diff.json && jq -r "$1" diff.json
}

# runs PREFIX HOT...: a folded file for each cost of `hot`, beside a steady function.
runs() {
    local index=0 hot
    for hot in "${@:2}"; do
        printf 'main;hot %d\nmain;steady 10000\n' "$hot" >"$1$index.folded"
        index=$((index + 1))
    done
}

@test "in the darkroom, blur_rows is slower by self time and nothing else is" {
    for metric in samples cpu; do
        same "$(verdicts --metric $metric --base "$DARKROOM.pftrace" --new "$DARKROOM-slower.pftrace")" \
            "blur_rows slower"
    done
    same "$(ask '.rows[0] | "\(.function) \(.base) \(.new)"' --base "$DARKROOM-slower.pftrace" \
        --new "$DARKROOM.pftrace")" "blur_rows 1296 863"
    same "$(jq -r '.rows[0].verdict, .base_total, .total' diff.json | xargs)" "faster 2341 1906"
}

@test "by total time, its callers are slower too" {
    run -0 verdicts --of total --base "$DARKROOM.pftrace" --new "$DARKROOM-slower.pftrace"
    contains "$output" "apply_filters slower, blur slower, blur_rows slower, painter slower"
    [[ $output != *sharpen* ]]
}

@test "too little data is inconclusive, and the amount that it asks for settles it" {
    echo 'main;hot 20' >base.folded
    echo 'main;hot 30' >new.folded
    read -r verdict factor < <(ask '.rows[0] | "\(.verdict) \(.data_needed)"' --base base.folded --new new.folded)
    same "$verdict" inconclusive
    for ((i = 0; i < factor; i++)); do
        base+=("base$i.folded") new+=("new$i.folded")
        cp base.folded "base$i.folded" && cp new.folded "new$i.folded"
    done
    same "$(verdicts --base "${base[@]}" --new "${new[@]}")" "hot slower"
    run -0 tracemill diff --base base.folded --new new.folded
    contains "$output" "About $factor times as many runs"
}

@test "the spread between runs counts, and the median run is shown" {
    mkdir base wild tight
    runs base/ 10000 10100 9900 10050 9950
    runs tight/ 12000 12100 11900 12050 11950
    runs wild/ 12000 7000 19000 8000 16000
    same "$(verdicts --base base --new tight)" "hot slower"
    same "$(ask '.rows[0] | "\(.base) \(.new) \(.verdict)"' --base base --new wild)" \
        "10000 12000 inconclusive"
}

@test "a device that is a little slower throughout one side raises no alarm" {
    runs base 20000 20100 19900 20050 19950
    runs warm 21100 21200 21000 21150 21050
    runs slow 22000 22100 21900 22050 21950
    prints_nothing verdicts --base base?.folded --new warm?.folded
    same "$(verdicts --threshold 2 --base base?.folded --new warm?.folded)" "hot slower"
    same "$(verdicts --base base?.folded --new slow?.folded)" "hot slower"
}

@test "one disturbed run in five neither raises an alarm nor hides a regression" {
    runs base 10000 10100 9900 10050 90000
    runs new 13000 13100 12900 13050 12950
    runs calm 10000 10100 9900 10050 9950
    prints_nothing verdicts --base calm?.folded --new base?.folded
    same "$(verdicts --base base?.folded --new new?.folded)" "hot slower"
}

@test "--normalize compares shares" {
    printf 'a 3000\nb 7000\n' >short.folded
    printf 'a 9000\nb 21000\n' >long.folded
    same "$(verdicts --base short.folded --new long.folded)" "a slower, b slower"
    same "$(ask '[.rows[] | "\(.new) \(.verdict)"] | join(", ")' --normalize --base short.folded \
        --new long.folded)" "7000 same, 3000 same"
}

@test "--threshold sets what is too small to matter" {
    runs base 10000
    runs new 13000
    same "$(verdicts --threshold 29 --base base0.folded --new new0.folded)" "hot slower"
    prints_nothing verdicts --threshold 31% --base base0.folded --new new0.folded
}

@test "a function that is new has grown from zero" {
    echo 'main 1000' >base.folded
    printf 'main 1000\nmain;added 200\n' >new.folded
    same "$(verdicts --base base.folded --new new.folded)" "added slower"
    same "$(jq -c '.rows[0] | [.base, .change_percent]' diff.json)" "[0,null]"
}

@test "exact metrics are compared exactly" {
    trace=$DATA/dalvik/orders.trace
    same "$(ask '[.rows[].verdict] | unique | join(" ")' --base "$trace" --new "$trace")" same
    same "$(jq -r '.notes[].code | select(. == "spread-unknown")' diff.json)" spread-unknown
    cp "$trace" base.trace
    cp "$DATA/dalvik/orders-allocs.trace" new.trace
    for metric in calls cpu; do
        same "$(ask '[.rows[] | (.verdict == "slower") == (.new > .base)
            and (.verdict == "faster") == (.new < .base)] | unique | join(" ")' --metric $metric \
            --base "$trace" base.trace --new "$DATA/dalvik/orders-allocs.trace" new.trace)" true
    done
    jq -e 'any(.rows[]; .verdict == "faster")' diff.json
}

@test "overloads are one function if a side has no signatures" {
    set -- --normalize --base "$DATA/hprof/gallery-text.hprof.txt" --new "$DATA/hprof/gallery-binary.hprof"
    same "$(ask '.rows | max_by(.base) | .new > .base / 2' "$@")" true
    same "$(jq '[.rows[].function] | length - (unique | length)' diff.json)" 0
}

@test "folded stacks, which name no modules, can be the base of a trace" {
    same "$(verdicts --base "$DARKROOM.folded" --new "$DARKROOM-slower.pftrace")" "blur_rows slower"
}

@test "Jetpack benchmarks are kept apart, and their iterations are runs" {
    mkdir -p {base,new}/'Pixel 8 - 15'
    for i in 0 1 2; do
        cp "$DARKROOM.pftrace" "base/Pixel 8 - 15/Edit_blur_iter00${i}_2025-01-02-03-04-0$i.perfetto-trace"
        cp "$DARKROOM-slower.pftrace" "new/Pixel 8 - 15/Edit_blur_iter00${i}_2025-02-02-03-04-0$i.perfetto-trace"
        cp "$DARKROOM-slower.pftrace" "base/Edit_blur[x=1.5]_iter00$i.perfetto-trace"
        cp "$DARKROOM-slower.pftrace" "new/Edit_blur[x=1.5]_iter00$i.perfetto-trace"
    done
    cp "$DARKROOM.pftrace" new/Micro_sort_2025-02-02-03-04-05.perfetto-trace
    cp "$DATA/dalvik/orders.trace" new/Micro_sort-methodTracing-2025-02-02-03-04-05.trace
    echo '{"benchmarks": []}' >new/com.example-benchmarkData.json
    echo '54,535 ns  12 allocs  Micro.sort' >new/additionaltestoutput.benchmark.message_Micro.sort.txt
    same "$(ask '[.rows[] | select(.function == "blur_rows") | "\(.benchmark) \(.verdict)"]
        | join(", ")' --base base --new new)" "Edit_blur slower, Edit_blur[x=1.5] same"
    same "$(jq -r '.notes[] | select(.code == "benchmark-not-compared") | .message' diff.json)" \
        "Not compared: Micro_sort: it has no base run.
Not compared: Micro_sort-methodTracing: it has no base run."
    same "$(ask '[.rows[].benchmark] | unique | join(" ")' --benchmark Edit_blur --base base --new new)" Edit_blur
    same "$(verdicts --base "$DARKROOM.pftrace" --new new/Pixel*)" "blur_rows slower"
    run -2 tracemill diff --benchmark Absent --base base --new new
    run -2 tracemill diff --base base/Pixel* --new new/Micro*
    contains "$output" "nothing can be compared"
}

@test "every format has the rows" {
    set -- --base "$DARKROOM.pftrace" --new "$DARKROOM-slower.pftrace"
    tracemill diff "$@" -o diff.tsv
    same "$(head -n 2 diff.tsv | cut -f 1,4-6)" $'function\tbase\tnew\tverdict\nblur_rows\t863\t1296\tslower'
    tracemill diff "$@" -o diff.markdown
    contains "$(cat diff.markdown)" '| 863 | 1,296 | +433 | 50.2% |'
    contains "$(tracemill diff "$@")" "1 slower, 0 faster"
}

@test "wrong usage is 2, an unreadable input 3, and a loss with --strict 1" {
    run -2 tracemill diff --base "$DARKROOM.pftrace"
    run -2 tracemill diff stray --base "$DARKROOM.pftrace" --new "$DARKROOM.pftrace"
    run -2 tracemill diff --metric cycles --base "$DARKROOM.pftrace" --new "$DARKROOM.pftrace"
    run -2 tracemill diff --base "$DARKROOM.folded" --new "$DATA/dalvik/orders.trace"
    contains "$output" "no metric in common"
    run -3 tracemill diff --base absent --new "$DARKROOM.pftrace"
    run -3 tracemill diff --keep-going --base absent --new "$DARKROOM.pftrace"
    run -0 tracemill diff --keep-going --base absent "$DARKROOM.pftrace" --new "$DARKROOM.pftrace"
    contains "$output" unreadable-input
    run -1 tracemill diff --strict --base "$DARKROOM.pftrace" --new "$DARKROOM-lost.pftrace"
}
