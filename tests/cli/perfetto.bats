#!/usr/bin/env bats
# The Perfetto reader, on traces that are built here.

load common
load perfetto

@test "ids mean something else after a clear, and samples stand for time" {
    build_trace t 'definitions([["main", "a"]], timebase=message(f2=250)), sample(1), sample(2),
        definitions([["main", 0x1f]], timebase=message(f2=250)), sample(3)'
    same "$(stacks t)" "main;a 2|main;libx.so+0x1f 1"
    same "$(query .total --metric cpu t)" 12000000
}

@test "samples of events are not time" {
    build_trace t 'definitions([["a"]], timebase=message(f1=1, f3=message(f1="sched:x"))), sample(1)'
    run -2 tracemill report --metric cpu t
}

@test "a long run of like packets gives each its own thread, stack and time" {
    build_trace t 'definitions([["a"], ["b"], ["c"]]),
        *(sample(i * 1000, 2 + i % 3, 10, 100 + i % 2 * 100) for i in range(6000)),
        *(packet(7000000, f66=message(f2=0, f3=0, f18=4)) for i in range(50))'
    same "$(stacks t)" "a 2000|b 2000|c 2000"
    same "$(rows '.tid, .self' --view threads t)" "100:3000 200:3000"
    same "$(stacks --since 3us --until 8us t)" "a 2|b 2|c 1"
    no_losses t
}

@test "deflate and Zstandard packets read as plain ones" {
    local inner='definitions([["a"]]) + sample(1) * 20000'
    build_trace deflated "packet(sequence=None, f50=zlib.compress($inner)), sample(2)"
    same "$(stacks deflated)" "a 20001"
    build_trace cut "packet(f50=zlib.compress($inner)[:-9]), definitions([['b']]), sample(2)"
    same "$(loss_codes cut)" trace-damaged
    need zstd
    build_trace zstd "packet(sequence=None, f133=subprocess.check_output('zstd', input=$inner))"
    same "$(stacks zstd)" "a 20000"
}

@test "times go through a chain of clocks, and through one that counts in steps" {
    build_trace t 'snapshot({MONOTONIC: 1000, BOOTTIME: 50000}), thread_track(1, 10, 10),
        packet(None, 5, f6=message(f1=[message(f1=64, f2=7, f3=1, f4=100), message(f1=3, f2=2000)])),
        track_event(1, 1, "outer", f58=64), track_event(2, 1, "inner", f58=64),
        track_event(51700, 1), track_event(3000, 1, f58=MONOTONIC)'
    same "$(rows '.function, .self' t)" "inner:400 outer:500"
}

@test "each time goes by the snapshots before it, on every link of a chain" {
    build_trace t 'snapshot({MONOTONIC: 1000, BOOTTIME: 5000}), snapshot({MONOTONIC: 2000, BOOTTIME: 7000}),
        snapshot({REALTIME: 100, MONOTONIC: 1100}), snapshot({REALTIME: 600, MONOTONIC: 1650}),
        thread_track(1, 10, 10), *(track_event(time, 1, name, f58=REALTIME) for time, name in
            [(200, "a"), (600, None), (700, "b"), (950, None), (150, "c"), (160, None)])'
    same "$(rows '.function, .self' t)" "a:450 b:1250 c:10"
}

@test "ids may be close together, far apart or huge, in any order" {
    build_trace t '*(part for ids in [[500, 3, 520, 2**64 - 1, 2**40, 90000, 0], [2**64 - 2, 1, 500]] for part in [
        packet(f13=CLEARED, f12=message(f5=[message(f1=i + 1, f2=f"f{i}") for i in range(7)],
            f6=[message(f1=id, f2=i + 1) for i, id in enumerate(ids)],
            f7=[message(f1=id, f2=id) for id in ids])), *(sample(1, id) for id in ids * 2 + [520])])'
    same "$(stacks t) $(loss_codes t)" "f0 4|f1 4|f2 5|f3 2|f4 2|f5 2|f6 2 stack-undefined"
}

@test "a reused pid is another process, wherever the file says so" {
    build_trace t 'definitions([["a"]]), sample(10), sample(20), sample(300),
        process(5, 10, "first"), process(200, 10, "second", parent=7)'
    same "$(rows '.process, .self' --view threads t)" "first:2 second:1"
    same "$(stacks --process second --until 1s t)" "a 1"
}

