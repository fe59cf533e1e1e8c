#!/usr/bin/env bats
# Filters against those of Go's pprof, and in every output.

load common

GALLERY=$DATA/hprof/gallery-text.hprof.txt

# Lines of "function self total".
ours() {
    query '.rows[] | "\(.function) \(.self) \(.total)"' "$@" | sort
}

# Go's pprof shortens names unless it is told not to look for symbols.
theirs() {
    go tool pprof -top -symbolize=none -nodefraction=0 -nodecount=0 -sample_index=samples "$@" 2>/dev/null |
        awk '$2 ~ /%$/ && $1 != "flat" && $4 > 0 { print $6, $1, $4 }' | sort
}

@test "each filter, and each mix of them, gives what pprof gives" {
    need go
    tracemill convert "$GALLERY" -o gallery.pb.gz --to pprof 2>/dev/null
    local filters=('--focus=\.(measure|decode)$' '--ignore=\.charAt$' '--hide=\.(measure|length)$' '--show=^java\.lang\.|\.measure')
    local mix bit chosen
    for mix in 1 2 4 8 3 5 6 9 12 15; do
        chosen=()
        for bit in 0 1 2 3; do
            ((mix >> bit & 1)) && chosen+=("${filters[bit]}")
        done
        [ -n "$(ours "$GALLERY" "${chosen[@]}")" ]
        same "$(ours "$GALLERY" "${chosen[@]}")" "$(theirs "${chosen[@]}" gallery.pb.gz)"
    done
}

# Overloads are summed, since folded stacks have no signatures.
self_by_name() {
    query '[.rows[] | select(.total > 0)] | group_by(.function)[] | "\(.[0].function) \(map(.self) | add)"' "$@"
}

@test "a filtered export holds what the filtered report shows" {
    local filters=(--focus '\.work$' --ignore '\.fib$' --hide '^java\.') format expected
    expected=$(self_by_name "$DATA/dalvik/orders.trace" "${filters[@]}")
    contains "$expected" org.example.orders.Orders.work
    for format in dmtrace folded pprof; do
        tracemill convert "$DATA/dalvik/orders.trace" "${filters[@]}" --to "$format" -o filtered 2>/dev/null
        same "$(self_by_name filtered)" "$expected"
    done
}

@test "pictures, pages and the other exports lose what is hidden" {
    local command
    for command in 'graph -o out.dot' 'flame -o out.svg' 'report -o out.html' 'convert --to speedscope -o out.json' 'convert --to perfetto -o out.pftrace'; do
        # shellcheck disable=SC2086 # the command is several words
        tracemill $command "$GALLERY" --hide '\.average$' 2>/dev/null
        grep -qa 'blur' "${command##* }"
        run -1 grep -qa 'Filters.average' "${command##* }"
    done
}

@test "stacks with no frame left are counted in a note" {
    printf '%s\n' 'main;draw 3' 'worker;read 4' >stacks.folded
    same "$(query '[.total, (.notes[] | select(.code == "no-frame-left") | .count)] | tojson' stacks.folded --show draw)" '[3,4]'
}
