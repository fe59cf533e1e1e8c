#!/usr/bin/env bats
# Every way in which a Perfetto trace loses data has its note, and its remedy.

load common
load perfetto

# A config with a buffer of 32 KiB, and one sampler at 1000 Hz.
SETTINGS='f1=message(f1=32), f2=message(f1=message(f1="linux.perf", f111=message(f15=message(f2=1000))))'
CONFIG="packet(sequence=1, f33=message($SETTINGS))"
CLEARING="packet(sequence=1, f33=message($SETTINGS, f21=message(f1=500)))"

@test "the traces of the corpus get their notes, and clean ones none" {
    need_corpus
    local name expected
    while read -r name expected; do
        same "$name $(loss_codes "$CORPUS/perfetto/$name.pftrace")" "$name $expected"
    done <<'END'
bakery
bakery-joined
bakery-symbolized
cafe-atrace
android11/bakery
device/android13-chrome
device/android13-startup
bakery-lost kernel-ring-full unwinder-behind
bakery-shy process-unreadable
bakery-discard buffer-full
bakery-restart profiler-restarted
bakery-killed session-not-ended
bakery-cut trace-cut
never-started profiler-never-started
maze-wrap buffer-wrapped
maze-wrap-noclear buffer-wrapped-no-clear kernel-ring-full
maze-gaps buffer-overrun
maze-gaps-noclear buffer-overrun-no-clear kernel-ring-full
android11/maze-gaps buffer-overrun
END
    same "$(losses "$CORPUS/perfetto/android11/bakery-queue.pftrace")" unwinder-behind=9623
}

@test "the kernel's losses are counted in records, and the ring is sized before the rate falls" {
    same "$(losses "$DATA/perfetto/darkroom-lost.pftrace")" kernel-ring-full=1871
    build_trace t "$CONFIG, definitions([['a']]), sample(1), packet(10**9, f66=message(f17=40))"
    run -0 --separate-stderr tracemill info --suggest-config t
    # 1000 samples of 64 KiB a second, for the 100 ms between reads and a delay of 200 ms.
    contains "$output" "ring_buffer_pages: 8192"
    contains "$output" "frequency: 1000"
    contains "$output" "clear_period_ms: 5000"
    contains "$output" "write_into_file: true"
}

@test "skipped samples are counted by thread, and only a slow unwinder lowers the rate" {
    build_trace t "$CONFIG, definitions([['a']]), sample(1),
        *(packet(10**9, f66=message(f2=10, f3=tid, f18=why)) for tid, why in [(11, 1), (11, 2), (12, 3), (13, 4)])"
    same "$(losses t)" "unwinder-behind=1 process-unreadable=2"
    same "$(rows '.tid, .self, .lost' --view threads t)" "10:1:0 11:0:2 12:0:1"
    run -0 --separate-stderr tracemill info --suggest-config t
    contains "$output" "# Was 1000."
}

@test "a wrap and an overrun differ, and so does whether the state is ever cleared" {
    local start="definitions([['a']]), sample(3)" gap="sample(4, f42=1), sample(5)"
    build_trace t "$CLEARING, sample(1, f42=1), sample(2), $start"
    same "$(losses t) $(stacks t)" "buffer-wrapped=2 a 1"
    build_trace t "$CONFIG, sample(1, f42=1), sample(2)"
    same "$(losses t)" buffer-wrapped-no-clear=2
    build_trace t "$CLEARING, $start, $gap, $start"
    same "$(losses t) $(stacks t)" "buffer-overrun=2 a 2"
    build_trace t "$CONFIG, $start, $gap"
    same "$(losses t)" buffer-overrun-no-clear=2
    contains "$(query '.notes[0].advice' t)" "size_kb: 32"
}

@test "losses that have no count" {
    local start="$CONFIG, definitions([['a']]), sample(3)"
    build_trace t "$start, packet(sequence=1, f35=message(f1=message(f18=2)))"
    same "$(losses t)" buffer-full=null
    build_trace t "$start, definitions([['a']], sequence=7), sample(9, sequence=7)"
    same "$(query '.notes[] | "\(.code) \(.start) \(.end)"' t)" "profiler-restarted 0 6"
    build_trace t "packet(1, 1, f69=message(f2=1)), $start"
    same "$(losses t)" session-not-ended=null
    build_trace t "$start, packet(4, f66=message(f19=message(f1=1))), sample(5, stack=9)"
    same "$(losses t)" "stack-undefined=1 profiler-stopped=null"
    build_trace t "$CONFIG"
    same "$(losses t)" profiler-never-started=null
    build_trace t 'bundle(atrace(1, 1, "I|1|x"), f3=1)'
    same "$(losses t)" ftrace-buffer-full=null
}