@test "a reused pid leaves the samples of other processes as they are" {
    build_trace t 'definitions([["a"]]), sample(10), sample(15, pid=20, tid=20), sample(16, 9, 20, 20),
        sample(20, 9), sample(300), sample(310, 9), sample(320, pid=20, tid=20),
        process(5, 10, "first"), process(5, 20, "other"), process(200, 10, "second", parent=7)'
    same "$(rows '.process, .self, .lost' --view threads t)" "first:1:1 other:2:1 second:1:1"
}

@test "after a clear, the same ids may mean other frames" {
    build_trace t 'definitions([["a", "b"], [16]]), sample(1), sample(2, 3),
        definitions([["b", "c"], [16]], "/liby.so"), sample(3), sample(4, 3),
        definitions([["a", "b"]]), sample(5), sample(6, 3)'
    same "$(stacks t)" "a;b 2|b;c 1|libx.so+0x10 1|liby.so+0x10 1"
}

@test "the device is named by its kernel if the fingerprint is an error message" {
    build_trace t 'packet(f45=message(f1=message(f1="Linux", f3="5.10", f4="x86_64"),
        f2="Must use __system_property_read_callback() to read")), definitions([["a"]]), sample(1)'
    contains "$(tracemill info t)" "Linux 5.10 on x86_64"
}

@test "the kernel's events name threads and tell their lives apart" {
    build_trace t 'definitions([["a"]]), sample(20, tid=11), sample(60, tid=11), sample(70, tid=11),
        bundle(kernel_event(10, 10, f235=message(f1=11, f2="old", f3=0x10000)),
            kernel_event(30, 1, f240=message(f2=11)),
            kernel_event(40, 10, f235=message(f1=11, f2="young", f3=0x10000)),
            kernel_event(50, 11, f236=message(f1=11, f3="renamed")),
            kernel_event(55, 1, f4=message(f1="x", f2=1, f5="last", f6=11)))'
    same "$(rows '.thread, .self' --view threads t)" "last:2 old:1"
}

@test "appended symbols bring inlined frames, and a mapping real names" {
    build_trace t 'definitions([["main", 0x20]]), sample(1),
        definitions([["a.b", "a.c"]], "/data/app/~~x==/com.app-y==/oat/base.odex"), sample(2),
        packet(sequence=None, f61=message(f1="/system/lib64/libx.so", f2=b"\xab\xcd",
            f3=message(f1=0x20, f2=[message(f1="inner"), message(f1="outer")]))),
        packet(sequence=None, f64=message(f1="com.app", f3=message(f1="a", f2="app.Cart",
            f4=[message(f1="b", f2="add"), message(f1="c", f2="app.Item.price")])))'
    same "$(stacks t)" "app.Cart.add;app.Item.price 1|main;outer;inner 1"
}

@test "a JIT map names anonymous code" {
    build_trace t 'definitions([[0x10]], "/memfd:jit-cache (deleted)"), sample(1)'
    echo '7000 100 app.Hot.loop' >perf-10.map
    same "$(stacks --jit-map perf-10.map t)" "app.Hot.loop 1"
}

@test "Chrome's samples and StackSample are samples too" {
    build_trace t 'definitions([["a"], ["b"]]), packet(f44=message(f1=5, f2=6, f5="ui", f6=1000)),
        packet(f13=NEEDS_STATE, f54=message(f1=[2, 3, 3], f2=[10, 10, 10]))'
    same "$(stacks --thread ui --since 10us t)" "b 2"
    build_trace t 'definitions([["a"]]), packet(1, f135=message(f1=message(f2=5, f3=6), f6=2,
            f9=message(f3=1, f5=1000), f11=7)),
        packet(2, f135=message(f5=message(f1=[message(f1="x"), message(f1="y")])))'
    same "$(stacks t)" "a 1|x;y 1"
    same "$(query .total --metric cpu t)" 7000
}

@test "slices are sorted across CPUs, and one that never ends is kept apart" {
    build_trace t 'bundle(atrace(30, 10, "E|10"), atrace(60, 10, "B|10|draw"), atrace(100, 11, "E")),
        bundle(atrace(10, 10, "B|10|draw"), atrace(20, 10, "I|10|a|b"), cpu=1)'
    same "$(rows '.function, .calls, .self' t)" "a|b:1:0 draw (unfinished):1:0 draw:1:20"
}

@test "frame numbers are folded, and other numbers are not" {
    build_trace t 'bundle(*(atrace(1, 10, "I|10|" + name) for name in ["Choreographer#doFrame 7665",
        "Choreographer#doFrame 7666", "commit 81 vsyncIn 15.9ms", "Handler: #7"]))'
    same "$(rows '.function, .calls' t)" "Choreographer#doFrame:2 Handler: #7:1 commit N vsyncIn Nms:1"
    same "$(query '.rows | length' --raw t)" 4
}

