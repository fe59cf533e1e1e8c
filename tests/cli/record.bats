#!/usr/bin/env bats
# tracemill record: what it runs, what it keeps, and how it fails. Expected counts are in the sources.

load common

SOURCES=$DATA/recording

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    command -v aarch64-linux-gnu-gcc >/dev/null || return 0
    aarch64-linux-gnu-gcc -O2 "$SOURCES/subject.c" -o subject
}

setup() {
    need qemu-aarch64 aarch64-linux-gnu-gcc
    cd "$BATS_TEST_TMPDIR" || return
    ln "$BATS_FILE_TMPDIR/subject" .
    ulimit -c 0
}

# steps RECORDING: how often step() was called, in all programs.
steps() {
    query '[.rows[] | select(.function == "step").calls] | add' "$1"
}

# costs RECORDING: each function's own instructions.
costs() {
    query '[.rows[] | select(.self > 0) | "\(.function)=\(.self)"] | sort | join(" ")' "$1"
}

# await FILE
await() {
    local tries
    for ((tries = 0; tries < 600; tries++)); do
        [ ! -e "$1" ] || return 0
        sleep 0.05
    done
    fail "$1 never appeared"
}

# refuses STATUS MESSAGE RECORD_ARGUMENT...
refuses() {
    echo kept >a.rec
    run "-$1" tracemill record "${@:3}"
    contains "$output" "$2"
    same "$(<a.rec)" kept
}

# check_loop COMPILER FLAG RECORD_OPTION...
check_loop() {
    "$1" "$2" -nostdlib -static "$SOURCES/loop.S" -o whole
    "$1" "$2" -nostdlib -static -DFAULT "$SOURCES/loop.S" -o faulting
    run -7 tracemill record -o whole.rec "${@:3}" ./whole
    run -139 tracemill record -o faulting.rec "${@:3}" ./faulting
    same "$(costs whole.rec)" '_start=1 finish=3 loop=2002'
    same "$(costs faulting.rec)" '_start=1 finish=3 loop=2002'
}

@test "AArch64, ARM and Thumb are counted to the instruction, up to one that faults" {
    need arm-linux-gnueabihf-gcc
    check_loop aarch64-linux-gnu-gcc -O0
    check_loop arm-linux-gnueabihf-gcc -marm
    check_loop arm-linux-gnueabihf-gcc -mthumb
}

@test "so is x86-64, across a page and up to a division by zero" {
    need x86_64-linux-gnu-gcc
    check_loop x86_64-linux-gnu-gcc -O0
    x86_64-linux-gnu-gcc -nostdlib -static -DFAULT=2 "$SOURCES/loop.S" -o dividing
    run -136 tracemill record -o dividing.rec ./dividing
    same "$(costs dividing.rec)" '_start=1 finish=3 loop=2002'
}

@test "the second generation of the plugin interface gives the same counts" {
    need qemu-execve-aarch64
    check_loop aarch64-linux-gnu-gcc -O0 --qemu qemu-execve-aarch64
    tracemill record -o a.rec --qemu qemu-execve-aarch64 ./subject exec ./subject fork
    same "$(steps a.rec)" 2002
    [[ $(tracemill info a.rec) =~ QEMU\ (9|[1-9][0-9])\. ]]
}

@test "on x86-64 the total is within 1% of callgrind's" {
    need_plain_build
    need valgrind gzip
    [ "$(uname -m)" = x86_64 ] || skip "the host is not x86-64"
    seq 20000 >input
    tracemill record -o a.rec -- gzip -9 <input >input.gz
    gzip -dc input.gz | cmp - input
    env -i "$(command -v valgrind)" -q --tool=callgrind --callgrind-out-file=out "$(command -v gzip)" -9 <input >/dev/null
    same "$(query ".total / $(sed -n 's/^summary: //p' out) - 1 | fabs < 0.01" a.rec)" true
    same "$(query "$(wc -c <a.rec) / .total < 0.1" a.rec)" true
}

@test "streams, arguments, variables and the exit status pass through" {
    # shellcheck disable=SC2016 # the variables are the script's
    printf '#!/bin/sh\nread -r line; echo "$line|$1|$A|$B|$C|$LD_X"; echo error >&2; exit 42\n' >script
    chmod +x script
    B=two C=three run -42 --separate-stderr tracemill record -o a.rec --env A=1,2 --env B --env LD_X=x ./script -o <<<in
    same "$output" 'in|-o|1,2|two||x'
    # shellcheck disable=SC2154 # run sets it
    same "$stderr" error
    C=three run -42 tracemill record -o a.rec --keep-env -- ./script '' </dev/null
    contains "$output" '|three|'
}

@test "counts, random bytes and the stack do not depend on the caller" {
    mkdir -p a/longer/way
    ln subject a/longer/way
    tracemill record -o a.rec ./subject random >a.txt
    (cd a/longer/way && ulimit -s hard && LANG=en_US.UTF-8 MORE=$(seq 300) MALLOC_PERTURB_=1 QEMU_CPU=max \
        tracemill record -o ../../../b.rec ./subject random >../../../b.txt)
    same "$(costs b.rec)" "$(costs a.rec)"
    same "$(<b.txt)" "$(<a.txt)"
    tracemill record -o b.rec --env A="$(seq 50)" a/longer/way/subject random | cmp - a.txt
    tracemill record -o b.rec --real-random ./subject random >b.txt
    same "$(sort a.txt b.txt | uniq -u | wc -l)" 6
}

@test "a program that is killed, or closes every descriptor, leaves all that it ran" {
    for signal in 6 9; do
        run "-$((128 + signal))" tracemill record -o a.rec ./subject raise "$signal"
        same "$(steps a.rec)" 1000
    done
    tracemill record -o a.rec ./subject close
    same "$(steps a.rec)" 1001
    no_losses a.rec
}

