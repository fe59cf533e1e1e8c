#!/usr/bin/env bats
# Reading emulator traces. True counts come from truth.tsv, and cycles from the old qtools' output.

load common
load qtrace

truth() {
    python3 "$BATS_TEST_DIRNAME/truth.py" "$@"
}

note() {
    query ".notes[] | select(.code == \"$1\") | .kind + \": \" + .message + \" \" + .advice" "${@:2}"
}

blank_paths() {
    python3 "$BATS_TEST_DIRNAME/blank_paths.py" <"$1/qtrace.pid" >blanked
    mv -f blanked "$1/qtrace.pid"
}

@test "every call and edge of the example is the true one" {
    same "$(truth "$BARE/truth.tsv" "$BARE")" "20 functions and 21 edges"
}

@test "cycles, instructions and the kernel's share are those of the old tools" {
    same "$(query .total "$BARE")" 92456
    same "$(query .total "$BARE" --metric instructions)" 55879
    same "$(query '.rows[] | select(.function | test("^(fib|checksum|swi_entry)$")) | .self' "$BARE" | xargs)" "66626 10002 3034"
    same "$(query .total "$BARE" --metric kernel)" \
        "$(awk '$5 == "k" { sum += $2 } END { print sum }' "$BARE/expected/profile_trace.txt")"
}

@test "threads have the cycles of the blocks that the old bb_dump lists for them" {
    same "$(query '.rows[] | "\(.tid) \(.thread) \(.self)"' "$BARE" --view threads)" \
        "$(printf '1 client 84502\n2 server 7811\n0 boot 143')"
}

@test "a system call's work lies under the call that made it, and an interrupt says so" {
    tracemill convert "$BARE" --to folded -o stacks
    grep -q '^_start;main;compute_remotely;send;(system call);swi_entry;do_syscall;sys_send ' stacks
    grep -q ';(interrupt);irq_entry;do_timer ' stacks
    grep -q '^_start;main;finish;checksum ' stacks
    run -1 grep from_arm stacks
}

@test "--frames chooses between Java and native frames" {
    contains "$(tracemill convert "$BARE" --to folded -o -)" 'example.Server.handle;example.Server.fib;fib_loop '
    same "$(query '[.rows[].function] | sort | join(" ")' "$BARE" --frames java)" \
        "example.Server.check example.Server.fib example.Server.handle"
    contains "$(note outside-java "$BARE" --frames java)" "no Java method was running"
    same "$(query '[.rows[] | select(.signature != "")] | length' "$BARE" --frames native)" 0
}

@test "a trace reads alike after post_trace, gzipped, and without qtrace.insn" {
    copy_bare
    dd if="$BARE/expected/post_trace.header" of=trace/qtrace.static conv=notrunc status=none
    rm trace/qtrace.insn
    gzip trace/qtrace.*
    same "$(tracemill report trace --format tsv)" "$(tracemill report "$BARE" --format tsv)"
}

@test "a missing file gives addresses, the same counts, and the paths that were tried" {
    copy_bare
    rm trace/symbols/bin/client
    same "$(query '.rows[] | select(.function == "client+0x8014") | "\(.calls) \(.self)"' trace)" "3176 66626"
    contains "$(note missing-names trace)" trace/symbols/bin/client
}

@test "a file with other code is the wrong build, and its names are not used" {
    copy_bare
    cp trace/symbols/bin/server trace/symbols/bin/client
    contains "$(note wrong-build trace)" "trace/symbols/bin/client is the wrong build for /bin/client"
    same "$(query '[.rows[] | select(.module == "/bin/client") | .function | startswith("client+0x")] | unique[]' trace)" true
}

@test "a list of methods from another build gives no wrong name" {
    copy_bare
    sed -i 's/^0x00000180/0x00000178/' trace/qtrace.dexlist
    contains "$(note wrong-build trace)" "/app/server.jar is from the wrong build: it lacks 1 method that ran"
    same "$(query '[.rows[].function] | sort | join(" ")' trace --frames java)" \
        "example.Server.check example.Server.handle server.jar+0x180"
}

@test "among namesakes, the file that holds the recorded code is chosen" {
    copy_bare
    mkdir -p other/bin
    cp trace/symbols/bin/server other/bin/client
    same "$(truth "$BARE/truth.tsv" trace --symbols other)" "20 functions and 21 edges"
}