@test "binder and the kernel's markers share the thread's stack" {
    build_trace t 'bundle(atrace(0, 10, "B|10|ask"),
        kernel_event(10, 10, f50=message(f1=1, f3=20)), kernel_event(15, 21, f51=message(f1=1)),
        kernel_event(16, 21, f331=message(f1=1, f2="gpu", f3=20)), kernel_event(18, 21, f331=message(f1=2)),
        kernel_event(25, 21, f50=message(f1=2, f5=1)), kernel_event(30, 10, f51=message(f1=2)),
        kernel_event(31, 10, f50=message(f1=3)), kernel_event(34, 10, f486=message(f1=0x7205)),
        atrace(40, 10, "E"))'
    same "$(rows '.function, .self' t)" "ask:17 binder reply:8 binder transaction:23 gpu:2"
}

@test "--during keeps the samples inside slices, async ones too" {
    build_trace t 'definitions([["a"], ["b"]]), sample(5), sample(15, 3), sample(35), sample(50, 3),
        bundle(atrace(10, 10, "B|10|draw"), atrace(20, 10, "E"),
            atrace(30, 7, "S|7|launching: app|1"), atrace(40, 8, "F|7|launching: app|1"))'
    same "$(stacks --during draw t)" "b 1"
    same "$(stacks --during launching t)" "a 1"
    same "$(stacks --source slices t)" "draw 10"
}

@test "the log in a trace tells when tests ran" {
    build_trace t 'snapshot({REALTIME: 10**18, BOOTTIME: 0}), definitions([["a"], ["b"]]),
        sample(10**9), sample(3 * 10**9, 3), sample(5 * 10**9),
        packet(sequence=6, f39=message(f1=[message(f2=10, f3=11, f5=10**18 + time * 10**9,
            f6="TestRunner", f8=word + ": adds(app.CartTest)")
            for time, word in [(2, "started"), (4, "finished")]]))'
    same "$(stacks --test adds t)" "b 1"
}

@test "joined sessions keep their threads apart, and samples outrank earlier slices" {
    cat "$DATA"/perfetto/darkroom{,-slower,}.pftrace >joined
    same "$(query '.rows | group_by(.recording) | map(map(.self) | add) | join(" ")' \
        --view threads joined)" "1906 2341 1906"
    no_losses joined
    build_trace slices 'snapshot({BOOTTIME: 10**15}), bundle(atrace(1, 1, "B|1|x"), atrace(9, 1, "E"))'
    same "$(cat slices joined | query .total -)" 6153
}

@test "what cannot be read is named" {
    build_trace heap 'packet(1, f56=message(f1=10))'
    run -3 tracemill report heap
    contains "$output" "Java heap dump"
    run -3 tracemill report --source methods "$DATA/perfetto/darkroom.pftrace"
    contains "$output" "no method trace"
    printf '\n\xff\xff\xff\xff\x07\x08\x01' >huge
    run -3 tracemill report huge
    contains "$output" "which is the limit"
}

@test "a slice that never ends has only its callees' time, which keep their places" {
    build_trace t 'bundle(atrace(0, 10, "B|10|loop")), slices((100, 110), (500, 520)),
        bundle(atrace(900, 11, "B|10|idle"), atrace(1000, 12, "I|10|x"))'
    same "$(stacks t)" "loop (unfinished);draw 30"
    same "$(stacks --since 200ns t)" "loop (unfinished);draw 20"
    tracemill convert -o again.pftrace t
    same "$(rows '.function, .calls, .total' again.pftrace)" \
        "draw:2:30 idle (unfinished):1:0 loop (unfinished):1:30 x:1:0"
    same "$(rows 'select(.function == "draw") | .start' --view calls again.pftrace | xargs)" "100 500"
}

@test "a time with no clock is on BOOTTIME, whichever is the trace's clock" {
    build_trace t 'packet(sequence=1, f6=message(f2=MONOTONIC, f1=[message(f1=BOOTTIME, f2=1000),
        message(f1=MONOTONIC, f2=400)])), packet(1000, 1, f69=message(f2=1)), slices((1010, 1020))'
    same "$(stacks t)" "draw 10"
}

