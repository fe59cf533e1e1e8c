#!/usr/bin/env bats
# shellcheck disable=SC2016 # the single quotes hold Perl
load common
load formats

# reports REPORT_ARGUMENT...
reports() {
    local view
    for view in flat edges threads tree classes; do
        tracemill report --format json --view "$view" "$@" 2>/dev/null || return
    done
}

# go_flat FILE [OPTION]...: each function's own weight and its total, by Go's pprof.
go_flat() {
    go tool pprof -top -nodefraction 0 -symbolize none "${@:2}" "$1" 2>/dev/null |
        perl -ne 'print "$3 $1 $2\n" if /^ *(\d+)\S* +\S+% +\S+% +(\d+)\S* +\S+% +(.*?)( \(inline\))?$/' | sort
}

our_flat() {
    query '.rows[] | "\(.function) \(.self) \(.total)"' "$@" | sort
}

# Location 1 is leaf inlined into main, and 2 has no name. The strings come last, as Go writes them.
foreign() {
    build 'sub sample { bytes(2, bytes(1, map { uleb $_ } @{+shift}), number(2, shift), number(2, shift), @_) }
        bytes(1, number(1, 1), number(2, 2)), bytes(1, number(1, 3), number(2, 4)),
        sample([1], 2, 20, bytes(3, number(1, 9), number(2, 10)), bytes(3, number(1, 11), number(3, 77))),
        sample([2, 1], 1, 10), '"${1:-}"'
        bytes(3, number(1, 5), number(2, 0x7000), number(3, 0x9000), number(4, 0x1000), number(5, 8)),
        bytes(4, number(1, 1), number(2, 5), number(3, 0x7100), bytes(4, number(1, 9), number(2, 12)),
              bytes(4, number(1, 3), number(2, 30))),
        bytes(4, number(1, 2), number(2, 5), number(3, 0x7a2c)),
        bytes(5, number(1, 9), number(2, 5), number(4, 7)), bytes(5, number(1, 3), number(2, 6), number(4, 7)),
        map { bytes(6, $_) } "", qw(samples count cpu microseconds leaf main a.c /lib/libfoo.so thread ui tid)'
}

# gperftools WORD_FORMAT
gperftools() {
    build 'pack("('"$1"')*", 0, 3, 0, 10000, 0, 5, 2, 0x7010, 0x7021, 2, 1, 0x7020, 0, 1, 0),
        "00007000-00008000 r-xp 00001000 08:01 12    /lib/my lib.so\n"'
}

@test "a stored profile gives the reports of its source" {
    for source in "$DATA"/dalvik/{orders-overflow.trace,orders-crashed.hprof.txt} "$DATA/hprof/gallery-binary.hprof"; do
        tracemill convert "$source" -o stored.pprof 2>/dev/null
        same "$(reports stored.pprof)" "$(reports "$source")"
        same "$(tracemill info stored.pprof 2>&1)" "$(tracemill info "$source" 2>&1)"
    done
    same "$(query .rows --view lines stored.pprof)" "$(query .rows --view lines "$source")"
}

@test "so does one with unnamed frames, and it is stored again unchanged" {
    echo 'main;libfoo.so+0x1a2c 3' >in
    tracemill convert in -o one.pprof 2>/dev/null
    tracemill convert one.pprof -o two.pprof 2>/dev/null
    same "$(reports two.pprof)" "$(reports in)"
    cmp one.pprof two.pprof
}

