#!/usr/bin/env bats
# The views binder and locks.

load common
load perfetto
load waits

@test "binder calls and lock waits are trace_processor's" {
    for name in made-android14 made-android9; do
        for part in binder locks; do
            matches_answers "$part" "$DATA/waits/$name.pftrace.gz" "$DATA/waits/$name.waits.json"
        done
    done
}

@test "binder calls and lock waits are trace_processor's on real devices" {
    need_corpus
    for name in android11-cold-{none-0,profile-1} android13-startup studio-system; do
        for part in binder locks; do
            matches_answers "$part" "$(device_trace "$name")" "$CORPUS/waits/$name.waits.json"
        done
    done
    for part in binder locks; do
        matches_answers "$part" "$CORPUS"/waits/android11-cold-none-0-text.{html.gz,waits.json} 200
    done
}

CALLS='process(100, 7, "app"), process(100, 9, "server"), bundle(
    *binder_call(100, 130, 7, 9, "AIDL::java::IWindow::relayout::server"),
    *binder_call(200, 230, 7, 9, "AIDL::java::IWindow::relayout::server"),
    *binder_call(300, 350, 7, 9, "HIDL::IPower::boost::server"), *binder_call(400, 500, 7, 9),
    binder_send(600, 7, 600, flags=1), binder_receive(610, 9, 600))'

@test "a row of binder names its top method, and --by-method lists all" {
    build_trace t "$CALLS"
    same "$(rows '.process, .server, .calls, .total, .max, .interface, .function, .function_total' --view binder t)" \
        app:server:4:210:100:IWindow:IWindow.relayout:60
    same "$(rows '.function, .calls, .total' --view binder --by-method t)" \
        "IPower.boost:1:50 IWindow.relayout:2:60 null:1:100"
    same "$(rows '.calls, .total' --view binder --function '^IWindow' t)" 2:60
}

@test "a method is named by the stub of its own side, not by a call that the server makes" {
    build_trace t 'process(100, 7, "app"), process(100, 9, "server"), bundle(
        *binder_call(100, 130, 7, 9, "HIDL::IComposer::present::client"),
        *binder_call(200, 240, 7, 9, "HIDL::IMapper::lock::passthrough"),
        *binder_call(300, 350, 7, 9, "AIDL::cpp::IGpu::load::cppServer"),
        atrace(399, 7, "B|7|AIDL::cpp::IGpu::save::cppClient"), *binder_call(400, 420, 7, 9), atrace(421, 7, "E"))'
    same "$(rows '.function, .calls, .total' --view binder --by-method t)" \
        "IGpu.load:1:50 IGpu.save:1:20 null:2:70"
}

@test "a binder call that began before the window adds time, but is no call" {
    build_trace t "$CALLS"
    same "$(rows '.calls, .total, .server_total' --view binder --since 20ns --until 110ns t)" 1:20:null
    same "$(query .total --view binder --process 9 t)" 0
    same "$(rows '.calls' --view binder --thread 7 t)" 4
}

@test "a call outlasts the binder lock of an old kernel" {
    build_trace t 'process(90, 7, "app"), process(90, 9, "server"), bundle(
        kernel_event(90, 7, f53=b""), kernel_event(95, 7, f54=b""), binder_send(100, 7, 1), kernel_event(105, 7, f55=b""),
        kernel_event(108, 9, f54=b""), binder_receive(110, 9, 1), kernel_event(112, 9, f55=b""), binder_send(290, 9, 2, is_reply=1), binder_receive(300, 7, 2))'
    same "$(rows '.calls, .total, .server_total' --view binder t)" 1:200:180
}

@test "binder calls of an unknown process are left out, with a note" {
    build_trace t 'process(100, 7, "app"), bundle(*binder_call(100, 130, 7, 9))'
    same "$(query '[.total, (.notes[] | select(.code == "binder-process-unknown").count)] | join(" ")' --view binder t)" "0 1"
}

@test "without their events, binder and locks say what to record" {
    build_trace t 'slices((100, 200))'
    run -2 tracemill report --view binder t
    contains "$output" 'ftrace_events: "binder/binder_transaction"'
    contains "$(query '.notes[] | select(.code == "no-contention").advice' --view locks t)" '"dalvik"'
    run -2 tracemill report --view locks "$DATA/qtrace-bare"
    contains "$output" '"dalvik"'
    run -2 tracemill report --view locks --focus draw t
    contains "$output" "shows no stacks"
}

HOLDER='monitor contention with owner pool (a) worker 1 (23)'
GET='waiters=0 blocking from int a.B.get(int, long)(B.java:-2)'
LOCKS="process(100, 7, 'app', threads=[(8, 'pool (a) worker')]), bundle(
    atrace(100, 7, 'B|7|$HOLDER at void a.B.put(int, long)(B.java:4) $GET'),
    *span(102, 138, 7, 'Lock contention on a monitor lock (owner tid: 8)'), atrace(140, 7, 'E'),
    *span(200, 210, 7, '$HOLDER $GET'), *span(220, 230, 7, 'Lock contention on thread list lock (owner tid: 8)'),
    atrace(300, 7, 'B|7|$HOLDER $GET'), *span(390, 400, 8, 'work', 7))"

@test "a lock wait counts without the owner's method, and adds no time without an end" {
    build_trace t "$LOCKS"
    for tidying in --raw --keep-going; do
        same "$(rows '.function, .owner, .owner_tid, .owner_function, .calls, .total, .unfinished' --view locks $tidying t)" \
            "a.B.get:pool (a) worker 1:8:a.B.put:1:40:0 a.B.get:pool (a) worker 1:null:null:1:10:1"
    done
}

@test "time, task and function choose lock waits" {
    build_trace t "$LOCKS"
    same "$(rows '.calls, .total' --view locks --since 10ns --until 105ns t)" "0:30 1:5"
    same "$(rows .total --view locks --function put t)" 40
    same "$(query .total --view locks --thread 8 t)" 0
}

@test "an empty window is not blamed on the config" {
    build_trace t 'process(0, 7, "app"), process(0, 9, "server"), bundle(*binder_call(100, 200, 7, 9), *span(300, 400, 7, "zip"))'
    contains "$(query '.notes[] | select(.code == "no-binder-calls").advice' --view binder --during zip t)" "without the window"
}
