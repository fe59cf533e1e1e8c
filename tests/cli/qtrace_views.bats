#!/usr/bin/env bats
# The views that an instruction trace answers best, against the true counts and the old tools.

load common

BARE=$DATA/qtrace-bare

@test "latency counts the calls that the source makes, and only the outermost" {
    same "$(query '.rows[] | "\(.function) \(.calls)"' "$BARE" --view latency --function '^(compute_.*|fib)$' --sort function)" \
        $'compute_locally 14\ncompute_remotely 14\nfib 14'
}

@test "a call's own cycles are those of the flat view, and a local call waits for no one" {
    local choice=(--function '^compute_' --sort function)
    same "$(query '.rows[] | .user + .kernel' "$BARE" --view latency "${choice[@]}")" "$(query '.rows[].total' "$BARE" "${choice[@]}")"
    same "$(query '.rows[].kernel' "$BARE" --view latency "${choice[@]}")" "$(query '.rows[].total' "$BARE" --metric kernel "${choice[@]}")"
    same "$(query '[.rows[].others > 0] | tojson' "$BARE" --view latency "${choice[@]}")" '[false,true]'
}

@test "choosing rows never removes the time of other tasks" {
    local pick='.rows[] | select(.function == "compute_remotely") | [.calls, .user, .kernel, .others] | tojson' expected option
    expected=$(query "$pick" "$BARE" --view latency)
    for option in --focus=^compute_ --show=remotely --ignore=^receive$ --hide=^sys_ --process=client --thread=1; do
        same "$(query "$pick" "$BARE" --view latency "$option")" "$expected"
    done
    prints_nothing query "$pick" "$BARE" --view latency --process server
    same "$(query '.rows | length' "$BARE" --view latency --focus ^compute_)" 2
}

@test "all of a remote call's other time went to the server" {
    same "$(query '.rows[] | "\(.process) \(.others)"' "$BARE" --view latency --function '^compute_' --by-task)" \
        "server $(query '.rows[0].others' "$BARE" --view latency --function '^compute_remotely$')"
}

@test "latency gives the true cost of each kind of IPC" {
    need_corpus
    local trace=("$CORPUS/qtrace/ipc" --kernel "$CORPUS/qtrace/kernel/vmlinux-qemu" --view latency --focus '^via_') frames
    for frames in mixed native; do
        same "$(query '.rows[] | [.function, .user, .kernel, .others] | @tsv' "${trace[@]}" --frames "$frames" | sort)" \
            "$(grep '^via_' "$CORPUS/qtrace/ipc/expected/ipc-cost.tsv" | sort)"
    done
    same "$(query '.rows[0] | "\(.function) \(.calls) \(.ratio | round)"' "${trace[@]}")" 'via_binder 1 126'
    same "$(query '.rows | group_by(.function)[] | [.[0].function, (map(.others) | add)] | @tsv' "${trace[@]}" --by-task)" \
        "$(awk -v OFS='\t' '/^via_/ && $4 > 0 { print $1, $4 }' "$CORPUS/qtrace/ipc/expected/ipc-cost.tsv" | sort)"
}

@test "the sequence of calls has each call of the source" {
    same "$(query '[.rows[] | select(.module == "/bin/client" and .function != "_start")] | group_by(.function)[] | "\(.[0].function) \(length)"' "$BARE" --view calls)" \
        "$(awk '$1 == "function" && $3 == "/bin/client" { print $4, $8 }' "$BARE/truth.tsv" | sort)"
}

@test "blocks add up to the trace, and the loop of checksum runs 1,999 times more" {
    local metric
    for metric in cycles instructions; do
        same "$(query '[.rows[].self] | add' "$BARE" --view blocks --metric "$metric")" "$(query .total "$BARE" --metric "$metric")"
    done
    same "$(query '.rows[0].runs' "$BARE" --view blocks --focus '^checksum$')" 1999
    same "$(query '[.rows[].function] | index("checksum")' "$BARE" --view blocks --process server)" null
}

@test "blocks refuse what they cannot count" {
    run -2 tracemill report "$BARE" --view blocks --since 100cycles
    contains "$output" 'whole trace'
    run -2 tracemill report "$BARE" --view blocks --metric elapsed
    run -2 tracemill report "$BARE" --view latency --metric instructions
}

@test "coverage finds the two kernel functions that ran only before tracing began" {
    same "$(query '[.rows[] | select(.ran | not) | .function] | join(" ")' "$BARE" --view coverage)" 'boot find_trace_device'
    same "$(query '[.rows[] | select(.ran | not) | .function] | join(" ")' "$BARE" --view coverage --ignore '^main$')" 'boot find_trace_device'
    contains "$(tracemill report "$BARE" --view coverage)" 'client: 10 of 10 functions ran'
}

@test "coverage follows a time window, and a choice of process" {
    local pick='.rows[] | select(.function == "checksum") | .ran'
    same "$(query "$pick" "$BARE" --view coverage)" true
    same "$(query "$pick" "$BARE" --view coverage --until 5000cycles)" false
    same "$(query "$pick" "$BARE" --view coverage --process server)" false
}

@test "modules are the programs, the kernel and the Java code" {
    same "$(query '[.rows[].module | select(. != "") | sub(".*/"; "")] | sort | join(" ")' "$BARE" --view modules)" 'client kernel server server.jar'
}
