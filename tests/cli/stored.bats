#!/usr/bin/env bats
# Recordings as people store and copy them: compressed, in archives, linked, and through a terminal.

load common

BARE=$DATA/qtrace-bare
TRACE=$DATA/perfetto/darkroom.pftrace
BINARIES=("$TRACE" "$DATA"/{dalvik/orders.trace,hprof/gallery-binary.hprof}
    "$DATA"/layouts/{foreign.pprof,gperftools.prof,packets.trace,report.simpleperf,streamed.trace})

table() { query '[.total, .rows]' "$@"; }
codes() { query '[.notes[].code] - ["names-mangled"] | unique | join(" ")' "$@"; }

# through_terminal CRS: what `adb shell cat` makes of standard input.
through_terminal() { perl -0777 -pe "s/\n/$1\n/g"; }

@test "each compression and archive gives the same as the plain file, from a pipe too" {
    need xz zstd bzip2 zip
    cp "$TRACE" größe
    expected=$(table größe)
    for pack in 'xz -c' 'zstd -qc' 'bzip2 -c' 'zip -q -' 'tar -c' 'tar -cz' 'tar -cJ' 'tar --format=pax -c'; do
        $pack größe >packed
        same "$(table packed)" "$expected"
        same "$($pack größe | table -)" "$expected"
    done
    gzip größe
    tar -cf packed größe.gz
    same "$(table packed)" "$expected"
    same "$(PATH=/nowhere "$BUILD/tracemill" report <(xz <"$TRACE") --format tsv)" \
        "$(tracemill report "$TRACE" --format tsv)"
}

@test "streams that follow each other are all read, and one that is cut off is a loss" {
    need xz zstd bzip2
    seq -f 'main;f%g 1' 30000 >many.folded
    for pack in gzip 'xz -0' zstd 'bzip2 -1'; do
        $pack <many.folded >once
        same "$(cat once once | query .total -n 1 -)" 60000
        head -c -100 once >part
        contains "$(loss_codes -n 1 part)" compressed-data-damaged
    done
}

@test "UTF-16 of either byte order is read, and a binary file in it is refused with the cause" {
    for order in LE BE; do
        printf '\xEF\xBB\xBFmain;größe😀 3\r\nmain;save 4\r\n' | iconv -f UTF-8 -t UTF-16$order >wide
        same "$(tracemill convert wide --to folded -o -)" $'main;größe😀 3\nmain;save 4'
    done
    iconv -f LATIN1 -t UTF-16 "$DATA/dalvik/orders.trace" >wide
    run -3 tracemill report wide
    contains "$output" PowerShell
}

@test "a qtrace directory in an archive has its symbols, and leaves nothing behind" {
    need zip xz
    cp -r "$BARE" q
    zip -qr q.zip q
    tar -cJf q.tar.xz -C q .
    mkdir scratch
    for archive in q.zip q.tar.xz; do
        for view in flat lines; do
            same "$(TMPDIR=scratch table --view $view $archive)" "$(table --view $view q)"
        done
        prints_nothing ls -A scratch
    done
    xz q/qtrace.*
    same "$(table q)" "$(table "$BARE")"
    rm q/symbols/kernel
    tar -cf bare.tar q
    contains "$(tracemill report bare.tar 2>&1)" "bare.tar!/q/symbols/kernel"
    rm q/qtrace.bb.xz
    tar -cf bare.tar q
    run -3 tracemill report bare.tar
    contains "$output" "bare.tar: qtrace.bb is missing"
}

