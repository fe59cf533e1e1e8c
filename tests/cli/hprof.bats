#!/usr/bin/env bats
# Tests how text and binary HPROF dumps are read, and that each missing sample is reported.

load common
load formats

# dump TOTAL ROW...: a text dump with three traces, of which the last is empty.
dump() {
    join_lines 'THREAD START (obj=1, id = 7, name="a", group="b", group="main")' \
        'TRACE 1: (thread=7)' $'\ta.B.leaf(B.java:12)' $'\ta.B.main(Native Method)' \
        'TRACE 2: (thread=7)' $'\ta.B.main(B.java:3)' 'TRACE 3: (thread=7)' $'\t<empty>' \
        "CPU SAMPLES BEGIN (total = $1) today" 'rank   self  accum   count trace method' "${@:2}" \
        'CPU SAMPLES END'
}

@test "text and binary dumps give their answers" {
    stacks --raw "$DATA/hprof/gallery-text.hprof.txt" | cmp - "$DATA/hprof/gallery-text.folded"
    stacks --raw "$DATA/hprof/gallery-binary.hprof" | cmp - "$DATA/hprof/gallery-binary.folded"
    no_losses "$DATA"/hprof/gallery-*.hprof*
}

@test "every dump in the corpus gives its answer" {
    need_corpus
    local answer metric
    for answer in "$CORPUS"/hprof/*.folded*; do
        [[ $answer != *.self.folded ]] || continue
        [[ $answer == *times* ]] && metric=calls || metric=samples
        stacks --raw --metric "$metric" "${answer%.folded*}".hprof* | cmp - <(gzip -dcf "$answer")
    done
    for answer in "$CORPUS"/hprof/*.methods.tsv; do
        contains "$(head -n 1 "$answer")" "$(stacks --raw "${answer%.methods.tsv}".hprof* | md5sum | cut -c -32)"
    done
}

@test "the corpus's losses are counted" {
    need_corpus
    cd "$CORPUS/hprof"
    same "$(note_count hprof-cutoff jdk8-cutoff.hprof.txt)" $((253 - 132))
    same "$(note_count hprof-table-cut android-gingerbread-cut.hprof.txt)" $((600 - 570))
    same "$(loss_codes jdk8-killed.hprof.txt.gz jdk8-killed-bin.hprof)" hprof-truncated
    no_losses jdk8-multi*.hprof* jdk8-heap*.hprof* android-{ar,germ,ga}*.hprof* pub-[bdhs]*.hprof*
    same "$(stacks jdk8-times.hprof.txt | awk '{ $NF /= 572 * 100 } 1' | sort)" \
        "$(grep -v ' 0$' jdk8-times.self.folded)"
}

@test "Android's dump has no header, and quotes in a thread's name" {
    local file=$DATA/dalvik/orders.hprof.txt
    same "$(query .total "$file" --idle keep)" 93
    same "$(query '.rows[] | select(.tid == 200003) | .thread' --view threads "$file")" 'brief "worker"'
    contains "$(query '.notes[] | select(.code == "hprof-suspend-points") | .message' "$file")" sleep
}

@test "a table that stops short is a loss, and stacks at the depth limit are counted" {
    same "$(note_count hprof-table-cut "$DATA/dalvik/orders-crashed.hprof.txt")" 1
    same "$(note_count hprof-depth-limit "$DATA/dalvik/orders-crashed.hprof.txt")" 82
}

@test "frames have their lines, and a thread's name may look like its group" {
    dump 5 '1 60.00% 60.00% 3 1 a.B.leaf' '2 40.00% 100.00% 2 2 a.B.main' >in
    same "$(query '.rows[] | select(.self > 0) | "\(.file):\(.line) \(.self)"' --view lines in)" \
        "$(join_lines 'B.java:12 3' 'B.java:3 2')"
    same "$(query '.rows[0].thread' --view threads in)" 'a", group="b'
    prints_nothing note_count hprof-depth-limit in
}

@test "numbers are read in any locale" {
    dump १५ '١ ٦٠٫٠٠% ٦٠٫٠٠% ١٢ ١ a.B.leaf' '2 40,00 % 100,00 % ۳ ๒ a.B.main' >in
    same "$(stacks in)" "$(join_lines 'a.B.main 3' 'a.B.main;a.B.leaf 12')"
    no_losses in
}

@test "each way for a sample to go missing has its own note" {
    dump 31 '1 1% 1% 1 1 x' '2 1% 1% 2 3 x' '3 1% 1% 4 99 x' 'what?' >in
    same "$(query .total in)" 1
    same "$(note_count hprof-empty-stacks in)" 2
    same "$(note_count hprof-unknown-traces in)" 4
    same "$(note_count hprof-cutoff in)" 24
    same "$(note_count hprof-bad-entries in)" 1
}

@test "dumps add up, whether appended or joined, and a cut one is a loss" {
    dump 3 '1 100.00% 100.00% 3 1 a.B.leaf' >one
    { cat one && sed 's/leaf/other/' one && tail -n 4 one; } >in
    same "$(stacks in)" "$(join_lines 'a.B.main;a.B.leaf 3' 'a.B.main;a.B.other 6')"
    head -n 3 one | cat one - >in
    same "$(loss_codes in)" hprof-truncated
}

@test "a row that is cut within its trace's number is not read" {
    dump 3 '1 100.00% 100.00% 3 12 a.B.leaf' | head -c -27 >in
    contains "$(tail -n 1 in)." "% 3 1."
    same "$(query .total in)" 0
    same "$(note_count hprof-table-cut in)" 3
}

@test "cpu=times gives time and calls" {
    dump 200 '1 75.00% 75.00% 40 1 a.B.leaf' '2 24.50% 99.50% 1 2 a.B.main' |
        sed 's/CPU SAMPLES/CPU TIME (ms)/' >in
    same "$(query '.rows[] | "\(.function) \(.calls) \(.self)"' in)" \
        "$(join_lines 'a.B.leaf 40 150000000' 'a.B.main 1 49000000')"
    contains "$(query '.notes[] | select(.code == "hprof-times-short") | .message' in)" "1.00 ms"
}

@test "surrogate pairs become one character" {
    dump 1 '1 1% 1% 1 2 x' | sed 's/main(/\xed\xa0\xbd\xed\xb8\x80(/' >in
    same "$(stacks in)" 'a.B.😀 1'
}

@test "a dump as people save it gives the same stacks" {
    { printf '\xef\xbb\xbf\n' && expand "$DATA/hprof/gallery-text.hprof.txt" | sed 's/$/ \r\n\r/'; } >in
    stacks --raw in | cmp - "$DATA/hprof/gallery-text.folded"
    no_losses in
}

@test "a binary dump that is cut in its table keeps the rows before" {
    head -c -300 "$DATA/hprof/gallery-binary.hprof" >in
    same $(($(query .total in) + $(note_count hprof-table-cut in))) \
        "$(awk '{ sum += $NF } END { print sum }' "$DATA/hprof/gallery-binary.folded")"
}

@test "a file with no CPU table says what it is" {
    build '"JAVA PROFILE 1.0.3\0", pack "NQ>CNNa4", 8, 0, 0x1C, 0, 4, "heap"' >in
    run -3 tracemill report in
    contains "$output" "heap dump"
    join_lines 'count callee caller time' '1 a.b()V c.d()V 2' >in
    run -3 tracemill report in
    contains "$output" "cpu=old"
    head -n 50 "$DATA/hprof/gallery-text.hprof.txt" >in
    run -3 tracemill report in
    contains "$output" "no table of CPU samples"
}