@test "merging partial merges equals merging everything, also once threads are pooled" {
    local few=("$DATA"/dalvik/*.hprof.txt "$DATA/hprof/gallery-binary.hprof") part
    for copies in 1 4; do
        part=()
        for ((i = 0; i < copies; i++)); do
            mkdir -p "$i" && cp "${few[@]}" "$i" && part+=("$i"/*)
        done
        tracemill convert "${part[@]}" -o first.pprof 2>/dev/null
        mkdir -p more && cp -r [0-9] more
        tracemill convert "${part[@]/#/more/}" -o second.pprof 2>/dev/null
        same "$(reports first.pprof second.pprof)" "$(reports "${part[@]}" "${part[@]/#/more/}")"
    done
}

@test "a baseline in format version 1 opens whole" {
    local stored=$DATA/baselines/v1.pprof
    local sources=("$DATA"/dalvik/orders{,-overflow}.trace)
    for view in flat edges threads; do
        same "$(query .rows --view "$view" "$stored")" "$(query .rows --view "$view" "${sources[@]}")"
    done
    same "$(query '[.notes[].code]' "$stored")" "$(query '[.notes[].code]' "${sources[@]}")"
    same "$(query '.rows[] | select(.function | endswith("Orders.fib")) | .signature' "$stored")" "(I)I"
}

@test "a later format version is refused, and unknown keys and entries are passed over" {
    gzip -dc "$DATA/baselines/v1.pprof" >plain
    sed 's/#tracemill version=1/#tracemill version=2/' plain >later
    run -3 tracemill report later
    contains "$output" "format version 2"
    sed 's/#fact /#news /g; s/ unix-ns=/ novelty=/g' plain >wider
    same "$(reports wider)" "$(reports plain)"
}

@test "a cut baseline is a loss, or is refused" {
    gzip -dc "$DATA/baselines/v1.pprof" | head -c -200 >in
    contains "$(loss_codes in)" pprof-truncated
    head -c 2000 in >short
    run -3 tracemill report short
    contains "$output" "cut off"
}

@test "Go's pprof finds the same totals" {
    need go
    tracemill convert "$DATA/hprof/gallery-text.hprof.txt" -o out.pprof 2>/dev/null
    same "$(go_flat out.pprof)" "$(our_flat "$DATA/hprof/gallery-text.hprof.txt")"
    tracemill convert "$DATA/dalvik/orders-overflow.trace" -o out.pprof 2>/dev/null
    run -0 go tool pprof -top -unit ns out.pprof
    contains "$output" "of $(query .total out.pprof)ns total"
    contains "$output" "Loss: The buffer filled up"
    [[ $output != *"#"* ]]
}

@test "a qtrace with inlined code keeps its flat report and its lines, in Go's pprof too" {
    need_corpus
    need go
    local source=$CORPUS/qtrace/calls
    tracemill convert "$source" -o out.pprof 2>/dev/null
    same "$(reports out.pprof)" "$(reports "$source")"
    same "$(query .rows --view lines out.pprof)" "$(query .rows --view lines "$source")"
    same "$(go_flat out.pprof | grep '^ld_')" "$(our_flat "$source" | grep '^ld_')"
}

@test "a file that Go's pprof has rewritten keeps its stacks and threads" {
    need go
    local source=$DATA/dalvik/orders.hprof.txt
    tracemill convert "$source" -o out.pprof 2>/dev/null
    go tool pprof -proto -output rewritten out.pprof 2>/dev/null
    same "$(stacks --by-thread rewritten)" "$(stacks --by-thread "$source")"
    same "$(note_count pprof-rewritten rewritten)" 0
}

@test "a profile from Go's runtime has the totals that Go's pprof finds" {
    need go
    join_lines 'package main' 'import ("os"; "runtime/pprof")' \
        'func main() { pprof.Lookup("goroutine").WriteTo(os.Stdout, 0) }' >main.go
    GOCACHE=$BATS_FILE_TMPDIR/go go run main.go >in
    contains "$(our_flat in)" "main.main 0 1"
    same "$(our_flat --raw in)" "$(go_flat in)"
}

@test "another producer's types, inlining, addresses and labels are read" {
    foreign >in
    same "$(stacks in)" "$(join_lines 'main;leaf 20000' 'main;leaf;libfoo.so+0x1a2c 10000')"
    same "$(query .total --metric samples in)" 3
    same "$(query '.rows[0] | "\(.tid) \(.thread)"' --view threads in)" "77 ui"
    same "$(query '.rows[0] | "\(.file):\(.line)"' --view lines in)" a.c:12
    no_losses in
}

@test "its unusable samples are counted, and without its strings it is refused" {
    foreign 'sample([1], 1, ~0), sample([8], 1, 1), sample([], 1, 1),' >in
    same "$(loss_codes in)" "pprof-bad-samples pprof-empty-stacks pprof-negative-samples"
    same "$(query .total in)" 30000
    foreign | head -c -40 >in
    run -3 tracemill report in
    contains "$output" "cut off"
}

@test "a cut between two of its fields is noticed" {
    foreign | head -c 6 >in
    run -3 tracemill report in
    contains "$output" "pprof file"
    foreign | head -c -5 >in
    same "$(loss_codes in)" pprof-truncated
}

@test "gperftools' profiles are read in both word sizes" {
    for word in V 'Q<'; do
        gperftools "$word" >in
        same "$(stacks in)" "$(join_lines 'my lib.so+0x1020 2' 'my lib.so+0x1020;my lib.so+0x1010 5')"
        same "$(query .total --metric cpu in) $(loss_codes in)" "70000000 "
    done
    head -c 90 in >short
    same "$(query .total short) $(loss_codes short)" "5 pprof-truncated"
    build 'pack("(Q<)*", 0, 3, 0, 2**31, 0, 1, 1, 16, 2**31, 1, 16, 0, 1, 0), "\n"' >huge
    same "$(query .total huge) $(loss_codes huge)" "1 pprof-truncated"
}
