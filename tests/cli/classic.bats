#!/usr/bin/env bats
# The classic programs against the output of the old ones, on the example and on the corpus.
# shellcheck disable=SC2154 # run sets stderr
load common
load classic

@test "the example gives what the old programs give, without post_trace" {
    use_example
    for program in read_pid exc_dump profile_pid bbprof bb2sym profile_trace bb_dump read_trace; do
        same_as_old "$program" 2>errors || {
            cat errors
            false
        }
        [ ! -s errors ]
    done
    same "$(classic bb_dump | sha256sum | cut -d ' ' -f 1)" "$(cut -d ' ' -f 1 "$OLD/bb_dump.sha256")"
    same "$(classic read_trace | wc -l)" "$(cut -d ' ' -f 2 "$OLD/read_trace.sha256")"
    run -0 classic check_trace
    [ -z "$output" ]
}

@test "instructions are spelled, and calls with their targets" {
    need_feature CAPSTONE
    use_example
    classic read_trace >listing
    # ARM and Thumb "bx lr", and the server's system call.
    grep -Eq ' e12fff1e .* bx lr$' listing
    grep -Eq '     4770 .* bx lr$' listing
    grep -Eq ' (ef000000|    df00) .* svc #0$' listing
    # Every ARM call arrives where the next line is.
    same "$(awk 'wanted { sub(/^0+/, "", $3); print ("#0x" $3 == wanted) } { wanted = "" }
        $4 ~ /^eb/ && length($4) == 8 { wanted = $NF }' listing | grep -c 0)" 0
}

@test "filters choose tasks and functions, and keep their cycles" {
    use_example
    same "$(classic profile_trace -i fib | rows)" "66626 fib"
    same "$(classic profile_trace -i :kernel | rows)" "$(old profile_trace | grep ' k ' | rows)"
    same "$(classic profile_trace -e :kernel -e fib | rows)" \
        "$(old profile_trace | grep -v ' k \| fib$' | rows)"
    same "$(classic profile_trace -i :libs | rows)" "$(old profile_trace | grep Server | rows)"
    same "$(classic profile_trace -i :kernel -e schedule | rows)" \
        "$(old profile_trace | grep ' k ' | grep -v schedule | rows)"
    same "$(classic profile_trace -l :kernel | rows | grep :kernel)" \
        "$(old profile_trace | awk '$5 == "k" { sum += $2 } END { print sum, ":kernel" }')"
    classic bb_dump | tail -n +2 >all
    same "$(classic bb_dump -i 2 | tail -n +2)" "$(awk '$3 == 2' all)"
    same "$(classic bb_dump -e 1 -e 2 | tail -n +2)" "$(awk '$3 == 0' all)"
    same "$(classic bb2sym -i checksum | tail -n +2)" "$(old bb2sym | grep ' checksum$')"
    run --separate-stderr -0 classic profile_trace -i fibb
    contains "$stderr" "no function that ran is called 'fibb'"
    run --separate-stderr -0 classic profile_trace -i 0 -i 2 -e 99
    same "$stderr" "profile_trace: no task in the trace has the pid 99"
}

@test "read_trace starts at a time, given in the old way or plainly" {
    use_example
    classic read_trace | awk '$1 >= 90001' >wanted
    same "$(classic read_trace -- -s 90001)" "$(cat wanted)"
    same "$(classic read_trace -s 0x15f91)" "$(cat wanted)"
    run -1 classic read_trace -s soon
    contains "$output" "'soon' is not a number of cycles"
}

@test "--exact accounts for every cycle and every execution" {
    use_example
    same "$(profile_pid --exact "$TRACE" | awk 'NR > 1 { sum += $3 } END { print sum }')" 92456
    bbprof --exact "$TRACE" >blocks
    same "$(awk '/^bb/ { runs += $8; cycles += $10; next } { each += $1 }
        END { print runs, cycles, each }' blocks)" "18072 92456 92456"
    same "$(awk '/^bb/ && $8 { print $2, $8 }' blocks | sort -n)" \
        "$(classic bb_dump | awk 'NR > 1 { n[$2]++ } END { for (b in n) print b, n[b] }' | sort -n)"
    same "$(classic bb2sym --exact | wc -l)" "$(awk '/^bb/ && $8 && $4 != "0x0,"' blocks | wc -l |
        awk '{ print $1 + 1 }')"
}

@test "headings appear on a terminal only" {
    need script
    use_example
    contains "$(script -qec "bbprof '$TRACE'" /dev/null)" "cycles address"
    contains "$(script -qec "read_pid '$TRACE'" /dev/null)" "CYCLE"
    contains "$(script -qec "check_trace -r '$SYMBOLS' '$TRACE' '$KERNEL'" /dev/null)" \
        "The files agree on 18,071 block executions"
}

@test "each program explains itself, and fails with status 1" {
    use_example
    for program in bb2sym bb_dump bbprof check_trace exc_dump post_trace profile_pid \
        profile_trace read_pid read_trace; do
        run -0 "$program" --help
        contains "$output" "Usage: $program"
        run -1 "$program"
        contains "$output" "trace directory"
        TRACE=absent run -1 classic "$program"
        contains "$output" "absent: there is no such trace directory"
    done
    run -1 classic bb_dump -e :kernal
    contains "$output" "':kernal' is neither :kernel nor :libs"
    run -1 classic bb_dump -l fib
    run -1 read_pid .
    contains "$output" "qtrace.pid is missing"
}

