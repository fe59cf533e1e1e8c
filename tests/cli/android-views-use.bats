#!/usr/bin/env bats
# The views of system traces with options, inputs and terminals that do not suit them.

load common
load perfetto
load android

MADE=$DATA/waits/made-android14.pftrace.gz

@test "--metric sorts the states" {
    same "$(query '[.rows[].sleeping] | length > 2 and . == (sort | reverse)' --view states --metric sleeping "$MADE")" true
    same "$(query '.rows[0].tid' --view states --metric cpu "$MADE")" 4000
}

@test "a metric of scheduling that was not recorded is refused with the lines of the config" {
    build_app_trace app.pftrace "tasks(), kernel(launch(10, 100))"
    run -2 tracemill report app.pftrace --metric cpu
    contains "$output" 'ftrace_events: "sched/sched_switch"'
}

@test "a launch or frame that is not there does not blame the config" {
    for view in startups jank; do
        same "$(query '[.rows[], (.notes[].code | select(. == "pattern-matches-nothing"))] | join(" ")' \
            --view "$view" --startup 9 "$MADE")" pattern-matches-nothing
    done
}

@test "a view that lacks its events says that the trace is cut off" {
    gzip -dc "$MADE" | head -c 12000 >cut.pftrace
    run -2 tracemill report cut.pftrace --view states
    contains "$output" "no scheduling events before the place where it is cut off"
}

@test "a thread's waits for locks are added up over several inputs" {
    gzip -dc "$MADE" >again.pftrace
    same "$(query '.rows[] | .tid, .owner_tid, .calls, .total' --view locks "$MADE" again.pftrace)" \
        "$(query '.rows[] | .tid, .owner_tid, .calls * 2, .total * 2' --view locks "$MADE")"
}

@test "jank names the layer of a process that has no name" {
    build_app_trace bare.pftrace "timeline(1, 10, 26, 40, 64)"
    same "$(query '.rows[] | "\(.janky) \(.layer)"' --view jank bare.pftrace)" "1 layer"
    same "$(query '.rows[0].layer' --view jank "$MADE")" null
}

@test "the tables of jank fit in 80 columns, with the app's whole name" {
    need script
    script -qec "stty cols 80; tracemill report --view jank '$MADE' 2>/dev/null" /dev/null </dev/null | tr -d '\r' >screen
    grep -q '^4000 .* ms  org.example.shop$' screen
    same "$(grep '  ' screen | jq -Rn '[inputs | length] | max <= 80')" true
}

@test "the worst frames name a process by its layer too" {
    build_app_trace bare.pftrace "timeline(1, 10, 26, 40, 64)"
    same "$(query '.worst_frames[0].function' --view jank bare.pftrace)" "layer: App Deadline Missed"
}

@test "a launch's slices name the binder server and the lock's owner, as its waits do" {
    run -0 tracemill report --view waits --startup 1 "$MADE"
    contains "$output" "main slept for binder:1000_1 of system_server, in bindApplication > binder transaction"
    contains "$output" "main slept for RenderThread, in activityStart > lock wait"
    same "$(query '[.slices[] | select(.function | test("^(binder trans|Lock cont)")).woken_by] | join(" ")' \
        --view startups --startup 1 "$MADE")" "binder:1000_1 RenderThread"
}

@test "a span of time that is empty is noted" {
    local note='[.notes[] | select(.code == "pattern-matches-nothing").message] | join("")'
    contains "$(query "$note" --view states --since 100s "$MADE")" "leave no time: 1."
    contains "$(query "$note" --since 1s --until 1s "$MADE")" "leave no time: 1."
    same "$(query "$note | length" --since 1s --until 100s "$MADE")" 0
}

@test "no budget passes in a span of time that is empty" {
    for budget in '<budget function="^traversal$" max="100s" allow-missing="true"/>' '<quality max-loss="1%"/>' \
        '<budget measure="frame.janky" max="1000" allow-missing="true"/>'; do
        echo "<budgets>$budget</budgets>" >budgets.xml
        run -0 tracemill check --budgets budgets.xml --since 1s "$MADE"
        run -1 tracemill check --budgets budgets.xml --since 100s "$MADE"
        contains "$output" "leave no time"
    done
}
