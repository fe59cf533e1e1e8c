#!/usr/bin/env bats
# What all commands share: options, inputs, merging, narrowing and exit statuses.

load common
load qtrace

@test "wrong usage gives status 2 and says what is wrong" {
    run -2 tracemill
    run -2 tracemill frobnicate
    run -2 tracemill report
    contains "$output" "no input was given"
    run -2 tracemill report "$BARE" --form json
    contains "$output" "there is no option --form"
    run -2 tracemill report "$BARE" --format yaml
    contains "$output" "--format: 'yaml' is not one of"
    run -2 tracemill report "$BARE" --metric watts
    contains "$output" "it has cycles, instructions, kernel, elapsed, calls"
    run -2 tracemill report "$BARE" --focus '('
    run -2 tracemill report "$BARE" --view
    run -2 tracemill convert "$BARE"
    run -2 tracemill convert "$BARE" -o out --to svg
    [ ! -e out ]
}

@test "a value or an option that does not fit is refused by name" {
    while IFS='|' read -r message arguments; do
        # shellcheck disable=SC2086 # one word for each argument
        run -2 tracemill $arguments "$BARE"
        contains "$output" "$message"
    done <<'END'
-n: '-1' is not a whole number|report -n-1
--min-node: '101' is not a percentage|graph -o - --min-node=101
--bucket is for --view timeline|report --bucket 5cycles
--function does not choose|report --view threads --function fib
views of its own|report --view edges --format html
has no --format but text|info --suggest-config --format json
END
}

@test "a binary format is not written to a terminal" {
    need script
    for arguments in 'convert --to pprof' 'flame --format png'; do
        run -2 script -qec "tracemill $arguments ${BARE@Q} -o -" /dev/null </dev/null
        contains "$output" "is binary, and standard output is a terminal"
    done
}

@test "a picture's title names the input and the filters, and a repeated pattern matches either" {
    contains "$(tracemill graph "$BARE/" --process client --thread 3 --focus fib --focus add -o - 2>/dev/null)" \
        "qtrace-bare --process client --thread 3 --focus fib|add"
    same "$(query '[.rows[].function] | sort | join(" ")' "$BARE" --function '^add$' --function '^fib$')" "add fib"
}

@test "every program has --help and --version" {
    for command in info convert report graph flame diff check; do
        contains "$(tracemill "$command" --help)" "Usage: tracemill $command"
    done
    for program in tracemill tracedmdump q2dm; do
        contains "$("$program" --help)" "Usage: $program"
        [[ $("$program" --version) =~ ^tracemill\ [0-9.]+$ ]]
    done
}

@test "an input is known by its content, from a pipe and gzipped too" {
    gzip -c "$DATA/perfetto/darkroom.pftrace" >samples.txt
    same "$(query .total samples.txt)" 1906
    same "$(query .total - <samples.txt)" 1906
    same "$(gzip -c "$DATA/hprof/gallery-binary.hprof" | query .total -)" 306
}

@test "what cannot be read gives status 3, and is named if it is known" {
    run -3 tracemill report nothing
    contains "$output" "nothing: No such file"
    : >empty
    run -3 tracemill report empty
    contains "$output" "empty: the file is empty"
    echo '{"traceEvents": [{"ph": "B"}]}' >chrome
    run -3 tracemill report chrome
    contains "$output" "Chrome JSON"
}

@test "a directory stands for its recordings, and other files are mentioned" {
    mkdir -p runs/more
    cp "$DATA/perfetto/darkroom.pftrace" runs
    cp "$DATA/hprof/gallery-binary.hprof" runs/more
    echo "Notes on these runs." >runs/README
    same "$(query .total runs)" $((1906 + 306))
    contains "$(query '.notes[].message' runs)" runs/README
    printf '\377\0not a trace' >runs/broken.pftrace
    run -3 tracemill report runs
    contains "$output" runs/broken.pftrace
    same "$(query .total runs --keep-going) $(loss_codes runs --keep-going)" "2212 unreadable-input"
    run -1 tracemill report runs --keep-going --strict
    run -3 tracemill report runs/broken.pftrace --keep-going
}

