#!/usr/bin/env bats
# shellcheck disable=SC2016 # the single quotes hold Perl
load common
load formats

# methods REPORT_ARGUMENT...: traceview's columns: method, calls, inclusive and exclusive us.
methods() {
    query '.rows[] | [(.function + " " + .signature | rtrimstr(" ")), .calls, .total / 1000, .self / 1000] | @tsv' "$@" |
        sort
}

# trace OPTIONS [THREAD WORD TIME]...: version 2, in which the ids 4, 8 and 12 are A.a, A.b and A.c.
trace() {
    printf '*version\n2\n%b\n*threads\n1\tmain\n65538\twide\n*methods\n' "$1"
    printf '0x%x\tA\t%s\t()V\tA.java\t1\n' 4 a 8 b 12 c
    printf '%b*end\n' "${MORE_METHODS:-}"
    build "pack 'a4vvx24(vVV)*', 'SLOW', 2, 32, qw(${*:2})"
}

streamed() {
    build 'sub method { pack "vCv/a", 0, 1, "$_[0]\tA\t$_[1]\t()V\tA.java\n" }
        pack("a4vvx24", "SLOW", 0xF2, 32), method("0", "a"), pack("vCvv/a", 0, 2, 1, "main"),
        pack("(vVV)*", 1, 0, 10, 1, 4, 11), method("0x4", "late"), pack("(vVV)*", 1, 5, 13, 1, 1, 17),
        pack "vCV/a", 0, 3, "*version\n2\nclock=thread-cpu\npid=42\n*threads\n*methods\n*end\n"'
}

# packets VERSION TICKS_PER_SECOND ENTRIES: four entries on thread 70000, for the ids 4 and 8.
packets() {
    build 'sub method { pack "CQ<v/a", 1, $_[0], "A\t$_[1]\t()V\tA.java\n" }
        pack("a4vx16Q<x2", "SLOW", '"$1, $2"'), pack("CVv/a", 0, 70000, "main"), method(4, "a"), method(8, "b"),
        pack("CVvxV/a", 2, 70000, 4, join "", '"$3"'), pack "Cv/a", 3, "*version\n4\nclock=wall\n*end\n"'
}

