#!/usr/bin/env bats
# Writing dmtrace. The reader that checks the files is dmtracedump.

load common
load qtrace

# agrees UNITS_PER_MICROSECOND METRIC INPUT...: every function's own time, as dmtracedump reads it.
agrees() {
    tracemill convert "${@:3}" --clock "${CLOCK:-both}" -o out.trace 2>/dev/null
    tracemill report "${@:3}" --metric "$2" --idle keep --format json 2>/dev/null >report.json
    prints_nothing python3 "$BATS_TEST_DIRNAME/dmtracedump.py" out.trace "$1" <report.json || {
        echo "in $3" >&2
        return 1
    }
}

# The time metric that dmtracedump shows for an input, or its default one, and that one's divisor.
agrees_on_any() {
    local metric total name
    for metric in cpu cycles wall ""; do
        tracemill report "$1" ${metric:+--metric "$metric"} --idle keep --limit 1 --format json \
            2>/dev/null >report.json && break
    done
    read -r total name <<<"$(jq -r '"\(.total) \(.metric.name)"' report.json)"
    [[ $total =~ ^[0-9]+$ ]] || fail "$1 cannot be read"
    ((total == 0)) || agrees "$([[ $metric == @(cpu|wall) ]] && echo 1000 || echo 1)" "$name" "$1"
}

option() {
    sed -n "s/^$1=//p; /^\*threads/q" "$2"
}

entries() {
    dmtracedump -o "$2" | grep -c " ent .*[. ]$1 "
}

@test "two clocks make version 3, and one makes version 2" {
    tracemill convert "$BARE" -o both.trace
    tracemill convert "$BARE" --clock wall -o wall.trace
    same "$(sed -n 2p both.trace) $(option clock both.trace)" "3 dual"
    same "$(sed -n 2p wall.trace) $(option clock wall.trace)" "2 wall"
    same "$(option elapsed-time-usec wall.trace)" 92457
}

@test "dmtracedump reads the example's times and calls" {
    need dmtracedump
    agrees 1 cycles "$BARE"
    contains "$(dmtracedump out.trace)" "Total cycles: 92456"
    same "$(entries fib out.trace)" $((3176 + 14))
    CLOCK=wall agrees 1 elapsed "$BARE"
}

@test "filters and time windows reach the file" {
    need dmtracedump
    agrees 1 cycles "$BARE" --focus compute_remotely --hide '^swi'
    same "$(entries receive out.trace)" 14
    agrees 1 cycles "$BARE" --since 1000cycles --until 30000cycles
    cp -r "$BARE" again
    agrees 1 cycles "$BARE" again --during '^compute_locally$'
}

@test "samples and tables keep their totals, and say that their calls are not real" {
    need dmtracedump
    agrees 1000 cpu "$DATA/perfetto/darkroom.pftrace"
    same "$(option tracemill-call-counts out.trace)" not-real
    agrees 1 samples "$DATA/hprof/gallery-binary.hprof"
    agrees 1000 wall "$DATA/hprof/gallery-binary.hprof" --interval 2ms
    agrees 1000 cpu "$DATA/dalvik/orders.trace"
    run -0 tracemill convert "$DATA/hprof/gallery-binary.hprof" -o out.trace
    contains "$output" "[calls-not-real]"
}

@test "times that do not fit are scaled by a power of ten" {
    need dmtracedump
    printf 'main;slow 50000000000\nmain 700\n' >long.folded
    run -0 tracemill convert long.folded -o out.trace
    contains "$output" "one microsecond stands for 100 samples"
    contains "$(dmtracedump out.trace)" "Total cycles: 500000007"
}

@test "--max-depth and --min-duration fold calls into their callers, and keep the total" {
    need dmtracedump
    run -0 tracemill convert "$BARE" --max-depth 3 -o out.trace
    contains "$output" "[stacks-cut]"
    same "$(entries compute_locally out.trace) $(entries add out.trace || true)" "14 0"
    contains "$(dmtracedump out.trace)" "Total cycles: 92456"
    # checksum is the one call of 10,002 cycles.
    tracemill convert "$BARE" --clock cpu --min-duration 10002cycles -o out.trace
    same "$(entries checksum out.trace) $(entries add out.trace || true)" "1 0"
    contains "$(dmtracedump out.trace)" "Total cycles: 92456"
    tracemill convert "$BARE" --clock cpu --min-duration 10003cycles -o out.trace
    same "$(entries checksum out.trace || true)" 0
    run -2 tracemill convert "$BARE" --min-duration 1ms -o out.trace
}

@test "the key is printable ASCII in six fields, whatever the names" {
    printf '"a\\b";<script>;tab\there;\033[2J;caf\303\251;\377;.dot;%s 5\n' "$(printf 'x%.0s' {1..5000})" >odd.folded
    tracemill convert odd.folded -o out.trace
    sed -n '/^\*methods/,/^\*end/p' out.trace | sed '1d;$d' >methods
    same "$(awk -F'\t' 'NF == 6 && length < 2000' methods | wc -l)" 8
    run -1 grep $'[^\t -~]\\|"' methods
}

@test "corpus: dmtracedump agrees on every qtrace" {
    need_corpus
    need dmtracedump
    for name in calls ipc methods vmstart armv7 nopaths windows killed killed-early; do
        corpus_trace "$name"
        agrees 1 cycles "${TRACE[@]}"
    done
    corpus_trace deep
    agrees 1 cycles "${TRACE[@]}" --hide '^\(data abort' --ignore '^descend$'
    tracemill convert "${TRACE[@]}" -o out.trace
    contains "$(dmtracedump out.trace)" "Total cycles: $(query .total "${TRACE[@]}")"
}

@test "corpus: boot is large, and the advice shrinks it" {
    need_corpus
    need dmtracedump
    need_plain_build
    corpus_trace boot
    run -0 tracemill convert "${TRACE[@]}" -o out.trace
    contains "$(dmtracedump out.trace | head)" "Total cycles: 287101289"
    eval "$(sed -n 's/.*into their callers: //p' <<<"$output")"
    [ "$(wc -c <out.trace)" -lt 14000000 ]
    contains "$(dmtracedump out.trace | head)" "Total cycles: 287101289"
}

@test "corpus: dmtracedump agrees on every other recording that has stacks" {
    need_corpus
    need dmtracedump
    need_plain_build
    for file in "$CORPUS"/perfetto/{,*/}*.pftrace "$CORPUS"/hprof/*.hprof{,.txt} "$CORPUS"/dmtrace/*.trace \
        "$CORPUS"/simpleperf/*.{simpleperf,data}; do
        [[ $file == *jdk8-@(old|sites-only|killed-early)* ]] || agrees_on_any "$file"
    done
}