@test "a signal to tracemill reaches the program, and SIGKILL to both still leaves the recording" {
    "$BUILD/tracemill" record -o a.rec ./subject wait 3>&- &
    await ready
    kill -TERM $!
    wait $! || ended=$?
    same "$ended $(steps a.rec)" '143 1000'
    rm ready
    set -m
    "$BUILD/tracemill" record -o b.rec ./subject wait 3>&- &
    await ready
    kill -KILL -- -$!
    await b.rec
    same "$(steps b.rec)" 1000
}

@test "forks are followed, even past the end of their parent" {
    for job in fork orphan; do
        tracemill record -o a.rec ./subject "$job"
        same "$(steps a.rec) $(query '[.rows[].pid] | unique | length' a.rec --view threads)" '1002 2'
    done
}

@test "execve is followed from one architecture to another, and may fail" {
    need arm-linux-gnueabihf-gcc
    arm-linux-gnueabihf-gcc -O2 "$SOURCES/subject.c" -o arm
    tracemill record -o a.rec sh -c './subject exec ./arm thread-exec /proc/self/exe && ./subject exec ./absent'
    same "$(steps a.rec)" $((3001 + 1001))
    no_losses a.rec
}

@test "a program that execve starts and that cannot be recorded is a loss" {
    cp /bin/true other
    chmod 111 other
    # Root can read any file, but does not become another user under QEMU.
    [ "$EUID" != 0 ] || { chown 1 other && chmod 4755 other; }
    run -0 tracemill record -o a.rec ./subject thread-exec ./other
    contains "$output" 'could not be recorded: 1'
    same "$(loss_codes a.rec) $(steps a.rec)" 'exec-not-recorded 1000'
}

@test "libraries that take each other's place, and are removed, keep their own functions" {
    for name in first second; do
        echo "__attribute__((noipa)) void $name(void) {} void entry(void) { $name(); $name(); }" |
            aarch64-linux-gnu-gcc -O1 -shared -fPIC -xc - -o "$name.so"
    done
    tracemill record -o a.rec ./subject load ./first.so ./second.so
    rm subject
    same "$(query '[.rows[] | select(.function | test("^(first|second)$")) |
        "\(.function) \(.calls) \(.module | sub(".*/"; ""))"] | sort[]' a.rec)" $'first 2 first.so\nsecond 2 second.so'
    same "$(steps a.rec)" 1001
}

@test "threads are recorded whole, and verdicts allow for their varying counts" {
    for run in base same; do tracemill record -o $run.rec ./subject threads 100; done
    tracemill record -o more.rec ./subject threads 110
    same "$(steps base.rec)" $((1001 + 4 * 500 * 100))
    same "$(query_json '[.notes[].code | select(test("thread"))] | unique | join(" ")' diff base.rec same.rec)" \
        'thread-spread-unknown threads-vary'
    tracemill convert base.rec -o base.pprof
    echo '<budgets><budget function="." max-growth="0%"/><budget measure="total" max-growth="0%"/></budgets>' >budgets.xml
    # These locks stand for contention, and add over 2% to the run.
    tracemill record -o near.rec ./subject threads 100 1000
    for run in same near; do tracemill check --budgets budgets.xml --base base.pprof --new $run.rec; done
    same "$(query_json '.verdict, (.rows[] | select(.function == "step").verdict)' diff base.rec more.rec)" $'slower\nslower'
}

@test "memory does not grow with the run" {
    need_plain_build
    need time
    for count in 500000 5000000; do
        command time -f %M -o $count.kb tracemill record -o a.rec ./subject long $count
    done
    same "$(steps a.rec)" 5001000
    (($(<5000000.kb) < $(<500000.kb) + 2000))
}

@test "its own failures are told apart, say what to do, and keep the old file" {
    refuses 127 'absent was not found' -o a.rec absent
    refuses 127 'put ./ before' -o a.rec subject
    echo text >text
    refuses 126 'Permission denied' -o a.rec ./text
    chmod +x text
    refuses 126 'neither an ELF executable nor a script' -o a.rec ./text
    refuses 125 'no program' -o a.rec
    refuses 125 '-o FILE is needed' ./subject
    refuses 125 'standard output is the program' -o - ./subject
    refuses 125 'part of the command' -o a.rec ./subject a.rec
    refuses 125 'cannot write' -o absent/a.rec ./subject
    refuses 125 'No space left' -o /dev/full ./subject
    refuses 125 'ld-linux-aarch64.so.1 is not under .' -o a.rec --sysroot . ./subject
    refuses 125 'did not start the program' -o a.rec --cpu abacus ./subject
    refuses 125 'install the package qemu-user' -o a.rec --qemu true ./subject
    run -125 env PATH=/absent "$BUILD/tracemill" record -o a.rec ./subject
    contains "$output" 'qemu-aarch64 was not found; install'
}

@test "the guide's gate passes the same program, and catches one added instruction" {
    ln -s "$DATA" .
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    sed -n '/^```sh$/,/^```$/{/^```/!p;}' "$ROOT/man/tracemill-counting.7.md" >commands
    run -0 bash -e commands
    same "${lines[-1]}" 'exit status 1'
    same "$(query_json '[.rows[] | select(.verdict == "slower" and .change > 1000) | "\(.function) \(.change)"][]' \
        diff base.rec new.rec)" 'checksum 100000'
    same "$(query '.rows[0].line' base.rec --view lines)" "$(grep -n 16777619 "$SOURCES/checksum.c" | cut -d: -f1)"
    tracemill record -o part.rec --function checksum ./base
    same "$(query .total part.rec)" "$(query '.rows[] | select(.function == "checksum").total' base.rec)"
}
