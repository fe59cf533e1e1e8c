#!/usr/bin/env bats
# Tests how folded stacks are read and written, and that other text is not taken for them.

load common
load formats

@test "stacks are merged, and written in byte order" {
    join_lines 'a;b 1' 'a b;c 2' 'a 3' 'a!;b 4' 'a;b 5' 'a 2;x 6' 'ab;c 7' 'a;b;c 8' >in
    same "$(stacks in)" "$(join_lines 'a;b 6' 'a b;c 2' 'a 3' 'a!;b 4' 'a 2;x 6' 'ab;c 7' 'a;b;c 8' | sort)"
}

@test "the answers in testdata come back as they are" {
    for file in "$DATA"/*/*.folded; do
        stacks --raw "$file" | cmp - "$file"
    done
}

@test "a file as people save it gives the same stacks" {
    printf '\xef\xbb\xbf\r\n# recorded by 2\r\n  main;draw all\t2  \r\n\r\nmain 1.0\r\n' | gzip >in
    same "$(stacks in)" "$(join_lines 'main 1' 'main;draw all 2')"
    same "$(query '.notes | length' in)" 0
}

@test "bad lines, fractions and a missing line end are noted" {
    printf 'a;b 1\na;c 2.5\nwarning: no symbols\na;d -3\n; 4\na;f 1\na;e 1' >in
    same "$(stacks in)" "$(join_lines 'a;b 1' 'a;c 3' 'a;e 1' 'a;f 1')"
    same "$(note_count folded-bad-lines in)" 3
    same "$(note_count folded-counts-rounded in)" 1
    same "$(note_count folded-no-line-end in)" 0
    contains "$(query '.notes[0].message' in)" "line 3"
}

@test "prose is not taken for stacks" {
    join_lines 'Release 2' 'It is faster; really' 'and smaller.' >in
    run -3 tracemill report in
}

@test "a lone line with no end is read only if it must be a stack" {
    for text in 'main 2' 'main;draw all 2' $'# remark\nmain;draw 2'; do
        printf %s "$text" >in
        same "$(query '[.total, .notes[].code] | join(" ")' in)" "2 folded-no-line-end"
    done
    printf 'Release notes for version 2' >in
    run -3 tracemill report in
    printf 'JAVA PROFILE 1' >in
    run -3 tracemill report in
    contains "$output" "HPROF file"
}

@test "annotations give the kind of a frame, and stay with --raw" {
    echo 'Ljava/lang/Thread.run_[j];libfoo.so+0x1a2c;schedule_[k] 2' >in
    same "$(stacks in)" 'java.lang.Thread.run;libfoo.so+0x1a2c;schedule 2'
    same "$(stacks --raw in)" "$(cat in)"
    same "$(query '.rows[] | select(.function == "libfoo.so+0x1a2c") | .module' in)" libfoo.so
    stacks in --to pprof | gzip -dc >stored
    grep -aq 'name=schedule kind=kernel' stored
    grep -aq 'name=java.lang.Thread.run kind=java' stored
}

@test "--by-thread puts the thread first" {
    same "$(stacks --by-thread "$DATA/dalvik/orders-crashed.hprof.txt" | grep -v ^main)" "$(join_lines \
        'brief "worker"-200003;org.example.orders.Orders.fib;org.example.orders.Orders.fib 15' \
        'sleeper-200002;java.lang.Thread.sleep;java.lang.VMThread.sleep 33')"
}

@test "a name cannot pass for a separator or a comment" {
    printf 'THREAD START (obj=1, id = 1, name="t", group="g")\nTRACE 1: (thread=1)\n\ta;b\033(F)\n\t# c(F)\n' >in
    join_lines 'CPU SAMPLES BEGIN (total = 2)' '1 100.00% 100.00% 2 1 x' 'CPU SAMPLES END' >>in
    same "$(stacks in)" '\x23 c;a:b\x1b 2'
}

@test "a stack of a million frames is read and written, and a deeper one refused" {
    build '"f;" x (2**20 - 1), "f 1\n"' >in
    stacks in | cmp - in
    build '"f;" x 2**20, "f 1\n"' >in
    run -3 tracemill report in
    contains "$output" "which is the limit"
}

@test "lines that end in CR alone are not read as one" {
    printf 'a;b 1\ra;c 2\r' >in
    run -3 tracemill report in
}