@test "every trace in the corpus gives traceview's totals" {
    need_corpus
    local answer trace metric
    for answer in "$CORPUS"/dmtrace/*.methods.tsv; do
        [[ $answer != *.studio.* ]] || continue
        trace=${answer%.methods.tsv} metric=()
        [[ $trace != *.wall ]] || metric=(--metric wall)
        same_as_answer "$(methods --raw --instrumented "${metric[@]}" "${trace%.wall}.trace")" \
            "$(perl -ne 's{^[^ \t]*}{$& =~ tr,/,.,r}e; print unless /^#/' "$answer" | sort)"
    done
    no_losses "$CORPUS"/dmtrace/pub-{burroak,firefox,studio-[ad],vroom-[aem]}*.trace
    same "$(loss_codes "$CORPUS/dmtrace/made-f3-no-summary.trace")" dmtrace-truncated
}

@test "Dalvik's trace has the calls that dmtracedump lists" {
    need dmtracedump
    same "$(query '[.rows[].calls] | add' "$DATA/dalvik/orders.trace")" \
        "$(dmtracedump -o "$DATA/dalvik/orders.trace" | grep -c '^ *[0-9]* ent ')"
}

@test "Dalvik's trace has dotted classes, a repair and the recorded overhead" {
    local file=$DATA/dalvik/orders.trace
    contains "$(methods "$file")" "org.example.orders.Orders.fib (I)I"
    same "$(note_count dmtrace-exit-without-entry "$file")" 1
    contains "$(query '.notes[] | select(.code == "dmtrace-instrumented") | .message' "$file")" "7309 ns"
    no_losses "$file"
    same "$(loss_codes "$DATA/dalvik/orders-overflow.trace")" dmtrace-overflow
}

@test "a sampled trace has no calls" {
    same "$(query '[.rows[].calls] | unique[]' --sampled "$DATA/dalvik/orders.trace")" null
    trace 'clock=wall\ntracemill-call-counts=not-real\ntracemill-unit=samples' 1 4 1 1 5 3 >in
    same "$(query '.rows[0].calls, .notes[].code' in)" "$(join_lines null dmtrace-time-not-real dmtrace-sampled)"
}

@test "random records give the same totals with and without a timeline" {
    local records
    records=$(perl -e 'srand 1; print join " ", map { 1 + int(rand 2), 4 * (1 + int rand 3) + (rand() < .5),
        ($time += int(rand 9) - 1) % 2**32 } ($time = 2**32 - 5000, 1 .. 3000)')
    trace clock=thread-cpu "$records" >in
    same "$(methods in)" "$(methods --since 0s in)"
}

@test "an exit below the top closes the frames above, and one with no entry is dropped" {
    trace clock=wall 1 4 0 1 8 1 1 13 2 1 12 3 1 12 4 1 9 7 1 9 8 1 8 9 1 5 15 >in
    same "$(methods in)" "$(printf '%s ()V\t%s\t%s\t%s\n' A.a 1 15 3 A.b 2 12 8 A.c 2 4 4)"
    same "$(note_count dmtrace-missing-exits in)" 3
    same "$(note_count dmtrace-exit-without-entry in)" 2
}

@test "stray exits on a deep stack take no long search" {
    { trace clock=wall && build 'pack("vVV", 1, 4, 1) x 300000, pack("vVV", 1, 9, 2) x 300000'; } >in
    same "$(note_count dmtrace-exit-without-entry in)" 300000
}

@test "time wraps, but never goes back" {
    trace clock=wall 1 4 4294967290 1 5 4 2 8 10 2 12 20 2 13 15 2 9 25 >in
    same "$(methods in)" "$(printf '%s ()V\t%s\t%s\t%s\n' A.a 1 10 10 A.b 1 15 15 A.c 1 0 0)"
    same "$(note_count dmtrace-time-goes-back in)" 1
    same "$(stacks --since 4294967306us in)" "A.b 15000"
    same "$(query '.rows[0] | "\(.tid) \(.thread)"' --view threads in)" "65538 wide"
}

@test "in a long recording, a thread may sleep across the wrap" {
    trace 'clock=wall\nelapsed-time-usec=8000000000' 1 4 3000000000 1 5 2000000000 >in
    same "$(query .total in)" $(((2 ** 32 - 1000000000) * 1000))
}

@test "namesakes stay apart, and unlisted methods go by their id" {
    MORE_METHODS='0x10\tA\ta\t()V\nnonsense\n' trace '' 1 4 0 1 16 1 1 20 3 1 23 4 1 5 7 >in
    same "$(methods in)" "$(printf '%s\t%s\t%s\t%s\n' '(0x14)' 1 4 4 'A.a ()V' 1 6 2 'A.a ()V' 1 7 1)"
    same "$(loss_codes in)" "dmtrace-bad-key-lines dmtrace-bad-records"
    same "$(query .metric.name in) $(note_count dmtrace-clock-assumed in)" "cpu 0"
}

@test "converted frames get their names back" {
    local methods='0x10\tlibc.so\tf\\xc3\\xa9\t()\t?\t0\n0x14\tswitch_to [kernel]\n0x18\ta.B\tc\t()\t?\t0\n'
    MORE_METHODS=$methods'0x1c\tslice\tdraw\t()\t?\t0\n' trace clock=wall 1 16 0 1 20 0 1 24 0 1 28 0 1 17 1 >in
    same "$(stacks in)" 'fé;switch_to;a.B.c;draw 1000'
    same "$(stacks --raw in)" 'libc.so.fé;switch_to [kernel];a.B.c;slice.draw 1000'
    same "$(query '[.rows[] | .module + .signature] | add' in)" libc.so
}

@test "a streamed trace may name a method late, and tells its clock last" {
    streamed >in
    same "$(stacks --metric cpu in)" "$(join_lines 'A.a 5000' 'A.a;A.late 2000')"
    same "$(query '.rows[0] | "\(.pid) \(.thread)"' --view threads in)" "42 main"
    same "$(query '[.notes[].code] | join(" ")' in)" dmtrace-instrumented
    streamed | head -c -60 >in
    same "$(loss_codes in)" dmtrace-truncated
}

@test "both encodings of packets are told apart" {
    local expected
    expected=$(join_lines 'A.a 5000' 'A.a;A.b 2000')
    packets 4 0 'map { sleb($$_[0]), uleb($$_[1]) } [4, 1000], [4, 1000], [1, 2000], [-4, 4000]' >in
    same "$(stacks in)" "$expected"
    packets 4 0 'map { sleb($_) } 4000, 4, 4000, 4, 8001, 16000' >in
    same "$(stacks in)" "$expected"
    packets 245 1000000 'map { sleb($_) } 4, 0, 4, 4, 10, 4, 9, 20, 16, 40' >in
    same "$(stacks --metric wall in)" "$expected"
    same "$(stacks in)" "$(join_lines 'A.a 50' 'A.a;A.b 20')"
    no_losses in
    head -c -5 in >short
    same "$(loss_codes short)" dmtrace-truncated
}

@test "a cut trace counts its missing records" {
    head -c -40 "$DATA/dalvik/orders.trace" >in
    same "$(note_count dmtrace-truncated in)" 5
    head -c 500 "$DATA/dalvik/orders.trace" >in
    run -3 tracemill report in
    contains "$output" "within its key"
}

@test "a converted trace shows a cut between two records" {
    trace clock=wall 1 4 0 1 5 10 1 8 20 1 12 22 1 13 24 1 9 30 >in
    tracemill convert in -o whole.trace
    tracemill convert in --max-depth 1 -o shallow.trace
    # This one has no count of records, like those of 1.0.0.
    tracemill convert in --min-duration 1us -o uncounted.trace
    for file in whole shallow uncounted; do
        no_losses $file.trace
    done
    head -c -40 whole.trace >short
    same "$(note_count dmtrace-truncated short)" 4
    head -c -20 shallow.trace >short
    same "$(note_count dmtrace-truncated short)" 2
    for bytes in 10 60; do
        head -c -$bytes uncounted.trace >short
        same "$(loss_codes short)" dmtrace-truncated
    done
}

@test "half of a pair says how to join it" {
    trace clock=wall 1 4 0 | tail -c 42 >in.data
    trace clock=wall 1 4 0 | head -c -42 >in.key
    for half in in.data in.key; do
        run -3 tracemill report "$half"
        contains "$output" "cat NAME.key NAME.data"
    done
}
