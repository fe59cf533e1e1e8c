#!/usr/bin/env bats
# Slices that never end, in diff and check.
load common
load perfetto

# In `base`, "draw" takes 100 ns twice. In `hung`, the second one never ends, and is seen open for
# 40 ns, of which 30 are "load". Another thread waits at the end of both.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    local start='slices((100, 200)), bundle(*span(210, 220, 11, "wait"), atrace(230, 11, "B|11|wait"))'
    build_trace base "$start, slices((300, 400))"
    build_trace hung "$start, bundle(atrace(300, 10, 'B|10|draw'), *span(310, 340, 10, 'load'))"
}

# judge ATTRIBUTES CHECK_ARGUMENT...: the exit status, and the status of the one budget.
judge() {
    echo "<budgets><budget $1/></budgets>" >b.xml
    run --separate-stderr tracemill check --budgets b.xml --format json "${@:2}"
    echo "$status $(jq -r '.rows[].status' <<<"$output")"
}

@test "a limit on the time of a slice that never ends does not pass" {
    tracemill convert hung -o hung.pprof
    for input in hung hung.pprof; do
        same "$(judge 'function="^draw$" max="139ns"' $input)" "1 inconclusive"
        same "$(judge 'function="^draw$" max="140ns"' $input)" "0 passed"
        same "$(judge 'function="draw.*unfinished" max="1ms"' $input)" "1 inconclusive"
        same "$(judge 'function="draw" of="self" max-share="72%"' $input)" "1 inconclusive"
        same "$(judge 'function="^draw$" max="120ns"' $input)" "1 failed"
        same "$(judge 'function="draw" max-growth="5%"' --base base --new $input)" "1 inconclusive"
    done
    run -1 tracemill check --budgets b.xml --base base --new hung
    contains "$output" "'draw' never ends in hung"
}

@test "a slice that never ends leaves other budgets alone" {
    same "$(judge 'function="load" max="1ms"' hung)" "0 passed"
    same "$(judge 'function="draw" metric="calls" max="2"' hung)" "0 passed"
    same "$(judge 'function="draw|wait" thread="10" max="200ns"' base)" "0 passed"
    same "$(judge 'function="draw|wait" max="200ns"' --thread 10 base)" "0 passed"
    same "$(judge 'function="draw" max="139ns"/><quality allow-loss="true"' hung)" "0 passed"
    tracemill check --init hung -o init.xml
    tracemill check --budgets init.xml hung
}

@test "a slice that never ends on either side does not hold up max-growth" {
    tracemill convert base -o base.pprof
    same "$(judge 'function="wait" max-growth="5%"' --base base --new hung)" "0 passed"
    same "$(judge 'function="wait" max-growth="5%"' --base base.pprof --new hung)" "0 passed"
}

@test "a run that hung is not faster" {
    same "$(query_json '[.verdict, (.rows[] | select(.function == ("draw", "wait")) | .verdict)] | join(" ")' \
        diff --base base --new hung)" "inconclusive inconclusive same"
}

# "draw" is open for 2 ns of `cut`, and for 9,700 ns of `stuck`. Both are cheaper than `base`.
@test "the growth of the whole run allows for as long as a slice was seen to hang" {
    local start='slices((100, 200)), bundle(*span(210, 220, 11, "wait"), atrace(230, 11, "B|11|wait"))'
    build_trace cut "$start, slices((300, 398)), bundle(atrace(400, 10, 'B|10|draw'), *span(401, 402, 12, 'x'))"
    build_trace stuck "$start, bundle(atrace(300, 10, 'B|10|draw'), *span(9999, 10000, 12, 'x'))"
    build_trace nested "$start, bundle(atrace(300, 10, 'B|10|draw'), atrace(9999, 10, 'B|10|log'))"
    tracemill convert stuck -o stuck.pprof
    same "$(judge 'measure="total" max-growth="5%"' --base base --new cut)" "0 passed"
    same "$(judge 'measure="total" max-growth="5%"' --base stuck --new stuck.pprof)" "0 passed"
    for input in stuck stuck.pprof nested; do
        same "$(judge 'measure="total" max-growth="5%"' --base base --new $input)" "1 inconclusive"
    done
    run -1 tracemill check --budgets b.xml --base base --new stuck
    contains "$output" "'draw' never ends in stuck"
}

# "draw" takes 200 ns of `cut` and 2 s of `patient`, and is open at the end of both. In `stuck` it is
# open for 3 s.
@test "a hang counts even if the end of the base cut the same slice" {
    local end='*span(3 * 10**9, 3 * 10**9 + 1, 12, "x")'
    build_trace cut "slices((100, 300)), bundle(atrace(3 * 10**9, 10, 'B|10|draw'), $end)"
    build_trace patient "slices((100, 2 * 10**9)), bundle(atrace(3 * 10**9, 10, 'B|10|draw'), $end)"
    build_trace stuck "slices((100, 200)), bundle(atrace(300, 10, 'B|10|draw'), $end)"
    for what in 'measure="total"' 'function="draw"'; do
        same "$(judge "$what"' max-growth="5%"' --base cut --new stuck)" "1 inconclusive"
        same "$(judge "$what"' max-growth="5%"' --base patient --new stuck)" "0 passed"
    done
}
