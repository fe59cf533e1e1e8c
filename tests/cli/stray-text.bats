#!/usr/bin/env bats
# Text that lies among recordings, or in the place of one.
load common
load formats

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir runs
    echo 'main;draw 1000' >runs/1.folded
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

@test "text in the place of a recording is a missing run, which no gate passes" {
    echo 'adb: error 1' >runs/2.pftrace
    echo 'adb: error 1' >runs/3.folded
    same "$(query .total runs)" 1000
    same "$(loss_codes runs)" unreadable-input
    run -3 tracemill report runs/2.pftrace
    run -3 tracemill report runs/3.folded
    tracemill check --init runs/1.folded -o budgets.xml
    tracemill check --budgets budgets.xml --base runs/1.folded --new runs/1.folded
    run -1 tracemill check --budgets budgets.xml --base runs/1.folded --new runs
}