@test "without paths, programs and archives are found by what ran in them" {
    copy_bare
    blank_paths trace
    same "$(truth "$BARE/truth.tsv" trace)" "20 functions and 21 edges"
    contains "$(note paths-recovered trace)" "/app/server.jar, /bin/client, /bin/server"
}

@test "without paths, a file that only begins like the program is not taken for it" {
    copy_bare
    blank_paths trace
    mv trace/symbols/bin/client trace/symbols/bin/lookalike
    dd if=/dev/zero of=trace/symbols/bin/lookalike bs=1 seek=136 count=96 conv=notrunc status=none
    same "$(query '.rows[] | select(.calls == 3176) | .function' trace)" client+0x8014
    prints_nothing note wrong-build trace
}

@test "without paths, methods that fit two lists get no names" {
    copy_bare
    blank_paths trace
    sed 's/server.jar/other.jar/' "$BARE/qtrace.dexlist" >>trace/qtrace.dexlist
    same "$(query '[.rows[].module] | unique[]' trace --frames java)" "[dex]"
}

@test "without qtrace.pid, functions are found by their code and keep their cycles" {
    copy_bare
    : >trace/qtrace.pid
    same "$(loss_codes trace)" task-events-cut
    contains "$(note task-events-cut trace)" "Java methods are missing"
    same "$(query '.rows[] | select(.function == "fib") | "\(.module) \(.self)"' trace)" "/bin/client 66626"
    same "$(query '.rows[] | "\(.thread) \(.self)"' trace --view threads)" "(unknown task) 92456"
    run -1 tracemill report trace --strict
}

@test "files of two traces are not mixed silently" {
    copy_bare
    printf '\x20' | dd of=trace/qtrace.exc bs=1 seek=6 conv=notrunc status=none
    contains "$(note exceptions-cut trace)" "does not agree with qtrace.bb"
}

@test "a trace that was never switched on says how to do that" {
    copy_bare
    printf '\0\1\0\0\0\0' >trace/qtrace.bb
    contains "$(note never-traced trace)" "loss: Tracing was never switched on"
    contains "$(note never-traced trace)" Debug.startNativeTracing
    run -3 tracemill convert trace -o out.trace
    contains "$output" "never switched on"
    [ ! -e out.trace ]
}

@test "what cannot be read at all names the file and the cause" {
    copy_bare
    printf '\7' | dd of=trace/qtrace.static bs=1 seek=16 conv=notrunc status=none
    run -3 tracemill report trace
    contains "$output" "trace/qtrace.static: byte 16 says version 7"
    cp "$BARE/qtrace.static" trace
    rm trace/qtrace.bb
    run -3 tracemill report trace
    contains "$output" "qtrace.bb is missing"
    run -3 tracemill report "$BARE/qtrace.static"
    contains "$output" "give the directory"
}

@test "tracedmdump finds a trace, its symbols and the kernel in an Android tree" {
    copy_bare
    mkdir -p top/out/traces top/prebuilts/qemu-kernel/arm
    mv trace/symbols/kernel top/prebuilts/qemu-kernel/arm/vmlinux-qemu
    mv trace/symbols top/out/symbols
    mv trace top/out/traces/foo
    ANDROID_PRODUCT_OUT=$PWD/top/out ANDROID_BUILD_TOP=$PWD/top run -0 tracedmdump foo
    contains "$output" "traceview $PWD/top/out/traces/foo/dmtrace"
    tracemill convert "$BARE" --clock cpu -o expected.trace
    cmp top/out/traces/foo/dmtrace expected.trace
    grep -q compute_remotely top/out/traces/foo/dmtrace.html
    run -3 tracedmdump foo
    contains "$output" "ANDROID_PRODUCT_OUT is not set"
}

@test "tracedmdump and q2dm write the same outside a tree" {
    copy_bare
    mv trace/symbols names
    tracedmdump trace --symbols names --kernel names/kernel
    q2dm -r names trace names/kernel out.trace
    cmp trace/dmtrace out.trace
    same "$(sed -n 2p out.trace)" 2
}

