#!/usr/bin/env bats
# Text that lies among recordings, or in the place of one.
load common
load formats

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir runs
    echo 'main;draw 1000' >runs/1.folded
}

# Two benchmarks in base and new, with text in the place of a second new run of B.
make_benchmarks() {
    mkdir base
    cp runs/1.folded base/A_a_iter000.perfetto-trace
    cp runs/1.folded base/B_b_iter000.perfetto-trace
    cp -r base new
    echo '<budgets><budget measure="total" max-growth="5%"/></budgets>' >budgets.xml
    echo 'adb: error 1' >new/B_b_iter001.perfetto-trace
}

@test "text in a directory or an archive is no run" {
    echo 'Build number 42' >runs/build.txt
    echo 'retries 3' >runs/settings
    same "$(query .total runs)" 1000
    same "$(note_count not-a-recording runs)" 2
    tar cf runs.tar runs
    same "$(query .total runs.tar)" 1000
}

@test "a file's name is evidence of folded stacks" {
    echo 'draw frame 20' >runs/2.folded
    echo 'main 3' >runs/3.collapsed
    same "$(query .total runs)" 1023
    same "$(query .total runs/2.folded)" 20
}

@test "text in the place of a recording is passed over" {
    echo 'adb: error 1' >runs/2.pftrace
    echo 'adb: error 1' >runs/3.folded
    same "$(query .total runs)" 1000
    same "$(loss_codes runs)" unreadable-input
    run -3 tracemill report runs/2.pftrace
    run -3 tracemill report runs/3.folded
    tracemill check --init runs/1.folded -o budgets.xml
    tracemill check --budgets budgets.xml --base runs/1.folded --new runs/1.folded
    run -0 tracemill check --budgets budgets.xml --base runs/1.folded --new runs
    contains "$output" runs/2.pftrace
    run -1 tracemill check --budgets budgets.xml --base runs/1.folded --new runs --strict
}

@test "text in the place of a benchmark's only run fails the gate" {
    make_benchmarks
    tracemill check --budgets budgets.xml --base base --new new
    rm new/B_b_iter000.perfetto-trace
    run -1 tracemill check --budgets budgets.xml --base base --new new
}

@test "photos, databases and apps in a directory are passed over" {
    printf '\377\330\377\340\0\020JFIF\0\1' >runs/screen.jpg
    printf 'SQLite format 3\0\020\0\1\1' >runs/results.db
    need python3
    echo text >notes
    python3 -m zipfile -c runs/app.apk notes
    same "$(query .total runs) $(note_count not-a-recording runs)" "1000 3"
    printf '7z\274\257\047\034\0\4' >runs/more.7z
    run -3 tracemill report runs
}

@test "text in the place of a recording is passed over in an archive too" {
    make_benchmarks
    tar cf new.tar new
    same "$(query .total new.tar runs) $(loss_codes new.tar)" "3000 unreadable-input"
    run -0 tracemill check --budgets budgets.xml --base base --new new.tar
    contains "$output" B_b_iter001
    rm new/B_b_iter000.perfetto-trace
    tar cf new.tar new
    run -1 tracemill check --budgets budgets.xml --base base --new new.tar
    tar cf new.tar new/B_b_iter001.perfetto-trace
    run -3 tracemill report new.tar
    contains "$output" B_b_iter001
}