@test "merging adds functions up, keeps threads apart, and needs a common metric" {
    cp -r "$BARE" again
    same "$(query '.rows[] | select(.function == "fib") | "\(.calls) \(.self)"' "$BARE" again)" "6352 133252"
    same "$(query '.rows | length' "$BARE" again --view threads)" 6
    same "$(query .metric.name "$BARE" "$DATA/dalvik/orders.trace")" calls
    run -2 tracemill report "$BARE" "$DATA/hprof/gallery-binary.hprof"
    contains "$output" "no metric in common"
}

@test "--process and --thread take names and numbers" {
    same "$(query .total "$BARE" --process client) $(query .total "$BARE" --thread 1 --thread boot)" "84502 84645"
    contains "$(query '.notes[].message' "$BARE" --process nobody)" "matches no thread"
}

@test "time windows are half-open, and count from each recording's start" {
    cp -r "$BARE" again
    same "$(query .total "$BARE" --since 100cycles --until 1100cycles)" 1000
    same "$(query .total "$BARE" again --since 92000cycles)" $((2 * 456))
    local samples=$DATA/perfetto/darkroom.pftrace
    same $(($(query .total "$samples" --until 0.5s) + $(query .total "$samples" --since 500ms))) 1906
    same "$(query .total "$BARE" --during '^checksum$')" \
        "$(query '.rows[] | select(.function == "checksum") | .total' "$BARE" --metric elapsed)"
    run -2 tracemill report "$BARE" --since 1s
    run -2 tracemill report "$samples" --since 5
    run -2 tracemill report "$DATA/hprof/gallery-binary.hprof" --since 1s
    contains "$output" "has no timeline"
}

@test "results go to standard output and notes to standard error" {
    run -0 --separate-stderr tracemill report "$DATA/perfetto/darkroom-lost.pftrace" --format tsv
    # shellcheck disable=SC2154 # run sets it
    contains "$stderr" "loss ["
    [[ $output != *"loss ["* ]]
}

@test "a failed run keeps the file that was there, and an input is never replaced" {
    echo old >out.trace
    run -3 tracemill convert nothing -o out.trace
    run -1 tracemill convert "$DATA/perfetto/darkroom-lost.pftrace" --strict -o out.trace
    same "$(cat out.trace) $(ls -A)" "old out.trace"
    copy_bare
    run -2 tracemill convert trace -o trace/qtrace.bb
    cmp trace/qtrace.bb "$BARE/qtrace.bb"
    mkdir runs
    cp "$DATA/perfetto/darkroom.pftrace" runs
    run -2 tracemill convert runs -o runs/darkroom.pftrace
    run -2 tracemill flame "$BARE" --base runs -o runs/darkroom.pftrace --format svg
    cmp {runs,"$DATA/perfetto"}/darkroom.pftrace
    for _ in 1 2; do tracemill report runs -o runs/report.txt; done
}

@test "an output keeps its permissions, and a link to it stays a link" {
    echo old >real.folded
    chmod 600 real.folded
    ln -s real.folded link.folded
    tracemill convert "$BARE" -o link.folded
    [ -L link.folded ]
    same "$(stat -c %a real.folded) $(head -c 6 real.folded)" "600 _start"
}

@test "a long run shows progress on a terminal, and only there" {
    need script
    copy_bare
    # A program that does not open the mapping would leave its writer waiting for ever.
    same "$(query .metric.name trace)" cycles
    # The mapping is read first, and arrives half a second after it is opened.
    mkfifo slow
    (sleep 0.5 && echo 'a.B -> c:') >slow 3>&- &
    contains "$(script -qec 'tracemill report trace --mapping slow' /dev/null </dev/null)" "Reading trace: "
    (sleep 0.5 && echo 'a.B -> c:') >slow 3>&- &
    [[ $(tracemill report trace --mapping slow 2>&1) != *Reading* ]]
}

@test "completion offers commands, options, views and choices" {
    # shellcheck source=completion/tracemill
    source "$ROOT/completion/tracemill"
    offers() {
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _tracemill "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[*]}"
    }
    same "$(offers tracemill c)" "convert check"
    same "$(offers tracemill help fl)" flame
    same "$(offers tracemill report --fo)" "--format --focus"
    same "$(offers tracemill report --view la)" latency
    same "$(offers tracemill convert --to p)" "pprof perfetto"
    same "$(offers tracedmdump --frames m)" mixed
    same "$(offers q2dm --m)" "--min-duration --max-depth"
}
