#!/usr/bin/env bats
# Zeroed bytes and flipped bits in binary recordings must neither inflate a total nor go unnoticed.
# shellcheck disable=SC2016 # the single quotes hold Perl
load common
load formats

# change FILE PERL: prints the file after the code has changed $_. $data is where dmtrace records start.
change() {
    perl -0777 -pe 'my $data = index($_, "SLOW") + 32;' -e "$2" "$1"
}

# A report of 100 samples, a millisecond apart. Each takes 23 bytes.
report() {
    build 'sub record { pack "V/a", bytes(@_) }
        "SIMPLEPERF\1\0",
        map({ record(1, number(1, 2**40 + $_ * 1000000), number(2, 11), bytes(3, number(1, 8), number(3, 0), number(4, 0))) } 1 .. 100),
        record(2, number(1, 100)), record(3, number(1, 0), bytes(2, "a.so"), bytes(3, "f")),
        record(4, number(1, 11), number(2, 11), bytes(3, "main")), pack "V", 0'
}

@test "a flipped bit in a record's time is a loss, and stays out of the totals" {
    local file=$DATA/dalvik/orders.trace total
    total=$(query .total "$file")
    for record in 0 1500 3124; do
        for bit in 17 29 31; do
            change "$file" "vec(\$_, (\$data + $record * 9 + 5) * 8 + $bit, 1) ^= 1" >in
            same "$record $bit $(loss_codes in)" "$record $bit dmtrace-impossible-times"
            same "$(query ".total - $total | fabs < $total / 50" in)" true
            same "$(query .total --since 0s in)" "$(query .total in)"
        done
    done
}

@test "a damaged difference in a packet is bounded by the summary" {
    change "$DATA/recorders/art-v5-dual.trace" 's/\xc0\x01\xc4\x13\x20\x81\x03/\xc0\x81\x80\x80\x08\x01\x20/' >in
    contains "$(loss_codes in)" dmtrace-impossible-times
    [ "$(query .total --metric wall in)" -le 2000000 ]
}

@test "records that agree with each other outweigh a stated length that is too short" {
    change "$DATA/dalvik/orders.trace" 's/clock=thread-cpu/clock=wall/; s/usec=\d+/usec=20000/' >in
    same "$(query .total in) $(loss_codes in)" "$(query .total "$DATA/dalvik/orders.trace") "
}

@test "zeroed records of a method trace are counted" {
    change "$DATA/dalvik/orders.trace" 'substr($_, $data + 9000, 450) = "\0" x 450' >in
    same "$(note_count dmtrace-bad-records in)" 50
}

@test "a cut method trace tells which time is missing" {
    change "$DATA/dalvik/orders.trace" 's/clock=thread-cpu/clock=wall/; substr($_, -18000) = ""' >in
    same "$(note_count dmtrace-truncated in)" 2000
    contains "$(tracemill report in 2>&1 | grep -A1 dmtrace-truncated)" "58.9 ms"
}

@test "a simpleperf report is read on after zeros, and counts what they took" {
    report >whole
    change whole 'substr($_, 12 + 10 * 23, 20 * 23) = "\0" x (20 * 23)' >in
    same "$(stacks in) $(note_count simpleperf-damaged in)" "f 80 20"
    change whole 'substr($_, 12 + 10 * 23) =~ tr/\0/\0/c' >in
    same "$(query .total in) $(loss_codes in)" "10 simpleperf-truncated"
    { cat whole && head -c 512 /dev/zero; } >in
    same "$(stacks in) $(loss_codes in)" "f 100 "
}

@test "a sample with an impossible time is left out" {
    report >whole
    change whole 'vec($_, 12 + 10 * 23 + 12, 8) ^= 64' >in
    same "$(stacks in) $(loss_codes in)" "f 99 simpleperf-bad-records"
}

@test "random damage is noted where it changes a total by much" {
    local file total
    for file in "$DATA"/{dalvik/orders.trace,recorders/art-v5-dual.trace,hprof/gallery-binary.hprof,recorders/simpleperf-stat.data}; do
        total=$(query .total "$file")
        for seed in {1..12}; do
            change "$file" "srand $seed;"' my $at = int rand length;
                if (rand() < .5) { substr($_, $at, 512) =~ tr/\0/\0/c } else { vec($_, $at * 8 + rand 8, 1) ^= 1 }' >in
            run --separate-stderr tracemill report --format json in
            [ "$status" = 3 ] || same "$file $seed $(jq ".total <= $total * 1.1 and
                (.total >= $total * 0.9 or any(.notes[]; .kind == \"loss\"))" <<<"$output")" "$file $seed true"
        done
    done
}

@test "zeros between the records of a binary HPROF dump are a loss" {
    change "$DATA/hprof/gallery-binary.hprof" 'substr($_, 31, 0) = "\0" x 90' >in
    same "$(note_count hprof-bad-entries in)" 10
}
