#!/usr/bin/env bats
# What a new user types first.
# shellcheck disable=SC2016 # a Java class has a $ in its name

load common
load perfetto

@test "diff takes two inputs as base and new" {
    local base=$DATA/perfetto/darkroom.pftrace new=$DATA/perfetto/darkroom-slower.pftrace
    same "$(query_json '.rows[] | select(.verdict == "slower").function' diff "$base" "$new")" blur_rows
    run -2 tracemill diff "$base" "$new" "$DATA/perfetto/darkroom-lost.pftrace"
    contains "$output" --base
}

@test "a picture without -o goes down the pipe, or on a terminal into a new file" {
    echo 'main;work 3' >in.folded
    contains "$(tracemill flame in.folded)" '<svg'
    need script
    echo mine >flame.svg
    contains "$(script -qec "'$BUILD/tracemill' flame in.folded" /dev/null </dev/null)" "Wrote flame-2.svg"
    same "$(cat flame.svg)" mine
    grep -q '<svg' flame-2.svg
}

@test "a pasted name matches itself, and expressions stay expressions" {
    printf 'main;%s 1\n' 'hash_all(int)' 'hash_all(long)' 'sum(int[], int[])' 'Set::operator|(Set const&)' \
        'Set::operator[](int)' 'a.Cart$1.run' 'f(char*)' other >in.folded
    for name in 'hash_all(int)' 'sum(int[], int[])' 'Set::operator|(Set const&)' 'Set::operator[](int)' \
        'a.Cart$1.run' 'f(char*)'; do
        same "$(stacks --focus "$name" in.folded)" "main;$name 1"
    done
    for name in 'http.(*Server).Serve' 'run()::{lambda(int)#1}::operator()' 'app::main::{{closure}}' 'sort(int (*)(int))'; do
        printf 'main;%s 1\n' "$name" other >one.folded
        same "$(stacks --focus "$name" one.folded)" "main;$name 1"
    done
    same "$(query .total --focus 'operator|' in.folded)" 1
    same "$(query .total --focus 'a.Cart$1.run(int)' in.folded)" 1
    same "$(query .total --focus '^(other|hash_all)' --focus 'f(char*)' in.folded)" 4
    same "$(query .total --focus '[]]' in.folded)" 2
    run -2 tracemill report --focus '(' in.folded
}

@test "a process or thread that is not found gets near matches" {
    build_trace t 'process(1, 10, "com.example.shop", threads=[(11, "RenderThread"), (12, "DefaultDispatch")]),
        process(1, 20, "system_server"), definitions([["a"]]), sample(2, tid=11), sample(3, tid=12), sample(4, pid=20, tid=20)'
    local guess='.notes[] | select(.code == "pattern-matches-nothing").message'
    contains "$(query "$guess" --process shop t)" "Did you mean 'com.example.shop'?"
    contains "$(query "$guess" --process sytem_server t)" "Did you mean 'system_server'?"
    contains "$(query "$guess" --thread renderthread t)" "Did you mean 'RenderThread'?"
    contains "$(query "$guess" --thread DefaultDispatcher-worker-1 t)" "Did you mean 'DefaultDispatch'?"
    same "$(query "$guess" --thread zebra t)" "The choice of process or thread matches no thread."
}

@test "the same note from ten runs is printed once, and programs get all ten" {
    for run in {0..9}; do
        build_trace "run$run" "bundle(atrace(1, 7, 'B|7|a'), atrace(9, 7, 'E'), *[atrace(10, 7, 'B|7|open')] * ($run + 1))"
    done
    run -0 tracemill report run?
    same "$(grep -c unfinished-slices <<<"$output")" 1
    contains "$output" "run0, and likewise 9 more: "
    same "$(query '[.notes[] | select(.code == "unfinished-slices").count] | add' run?)" 55
    mkdir new && cp run? new
    run -0 tracemill diff --base run? --new new/run?
    same "$(grep -c unfinished-slices <<<"$output")" 1
}

@test "advice on lines fits the kind of code" {
    local advice='.notes[] | select(.code == "no-lines").advice'
    build_trace java 'definitions([["com.example.Cart.add"]], "/data/app/base.apk"), sample(1)'
    build_trace native 'definitions([["add"]]), sample(1)'
    same "$(query "$advice" --view lines java | grep -o -- '--[a-z]*')" --dex
    same "$(query "$advice" --view lines native | grep -o -- '--[a-z]*')" --symbols
}

@test "a file alone gives one screen, whose commands all work" {
    cp "$DATA/perfetto/darkroom-lost.pftrace" "my trace"
    cp "$DATA/waits/made-android14.pftrace.gz" "$DATA/hprof/gallery-text.hprof.txt" .
    for input in "my trace" made-android14.pftrace.gz gallery-text.hprof.txt; do
        tracemill "$input" >screen 2>&1
        [ "$(wc -l <screen)" -le 30 ]
        [ "$(grep -c '^  tracemill ' screen)" -ge 3 ]
        grep '^  tracemill ' screen | PATH=$BUILD:$PATH sh -e >/dev/null 2>&1
    done
    contains "$(tracemill "my trace")" "1,871 samples, which is 88.8% of all"
}

@test "the first screen leads with an app's startups and frames" {
    local answers=$DATA/waits/made-android14.waits.json
    run -0 tracemill "$DATA/waits/made-android14.pftrace.gz"
    contains "$output" "org.example.shop, cold: $(jq '.startups[0].macrobenchmark.ttid / 1e6 | round' "$answers") ms to the first frame"
    contains "$output" "$(jq -r '.frames[] | select(.pid == 4000).timeline | "\(.janky) of \(.count) are janky"' "$answers")"
    contains "$output" "--view startups"
    contains "$(tracemill "$DATA/waits/made-heap.pftrace.gz")" "by their own live bytes"
}

@test "for clang's time trace, the first screen suggests the view that names headers" {
    echo '[{"ph": "X", "name": "ExecuteCompiler", "pid": 1, "ts": 0, "dur": 9},
        {"ph": "X", "name": "Source", "pid": 1, "ts": 1, "dur": 2, "args": {"detail": "a.h"}}]' >clang.json
    sed s/ExecuteCompiler/Paint/ clang.json >other.json
    contains "$(tracemill clang.json)" "tracemill report clang.json --view lines"
    same "$(tracemill other.json | grep -c -- '--view lines')" 0
}

@test "the first screen tells functions of one name apart" {
    build_trace a 'definitions([["run"]], "/lib/liba.so"), sample(1)'
    build_trace b 'definitions([["run"]], "/lib/libb.so"), sample(1)'
    same "$(tracemill a b | grep -o 'run in .*' | sort | xargs)" "run in liba.so run in libb.so"
}

@test "help takes a command, and a mistyped command is not taken for a file" {
    contains "$(tracemill help report)" "Usage: tracemill report"
    run -2 tracemill help reprot
    run -2 tracemill reprot
    contains "$output" "no command or file 'reprot'"
    run -3 tracemill missing.pftrace
    run -2 tracemill app.pftrace --view=jank
    contains "$output" "--view needs a command, as in 'tracemill report app.pftrace'"
}
