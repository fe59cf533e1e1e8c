#!/usr/bin/env bats
# shellcheck disable=SC2016 # the single quotes hold Perl
load common
load formats

# report [LIBRARY]: thread 11 runs twice, leaves the CPU for 500 ns, and is then sampled with no stack.
report() {
    build 'sub record { pack "V/a", bytes(@_) }
        sub frame { bytes(3, number(1, $_[0]), number(2, $_[1]), number(3, $_[2]), number(4, $_[3])) }
        sub sample { record(1, number(1, shift), number(2, 11), number(4, shift), number(5, shift), @_) }
        my ($run, $draw, $nameless) = (frame(8, 0, 0, 1), frame(16, 1, 0, 0), frame(0x1a2c, 1, ~0, 0));
        "SIMPLEPERF\1\0",
        record(5, bytes(1, "cpu-clock"), bytes(1, "sched:sched_switch"), bytes(2, "com.example.gallery")),
        sample(1000, 250, 0, $draw, $run), sample(2000, 300, 0, $nameless, $run, bytes(6, "")),
        sample(3000, 1, 1, $run), record(6, number(1, 1), number(2, 3500), number(3, 11)),
        sample(4000, 250, 0), sample(5000, 1, 9, $run), record(2, number(1, 4), number(2, 7)),
        record(3, number(1, 0), bytes(2, "/app/base.apk"), bytes(3, "a.Main.run")),
        record(3, number(1, 1), bytes(2, "'"${1:-/lib/libgl.so}"'"), bytes(3, "gl::draw(int, int)")),
        record(4, number(1, 10), number(2, 10), bytes(3, "example.gallery")),
        record(4, number(1, 11), number(2, 10), bytes(3, "Render")), pack "V", 0'
}

@test "both reports in the corpus give their answers" {
    need_corpus
    for file in "$CORPUS"/simpleperf/*.simpleperf; do
        stacks --raw "$file" | cmp - <(gzip -dcf "${file%.*}".folded*)
        stacks --raw --metric switches "$file" | cmp - <(gzip -dcf "${file%.*}".event1.folded*)
        no_losses "$file"
    done
}

@test "each type of event has its own metrics" {
    report >in
    same "$(stacks in)" "$(join_lines 'a.Main.run;gl::draw(int, int) 1' 'a.Main.run;libgl.so+0x1a2c 1')"
    same "$(query .total --metric cpu in)" 550
    same "$(stacks --metric switches in)" 'a.Main.run 1'
    same "$(stacks --metric off-cpu in)" 'a.Main.run 500'
    same "$(query .total --metric cpu --since 1ns in)" 300
}

@test "threads and modules are named" {
    report >in
    same "$(query '.rows[] | "\(.pid) \(.tid) \(.process) \(.thread) \(.lost)"' --view threads in)" \
        "10 11 com.example.gallery Render 1"
    same "$(query '[.rows[].module] | unique | join(" ")' in)" "/app/base.apk /lib/libgl.so"
}

@test "a JIT map names frames that lie in no file, and no others" {
    echo '1a00 100 a.Hot.loop' >perf-10.map
    report >in
    contains "$(stacks --jit-map perf-10.map in)" 'a.Main.run;libgl.so+0x1a2c 1'
    report unknown >in
    contains "$(stacks --jit-map perf-10.map in)" 'a.Main.run;a.Hot.loop 1'
}

@test "what is missing is counted" {
    report >in
    same "$(note_count simpleperf-lost-samples in)" 7
    same "$(note_count simpleperf-empty-stacks in)" 1
    same "$(note_count simpleperf-bad-records in)" 1
    same "$(note_count simpleperf-unwinding-failed in)" 1
}

@test "a cut report keeps its samples, without their names" {
    report | head -c 170 >in
    contains "$(stacks in)" '(file 0)+0x8;(file 1)+0x10 1'
    same "$(loss_codes in)" simpleperf-truncated
}

@test "an event with no name gets a metric that can be asked for" {
    build '"SIMPLEPERF\1\0", map({ pack "V/a", $_ } bytes(5, bytes(1, "")), bytes(1, bytes(3, ""), number(4, 9)), "")' >in
    same "$(query .total --metric event in)" 9
}

@test "an unknown version is refused" {
    printf 'SIMPLEPERF\2\0\0\0\0\0' >in
    run -3 tracemill report in
    contains "$output" "version 2"
}
