#!/usr/bin/env bats
# Input past each limit of tracemill(1) is refused, within caps on memory and processor time.

load common
load perfetto

setup() {
    need_plain_build
    cd "$BATS_TEST_TMPDIR" || return
}

capped() (
    ulimit -v "${CAP_KB:-400000}" -t 20
    exec "$@"
)

# refused CAUSE [ARGUMENT]...: a report on standard input.
refused() {
    run "-${STATUS:-3}" capped tracemill report - "${@:2}"
    contains "$output" "$1"
}

# repeated COUNT TEXT
repeated() {
    yes "$2" | head -n "$1" | tr -d '\n'
}

@test "frames in a stack" {
    refused "deeper than 1048576 frames" < <(echo 'a 1' && repeated 1100000 'a;' && echo 'b 1')
}

@test "a name" {
    refused "longer than 1048576 bytes" < <(echo 'a 1' && repeated 1100000 x && echo ' 1')
}

@test "a line of text" {
    refused "longer than 16 MiB" < <(echo 'a 1' && tr '\0' x </dev/zero)
}

@test "a packet" {
    build_trace head 'b"\n" + varint(2**28 + 1) + message(f8=1)'
    refused "longer than 256 MiB" < <(cat head && head -c 1000000 /dev/zero)
}

@test "a compressed packet" {
    # After a full flush, deflate's blocks stand alone and can be repeated.
    build_trace bomb '(lambda z, padding: packet(f50=z.compress(padding) + z.flush(zlib.Z_FULL_FLUSH) +
        (z.compress(padding) + z.flush(zlib.Z_FULL_FLUSH)) * 1100))(zlib.compressobj(), packet(f900=bytes(2**20)))'
    refused "expands to more than 1024 MiB" <bomb
}

@test "a file that is held whole" {
    # The header of a gperftools profile.
    CAP_KB=3000000 refused "more than 1024 MiB" < <(perl -e 'print pack "Q<5", 0, 3, 0, 10000, 0' && cat /dev/zero)
}

@test "a gzipped file" {
    { head -c 8000000 /dev/zero | tr '\0' x && echo; } | gzip >line.gz
    { yes 'a 1' | head -n 20000 | gzip && for _ in {1..200}; do cat line.gz; done; } >bomb.gz
    refused "expands to more than 500 times" <bomb.gz
}

@test "nesting of XML" {
    refused "nested more than 256 deep" --view tests --results <(yes '<testsuite>') <"$DATA/perfetto/darkroom.pftrace"
}

@test "metrics" {
    build_trace many 'message(f1=[message(f1=i, f2=1) for i in range(1, 18)], f6=["", *"abcdefghijklmnopq"])'
    refused "from 1 to 16" <many
}

@test "a pattern" {
    for pattern in "$(repeated 50000 '(')" 'a{999}{999}{999}' "a$(repeated 30 +)"; do
        STATUS=2 refused "which are the limits" --focus "$pattern" <<<'a 1'
    done
    same "$(query .total - --focus "$(repeated 256 '(')^[(]?a{1,999}$(repeated 256 ')')" <<<'a 1')" 1
}