@test "a cut anywhere is noted, and what follows a torn packet is recovered" {
    local trace=$DATA/perfetto/darkroom.pftrace size kept codes
    local summary='"\(.total) \([.notes[] | select(.kind == "loss") | .code] | unique | join(" "))"'
    for size in 3001 $(seq 20000 20044) 76900; do
        head -c "$size" "$trace" >part
        read -r kept codes <<<"$(query "$summary" part)"
        same "$size $codes" "$size trace-cut"
        cat "$trace" >>part
        same "$size $(query "$summary" part)" "$size $((kept + 1906)) trace-cut"
    done
}

@test "after damage in the middle, stacks are not trusted until they are defined again" {
    build_trace t 'definitions([["a"]]), sample(1), b"\xff" * 40, sample(2), sample(3),
        definitions([["b"]]), sample(4), b"\0" * 100'
    same "$(losses t) $(stacks t)" "trace-damaged=2 a 1|b 1"
}

@test "the service's statistics tell of losses too" {
    local stats expected
    while read -r expected stats; do
        build_trace t "session(1, 99, slices((10, 20)), stats=$stats)"
        same "$stats $(loss_codes t)" "$stats $expected"
    done <<'END'
flush-failed message(f15=2)
flush-failed message(f14=1)
packets-corrupted message(f1=message(f6=5))
packets-corrupted message(f1=message(f9=2))
shared-memory-full message(f1=message(f19=9))
buffer-full message(f1=message(f6=5, f18=1))
END
    build_trace t 'slices((10, 20)), packet(f34=message(f1=2, f9=4))'
    same "$(loss_codes t)" ftrace-unreadable
    build_trace t 'slices((10, 20), f8=message(f2=4))'
    same "$(loss_codes t)" ftrace-unreadable
    build_trace t 'thread_track(1, 10, 10), packet(1000, 5, f11=message(f11=1, f23="a", f6=message(f2=88, f3=5))),
        track_event(2000, 1, "b"), track_event(9000, 1, "c"), track_event(9001, 1)'
    same "$(losses t) $(stacks t)" "slice-end-missing=1 a 1000|a;b 4000|c 1"
}

@test "a gap is put down to the cause that its packet gives" {
    local causes expected
    while read -r causes expected; do
        build_trace t "$CLEARING, definitions([['a']]), sample(3), sample(4, f42=$causes)"
        same "$(losses t)" "$expected"
    done <<'END'
65 buffer-overrun=1
257 shared-memory-full=1
5 packets-corrupted=1
321 buffer-overrun=1 shared-memory-full=null
END
}

@test "advice never names a value that is set already" {
    build_trace t "packet(sequence=1, f33=message(f1=message(f1=262144), f21=message(f1=500))),
        definitions([['a']]), sample(3), sample(4, stack=9), sample(5, f42=1)"
    same "$(query '[.notes[].advice | scan("262144|clear_period_ms")] | join(" ")' t)" 262144
}

# Each loss with its flags as a converted trace has them: 1 counts samples, and 4 is elsewhere.
flags() {
    tracemill convert --to perfetto -o - "$@" 2>/dev/null | python3 -c '
import re, sys
print(*(f"{code.decode()}:{int(flags) & 5}" for code, flags in
    re.findall(rb"(kernel-ring-full|ftrace-buffer-full|flush-failed)\n\d+ (\d+)", sys.stdin.buffer.read())))'
}

@test "a loss in another data source is marked, and counts no samples" {
    build_trace t 'slices((10, 20), f3=1), packet(15, f66=message(f17=40))'
    same "$(flags t)" "kernel-ring-full:4 ftrace-buffer-full:0"
    build_trace t 'session(1, 99, slices((10, 20), f3=1)),
        session(100, 199, definitions([["a"]]), sample(150), slices((140, 160)), packet(150, f66=message(f17=4)))'
    same "$(flags t)" "ftrace-buffer-full:4 kernel-ring-full:1"
    same "$(flags --during draw t)" "ftrace-buffer-full:0 kernel-ring-full:1"
    build_trace t 'session(1, 99, definitions([["a"]]), sample(50), slices((10, 20)), stats=message(f15=2)),
        packet(99, 1, f69=message(f8=message(f1=message(f2="track_event"))))'
    same "$(flags t) $(flags --source slices t)" "flush-failed:4 flush-failed:0"
}

@test "losses survive a conversion to Perfetto" {
    local notes='[.notes[] | select(.kind == "loss") | del(.input, .start, .end)]' trace
    head -c 30000 "$DATA/perfetto/darkroom.pftrace" >part
    build_trace gap "$CLEARING, definitions([['a']]), sample(3), sample(4, f42=1)"
    for trace in "$DATA/perfetto/darkroom-lost.pftrace" part gap; do
        tracemill convert -o out.pftrace "$trace"
        [ -n "$(loss_codes out.pftrace)" ]
        same "flags $(flags out.pftrace)" "flags $(flags "$trace")"
        same "$(query "$notes" out.pftrace)" "$(query "$notes" "$trace")"
    done
}
