#!/usr/bin/env bats
# Perfetto traces against the answers of trace_processor.

load common

# Calls a function with each trace that has the given kind of answer, and with that answer.
for_each_answer() {
    local answer trace count=0
    for answer in "$DATA"/perfetto/*."$1" "${CORPUS:-.}"/perfetto/{,*/}*."$1"; do
        [ -f "$answer" ] || continue
        trace=$(echo "${answer%."$1"}".pftrace*)
        echo "$trace"
        "$2" "$trace" "$answer"
        count=$((count + 1))
    done
    [ "$count" -gt 0 ]
}

stacks_match() {
    same_as_answer "$(tracemill convert --raw --source samples --to folded -o - "$1" 2>/dev/null | sort)" \
        "$(sort "$2")"
}

threads_match() {
    # trace_processor takes the threads of two sessions for the same.
    [[ $1 != *joined* ]] || return 0
    same_as_answer "$(query '.rows[] | select(.self > 0) | [.pid, .tid, .process, .thread, .self] | @tsv' \
        --raw --source samples --view threads "$1" | sort)" "$(tail -n +2 "$2" | sort)"
}

slices_match() {
    same_as_answer "$(query '.rows[] | select(.function | endswith(" (unfinished)") | not) |
        "\(.function | gsub("[\t\n]"; " "))\t\(.calls)\t\(.self)"' --raw --source slices "$1" | sort)" \
        "$(tail -n +2 "$2" | cut -f 1,2,4 | sort)"
}

@test "stacks are those of trace_processor" {
    for_each_answer folded stacks_match
}

@test "threads are those of trace_processor" {
    for_each_answer threads.tsv threads_match
}

@test "slices are those of trace_processor" {
    need_corpus
    for_each_answer slices.tsv slices_match
}