@test "an archive of several recordings is several runs, like their directory" {
    need zip
    mkdir runs
    tee runs/{a,b}.pftrace <"$TRACE" >/dev/null
    gzip <"$DATA/perfetto/darkroom-slower.pftrace" >runs/c.pftrace.gz
    echo 'Three runs.' >runs/README
    zip -q runs.zip runs/*
    ln -s a.pftrace runs/latest.pftrace
    tar -czf runs.tgz runs/*
    compare() { tracemill diff --base "$TRACE" --new "$1" --format tsv 2>/dev/null; }
    for archive in runs.zip runs.tgz; do
        same "$(query .total $archive)" $((2 * 1906 + 2341))
        same "$(compare $archive)" "$(compare runs)"
    done
    same "$(compare - <runs.zip)" "$(compare runs)"
    cp "$DATA/perfetto/darkroom-lost.pftrace" lost.pftrace
    tar -cf two.tar runs/a.pftrace lost.pftrace
    contains "$(tracemill report two.tar 2>&1)" 'two.tar!/lost.pftrace'
}

@test "a tar that is cut off, or has a recording that is none, is a loss" {
    tee {a,b}.pftrace <"$TRACE" >/dev/null
    # Where the second header starts, and within it.
    for size in 77824 77924; do
        tar -c {a,b}.pftrace | head -c $size >cut.tar
        same "$(query .total cut.tar) $(loss_codes cut.tar)" "1906 compressed-data-damaged"
    done
    echo 'adb: no devices found' >b.pftrace
    tar -cf bad.tar {a,b}.pftrace
    same "$(query .total bad.tar) $(loss_codes bad.tar)" "1906 unreadable-input"
}

@test "the names in a trace_processor bundle belong to its trace" {
    same "$(tracemill convert "$DATA/layouts/bundle.tar" --to folded -o - | grep -o 'com.example.Store.load.*')" \
        "com.example.Store.load 100"
}

@test "a recording counts once, however many names it has" {
    mkdir runs
    cp "$TRACE" runs/a.pftrace
    ln -s a.pftrace runs/latest.pftrace
    ln runs/a.pftrace runs/hard.pftrace
    same "$(query .total runs runs runs/a.pftrace) $(codes runs)" "1906 repeated-input"
    same "$(query .total "$BARE" "$BARE/.")" "$(query .total "$BARE")"
    same "$(tracemill diff --base runs --new runs --format json | jq '.rows[0] | .base == .new and .new > 0')" true
}

@test "a binary file that came through a terminal is restored, with a note" {
    need perl xz zip
    cp "$TRACE" plain
    gzip -c plain >plain.gz && xz -k plain && zip -q plain.zip plain && tar -cf plain.tar plain
    for file in "${BINARIES[@]}" plain.{gz,xz,zip,tar}; do
        expected=$(table "$file")
        for returns in '\r' '\r\r'; do
            through_terminal "$returns" <"$file" >mangled
            same "$(table mangled)" "$expected"
        done
        cmp -s mangled "$file" || contains "$(gzip <mangled | codes -)" line-ends-restored
    done
}

@test "so is a qtrace directory" {
    need perl
    cp -r "$BARE" q
    through_terminal '\r' <"$BARE/qtrace.static" >q/qtrace.static
    same "$(table q)" "$(table "$BARE")"
    for file in "$BARE"/qtrace.*; do
        through_terminal '\r' <"$file" >"q/${file##*/}"
    done
    same "$(table q)" "$(table "$BARE")"
    contains "$(codes q)" line-ends-restored
}

@test "a clean file whose every LF follows a CR stays as it is" {
    need python3 zip
    seq -f $'main;f%g 1\r' 512 >text.folded
    python3 -c 'import gzip, sys; sys.stdout.buffer.write(gzip.compress(open("text.folded", "rb").read(), 0, mtime=0))' >stored.gz
    tar -cf stored.tar text.folded
    zip -q0X stored.zip text.folded
    for file in text.folded stored.{gz,tar,zip}; do
        same "$(query '"\(.total) \(.notes | length)"' "$file")" "512 0"
    done
    # gperftools' format: 2573 samples, which is 0D 0A, at one address.
    python3 -c 'import struct, sys; sys.stdout.buffer.write(struct.pack("<11Q", 0, 3, 0, 1000, 0, 2573, 1, 4096, 0, 1, 0))' >binary
    same "$(query .total --metric samples binary)" 2573
}