@test "q2dm includes, excludes and lumps" {
    names() {
        q2dm "$@" "$BARE" "$BARE/symbols/kernel" out.trace 2>/dev/null
        sed -n '/^\*methods/,/^\*end/p' out.trace | cut -sf 3 | sort -u | xargs
    }
    same "$(names -i fib -i add)" "add fib"
    same "$(names -i 1 -e :kernel -l compute_locally -e add)" \
        "_start checksum compute_locally compute_remotely finish main receive send"
    same "$(names -e 1 -e 2 -l :kernel)" :kernel
    run -0 q2dm -e 99 -e 2 -l fob -l fib "$BARE" "$BARE/symbols/kernel" out.trace
    same "$(grep -o -- '-. [^ ]* matches nothing' <<<"$output")" $'-e 99 matches nothing\n-l fob matches nothing'
    run -1 q2dm -l :nonsense "$BARE" "$BARE/symbols/kernel" out.trace
    run -1 q2dm "$BARE"
}

@test "corpus: every native count and edge is the true one" {
    need_corpus
    for name in calls ipc armv7 nopaths windows deep; do
        corpus_trace "$name"
        run -0 truth "$CORPUS/qtrace/$name/truth.tsv" "${TRACE[@]}"
        [[ $output =~ ^[0-9]+\ functions\ and\ [0-9]+\ edges$ ]]
        no_losses "${TRACE[@]}"
    done
    contains "$(note paths-recovered "$CORPUS/qtrace/nopaths")" /system/lib/libcalc.so
}

@test "corpus: Java counts are true, but for the entry that Dalvik did not record" {
    need_corpus
    for name in methods vmstart; do
        corpus_trace "$name"
        sed '/Book.<init>/s/\t2\t/\t1\t/' "$CORPUS/qtrace/$name/truth.tsv" >truth.tsv
        same "$(truth truth.tsv "${TRACE[@]}")" "20 functions and 0 edges"
    done
}

@test "corpus: without paths, two libraries at one address and two archives are told apart" {
    need_corpus
    for name in ipc methods; do
        mkdir "$name"
        ln -s "$CORPUS/qtrace/$name"/{qtrace.*,symbols} "$name"
        blank_paths "$name"
    done
    same "$(truth "$CORPUS/qtrace/ipc/truth.tsv" ipc)" "39 functions and 55 edges"
    sed '/Book.<init>/s/\t2\t/\t1\t/' "$CORPUS/qtrace/methods/truth.tsv" >truth.tsv
    same "$(truth truth.tsv methods)" "20 functions and 0 edges"
}

@test "corpus: boot has the true counts, and its stacks do not pile up" {
    need_corpus
    need_plain_build
    corpus_trace boot
    # The truth leaves out the VM, which calls these too.
    grep -v '^function.*(kuser)' "$CORPUS/qtrace/boot/truth.tsv" >truth.tsv
    same "$(truth truth.tsv "${TRACE[@]}")" "130 functions and 194 edges"
    # The deepest true stack is descend(100), below ld_start, _start, main and run_recursion.
    [ "$(tracemill convert "${TRACE[@]}" --to folded -o - | awk -F';' 'NF > most { most = NF } END { print most }')" -lt 130 ]
    # The linker's file has only debug information. Its ELF header gives this entry point.
    contains "$(query '.rows[].function' "${TRACE[@]}")" linker+0xb0001000
}

@test "corpus: the threads of ipc add up, and callers from before the start are found" {
    need_corpus
    corpus_trace ipc
    same "$(query '[.rows[].self] | add' "${TRACE[@]}" --view threads)" 4488746
    corpus_trace windows
    contains "$(tracemill convert "${TRACE[@]}" --to folded -o -)" $'\nouter;middle;inner;seen_first;seen_leaf '
}

@test "corpus: killed traces give all up to the first missing block" {
    need_corpus
    corpus_trace killed
    same "$(query .total "${TRACE[@]}")" 12984906
    same "$(query '[.rows[] | select(.tid) | .self] | add < 4641700' "${TRACE[@]}" --view threads)" true
    contains "$(loss_codes "${TRACE[@]}")" "task-events-cut trace-cut"
    corpus_trace killed-early
    same "$(query '.total, (.rows[] | select(.function == "fib" and .module == "/system/bin/calls") | .calls)' "${TRACE[@]}" | xargs)" "3438700 1973"
}
