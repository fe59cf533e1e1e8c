#!/usr/bin/env bats
# The file that tracemill record writes is a stored format: old ones open, and bad ones are salvaged.

load common

STORED=$DATA/recording/version-1.rec

@test "a recording of version 1 opens whole, without its program" {
    same "$(query '[.rows[] | select(.function | test("^(work|handler|crash)$")) |
        "\(.function) \(.calls) \(.self)"] | sort[]' "$STORED")" $'crash 1 2\nhandler 1 2\nwork 2 404'
    same "$(query '[.rows[].thread] | unique | join(" ")' "$STORED" --view threads)" 'events parent'
    no_losses "$STORED"
    same "$(gzip <"$STORED" | query .total -)" "$(query .total "$STORED")"
}

@test "zstd and protoc read it as its page describes" {
    need python3 zstd protoc
    python3 - "$STORED" <<'END'
import struct, sys
data = open(sys.argv[1], 'rb').read()
assert data[:12] == bytes.fromhex('89746D696C6C0D0A01000000')
at = 12
while at < len(data):
    kind, size, _ = struct.unpack_from('<cII', data, at)
    open(kind.decode(), 'ab').write(data[at + 9:at + 9 + size])
    at += 9 + size
open('T', 'ab').write(b'\1\0\0')  # the end that the frame lacks
END
    tables=$(zstd -dc <T | protoc --decode_raw | tr -s ' \n' ' ')
    contains "$tables" '1 { 1: "/tmp/events" 3: "aarch64" 4: "QEMU 7.2'
    contains "$tables" "3: \"$(query '.rows[0].function' "$STORED")\""
    same "$(protoc --decode_raw <L)" '1: 1'
}

@test "a later version is refused, by its number" {
    { head -c 8 "$STORED" && printf '\2' && tail -c +10 "$STORED"; } >later.rec
    run -3 tracemill report later.rec
    contains "$output" 'version 2'
}

@test "a cut or damaged recording gives what came before, and a loss" {
    need qemu-aarch64 aarch64-linux-gnu-gcc
    aarch64-linux-gnu-gcc -O2 -static "$DATA/recording/subject.c" -o subject 2>/dev/null
    tracemill record -o whole.rec ./subject long 400000
    size=$(wc -c <whole.rec)
    head -c $((size - 300)) whole.rec >cut.rec
    { cat cut.rec && printf XXXX && tail -c 296 whole.rec; } >damaged.rec
    cat whole.rec whole.rec >doubled.rec
    same "$(loss_codes cut.rec) $(loss_codes doubled.rec)" 'recording-cut recording-damaged'
    contains "$(loss_codes damaged.rec)" recording-
    for file in cut damaged; do
        same "$(query '.rows[] | select(.function == "step") | .calls > 200000 and .calls < 401000' $file.rec)" true
    done
    head -c 100 whole.rec >head.rec
    run -3 tracemill report head.rec
    contains "$output" 'before the first instruction'
}