@test "the clone of a session continues it" {
    local start='packet(sequence=1, f89=message(f1=1, f2=7)), definitions([["a"]]), sample(1)'
    build_trace t "$start, packet(sequence=1, f89=message(f1=2, f2=7)), sample(2)"
    same "$(stacks t)$(loss_codes t)" "a 2"
    build_trace t "$start, packet(sequence=1, f89=message(f1=1, f2=8)), sample(2)"
    same "$(stacks t)" "a 1"
}

@test "an appended mapping picks methods by line, and goes by the package of the process" {
    local mapping='packet(sequence=None, f64=message(f1="com.app", f3=message(f1="a", f2="app.Cart",
        f4=[message(f1="b", f2=name, f3=line, f4=line, f5=50)
            for name, line in [("add", 1), ("round", 2), ("total", 2)]])))'
    build_trace t "definitions([['a.b']], '/[anon_shmem:dalvik-jit-code-cache]'), sample(1),
        sample(2, pid=20, tid=20), process(0, 10, 'com.app:sync'), process(0, 20, 'com.other'), $mapping"
    same "$(query '[.rows[].function] | sort | join(" ")' t)" "a.b app.Cart.add|total"
    build_trace t "definitions([[32]], '/data/app/com.app-1/base.apk'), sample(1), $mapping,
        packet(sequence=None, f61=message(f1='/data/app/com.app-1/base.apk', f2=b'\xab\xcd',
            f3=message(f1=32, f2=message(f1='a.b', f3=2))))"
    same "$(stacks t)" "app.Cart.total;app.Cart.round 1"
}

@test "a dex frame's address counts from the start of its mapping" {
    same "$(rows '.line, .self' --view lines --dex "$DATA/java/dex-in-apk.apk" \
        "$DATA/java/dex-in-apk.pftrace")" 40:100
}

@test "the views of calls show the length of a slice that never ends as unknown" {
    build_trace t 'bundle(atrace(0, 10, "B|10|loop")), slices((100, 110), (500, 520))'
    same "$(rows '.function, .start, .duration, .unfinished' --view calls t)" \
        "draw:100:10:false draw:500:20:false loop (unfinished):0:null:true"
    same "$(rows '.function, .calls, .total' --view latency t)" "draw:2:30 loop (unfinished):1:null"
}

@test "track events have the CPU time of their thread's clock" {
    # Track 2 counts steps of microseconds, from 0 again after each clearing. An instant has a step too.
    local clear='packet(0, 5, f13=CLEARED, f59=message(f11=message(f11=1, f31=2)))'
    build_trace counter "$clear, thread_track(1, 10, 10), packet(0, 5, f60=message(f1=2, f5=1, f8=message(f1=1, f4=1000, f5=1))),
        packet(10000, 5, f11=message(f9=1, f23='a', f12=70)), packet(20000, 5, f11=message(f9=3, f23='i', f12=2)),
        $clear, packet(30000, 5, f11=message(f9=2, f12=75))"
    same "$(stacks --metric cpu counter)" "a 5000"
    build_trace legacy "packet(0, 5, f13=CLEARED, f44=message(f1=10, f2=10, f6=100, f7=50)),
        packet(None, 5, f11=message(f1=1, f2=1, f23='a', f6=message(f2=ord('B')))),
        packet(None, 5, f11=message(f1=1, f2=1, f23='b', f6=message(f2=ord('X'), f3=5, f4=2))),
        packet(None, 5, f11=message(f1=20, f17=58, f6=message(f2=ord('E'))))"
    same "$(stacks --metric cpu legacy)" "a 5000|a;b 2000"
}

@test "Chrome's async steps and instants are async slices" {
    build_trace t "packet(0, 5, f13=CLEARED, f44=message(f1=10, f2=10)),
        *(packet(time, 5, f11=message(f23=name, f6=message(f2=ord(phase), f6=3, f14=scope))) for time, name, phase, scope in
          [(1, 'own', 'I', 3), (2, 'load', 'S', None), (3, 'step', 'T', None), (4, 'mark', 'n', None), (5, 'load', 'F', None), (6, 'all', 'I', 1)])"
    same "$(rows '.function, .calls' --source async t)" "all:1 load:1 mark:1 step:1"
    same "$(query '.notes[] | select(.code == "async-slices-left-out").count' t)" 4
}

@test "a process with the pid 0 keeps its name, as in Gradle's traces" {
    build_trace t "packet(0, 5, f60=message(f1=0, f3=message(f1=0, f6='build'))), thread_track(1, 0, 1),
        track_event(10, 1, 'a'), track_event(30, 1)"
    same "$(rows .process --view threads t)" build
}
