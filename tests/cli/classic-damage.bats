#!/usr/bin/env bats
# post_trace, which writes to a trace, and what the classic programs make of a damaged one.
load common
load classic

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    use_example
    copy_trace
    ORIGINAL=$DATA/qtrace-bare
}

# finds TEXT: check_trace fails, and says so.
finds() {
    run -1 classic check_trace
    contains "$output" "$1"
}

@test "post_trace changes only the header, to the old one's, and only once" {
    same_as_old post_trace
    cat "$OLD/post_trace.header" <(tail -c +89 "$ORIGINAL/qtrace.static") | cmp - "$TRACE/qtrace.static"
    ln "$TRACE/qtrace.static" first
    same_as_old post_trace
    [ first -ef "$TRACE/qtrace.static" ]
    same_as_old profile_trace
    classic check_trace
}

@test "post_trace loses nothing when it cannot write" {
    run -1 bash -c "ulimit -f 1 && post_trace '$TRACE'"
    contains "$output" "cannot write $TRACE/qtrace.static"
    cmp "$ORIGINAL/qtrace.static" "$TRACE/qtrace.static"
    same "$(find "$TRACE" -type f | wc -l)" 7
    gzip "$TRACE/qtrace.static"
    run -1 classic post_trace
    contains "$output" "unpack it first"
}

@test "post_trace drops what follows the instruction that stops the emulator" {
    read -r count slots < <(awk -F '[ ,]+' '/^Static/ { printf "%s ", NR == 1 ? $4 : $3 } END { print "" }' \
        "$OLD/post_trace.txt")
    # block LENGTH: one more block, which never runs, up to its second instruction.
    block() {
        printf '%b' "\\x$(printf %x "$count")\\0\\0\\0\\0\\0\\0\\0\\0\\x90\\0\\0\\x0$1\\0\\0\\0" \
            '\0\0\xa0\xe1\x10\x01\xc0\xe6'
    }
    { block 3 && printf 'rest'; } >>"$TRACE/qtrace.static"
    contains "$(classic post_trace)" "Static instructions: $((slots + 2)),"
    cmp -i 88 <(cat "$ORIGINAL/qtrace.static" && block 2) "$TRACE/qtrace.static"
}

@test "check_trace finds a file that is cut, missing or too long" {
    for name in bb exc insn method pid static; do
        head -c "$(($(wc -c <"$ORIGINAL/qtrace.$name") / 2 & ~1))" "$ORIGINAL/qtrace.$name" >"$TRACE/qtrace.$name"
        finds "qtrace.$name"
        { cat "$ORIGINAL/qtrace.$name" && printf '\1\1\1\1\1\1'; } >"$TRACE/qtrace.$name"
        finds "qtrace.$name"
        cp "$ORIGINAL/qtrace.$name" "$TRACE"
    done
    rm "$TRACE/qtrace.insn"
    finds "qtrace.insn is missing"
}

@test "check_trace finds times that disagree, or stand still" {
    overwrite "$TRACE/qtrace.insn" 0 '\x02'
    finds "qtrace.insn does not agree with qtrace.bb at cycle 1: block 1"
    overwrite "$TRACE/qtrace.insn" 100 '\0'
    finds "qtrace.insn is damaged near byte 100 (time stands still)"
}

@test "check_trace finds an exception or a method that is out of place" {
    overwrite "$TRACE/qtrace.exc" 0 '\xbf'
    finds "its block is not running at its time"
    cp "$ORIGINAL/qtrace.exc" "$TRACE"
    printf '\x02\0\x02\0\0\0' >"$TRACE/qtrace.method"
    finds "at cycle 2: a record is from task 2, but task 0 is running"
}

@test "check_trace finds a header with the wrong counts" {
    classic post_trace
    overwrite "$TRACE/qtrace.static" 64 '\xff'
    finds "qtrace.static is wrong at byte 64"
}

@test "check_trace finds symbols from another build" {
    sed -i -E 's/^0x([0-9a-f]{7})[0-9a-f]/0x\12/' "$TRACE/qtrace.dexlist"
    finds "at the start of no method"
    cp "$ORIGINAL/qtrace.dexlist" "$TRACE"
    cp -R --no-preserve=mode "$SYMBOLS" symbols
    SYMBOLS=symbols
    # The client's first instruction.
    overwrite symbols/bin/client $((0x74)) '\x55'
    finds "symbols/bin/client is not the build of /bin/client that ran: 1 of"
    contains "$output" "first the one at 0x8000"
    cp symbols/bin/server symbols/bin/client
    contains "$(classic profile_trace 2>&1)" "is not the build that ran"
}

@test "a trace with any file cut anywhere is still read, and the loss is told" {
    for name in bb exc insn method pid static; do
        size=$(wc -c <"$ORIGINAL/qtrace.$name")
        for kept in $((size / 3 | 1)) $((size * 4 / 5 | 1)); do
            head -c "$kept" "$ORIGINAL/qtrace.$name" >"$TRACE/qtrace.$name"
            for program in bbprof read_trace; do
                classic "$program" >/dev/null 2>errors
                contains "$(cat errors)" "qtrace.$name is cut off"
            done
        done
        cp "$ORIGINAL/qtrace.$name" "$TRACE"
    done
}

@test "bbprof keeps each block's cycles when qtrace.insn is missing or ends early" {
    bbprof --exact "$TRACE" | grep ^bb >wanted
    head -c 1000 "$ORIGINAL/qtrace.insn" >"$TRACE/qtrace.insn"
    bbprof --exact "$TRACE" 2>errors | grep ^bb | cmp - wanted
    contains "$(cat errors)" "qtrace.insn is cut off"
    rm "$TRACE/qtrace.insn"
    bbprof --exact "$TRACE" 2>errors | grep ^bb | cmp - wanted
    contains "$(cat errors)" "qtrace.insn is missing"
}