@test "missing symbols are named, and cost no cycles" {
    use_example
    cp "$TRACE"/qtrace.{bb,exc,pid,method,static} .
    TRACE=. SYMBOLS=nowhere KERNEL=no-kernel run --separate-stderr -0 classic profile_trace
    contains "$output" "total cycles: 92456"
    contains "$stderr" "no-kernel: there is no such file"
    contains "$stderr" "nowhere: there is no such directory"
    contains "$stderr" "no ELF file was found for /bin/client"
    contains "$stderr" "the Java methods of /app/server.jar have no names"
}

@test "a closed pipe is quiet, and a full disk is not" {
    use_example
    same "$(trap '' PIPE && classic read_trace 2>errors | head -n 1 | cut -c 1-4)" "1 p0"
    [ ! -s errors ]
    [ -w /dev/full ] || skip "there is no /dev/full"
    for program in read_trace bb_dump bbprof read_pid; do
        status=0
        classic "$program" >/dev/full 2>errors || status=$?
        same "$status" 1
        contains "$(cat errors)" "cannot write standard output"
    done
}

@test "corpus: programs without symbols equal the old ones" {
    for name in calls ipc methods armv7 nopaths windows deep empty; do
        use_corpus "$name"
        for program in read_pid exc_dump profile_pid; do
            same_as_old "$program"
        done
        [ "$name" = armv7 ] || same_as_old bbprof
        copy_trace
        same_as_old post_trace
        head -c 88 "$TRACE/qtrace.static" | cmp - "$OLD/post_trace.header"
        classic check_trace
    done
}

@test "corpus: names equal the old ones, but for the routine that they misname" {
    for name in calls windows deep empty; do
        use_corpus "$name"
        same "$(classic bb2sym | sed s/kuser_get_tls/kuser_cmpxchg/)" "$(old bb2sym)"
        same_as_answer "$(classic profile_trace | rows | grep -v kuser_)" \
            "$(old profile_trace | rows | grep -v kuser_)"
        same "$(classic bb_dump | sed s/kuser_get_tls/kuser_cmpxchg/ | sha256sum | cut -c 1-64)" \
            "$(cut -c 1-64 "$OLD/bb_dump.sha256")"
        same_as_old read_trace
    done
    use_corpus calls
    same "$(classic bb_dump -i '(kuser_get_tls)' | grep -c 0xffff0fe0)" 4
    contains "$(classic bb2sym -m)" " _Z"
}

@test "corpus: Java methods and unloaded libraries keep their time" {
    for name in methods ipc vmstart; do
        use_corpus "$name"
        classic profile_trace >"$name"
        same "$(rows <"$name" | awk '{ sum += $1 } END { print sum + 1 }')" \
            "$(classic bb_dump -i '(bootloader_start)' | awk 'END { print $1 }')"
    done
    grep -q ' org.example.orders.Orders.fib(I)I$' vmstart
    grep -q ' alpha_step$' ipc
    use_corpus methods
    same "$(rows <methods | grep -Fxf <(old profile_trace | rows))" "$(old profile_trace | rows)"
    same_as_old bb_dump
    same_as_old read_trace
    contains "$(classic bb2sym)" " /system/app/Orders.apk org.example.orders.Orders."
}

@test "corpus: Thumb-2 adds up, and paths that were lost are recovered" {
    use_corpus armv7
    same "$(bbprof --exact "$TRACE" | awk '!/^bb/ { sum += $1 } END { print sum }')" \
        "$(old profile_trace | awk -F '[ ,]+' 'NR == 1 { print $6 }')"
    # Block 3875 is stored with three stale slots in front of its four.
    contains "$(bbprof --exact "$TRACE" | grep '^bb 3875 ')" "insns: 4 "
    use_corpus nopaths
    same "$(classic profile_trace -i fib | rows)" "38470 fib"
    KERNEL=$KERNEL-armv7 run -1 classic check_trace
    contains "$output" "is not the kernel that ran"
}

@test "corpus: killed traces are read as far as they go" {
    use_corpus killed
    same "$(read_pid "$TRACE" | grep -c '^t')" 849
    same "$(exc_dump "$TRACE" | wc -l)" 4601
    run --separate-stderr -0 classic profile_trace
    contains "$output" "total cycles: 12984906"
    contains "$stderr" "qtrace.pid is cut off after 849 records; after cycle 4,641,666"
    contains "$stderr" "qtrace.static lacks block 7084"
    use_corpus killed-early
    same "$(classic bb_dump | awk 'NR == 2 { print $3; exit }')" -1
    contains "$(classic bb2sym)" " /system/bin/crunch "
    run -1 classic check_trace
    contains "$output" "qtrace.pid is empty"
}

@test "corpus: boot" {
    use_corpus boot
    same_as_old bbprof
    same_as_old post_trace
    # The old ones take a VM's false first method for all that it runs.
    same "$(classic profile_trace -i quicksort | rows)" "$(old profile_trace | rows | grep ' quicksort$')"
    same "$(classic bb2sym | cut -c 1-30)" "$(old bb2sym | cut -c 1-30)"
}
