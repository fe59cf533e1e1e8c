#!/usr/bin/env bats
# Damage in the middle of a Perfetto trace is noted, and adds nothing to any total.

load common
load perfetto

@test "zeros are a loss in the middle of a session, and padding after it" {
    build_trace t 'slices((10, 20)), bytes(512), slices((30, 40))'
    same "$(loss_codes t) $(stacks t)" "trace-damaged draw 20"
    build_trace t 'session(1, 99, slices((10, 20))), bytes(512), session(1, 99, slices((30, 40))), bytes(9)'
    same "$(loss_codes t)$(stacks t)" "draw 20"
}

@test "zeros anywhere among samples are noted" {
    local offset
    for offset in $(seq 30000 3 30045); do
        cp "$DATA/perfetto/darkroom.pftrace" t
        chmod u+w t
        dd if=/dev/zero of=t bs=1 seek="$offset" count=512 conv=notrunc status=none
        contains "$offset $(loss_codes t)" trace-damaged
        [ "$(query .total t)" -lt 1906 ]
    done
}

@test "a slice does not take the end of one whose beginning was lost" {
    local begin='atrace(10, 10, "B|10|draw"), atrace(15, 10, "I|10|x")' end='atrace(900, 10, "E")'
    build_trace t "bundle($begin), b'\xff' * 40, bundle($end), slices((910, 911)), slices((920, 921))"
    same "$(loss_codes t) $(query .total t)" "trace-damaged 7"
    build_trace t "bundle($begin, bytes(40), $end), slices((910, 912))"
    same "$(loss_codes t) $(query .total t)" "trace-damaged 7"
    build_trace t 'thread_track(1, 10, 10), track_event(10, 1, "a"), bytes(40), track_event(900, 1),
        track_event(910, 1, "b"), track_event(912, 1)'
    same "$(loss_codes t) $(stacks t)" "trace-damaged b 2"
}

@test "a flipped bit in a packet's tag or length is noted" {
    local start='definitions([["a"]]), sample(1)' rest='sample(4), sample(5), sample(6)'
    build_trace t "$start, b'\x1a' + sample(2)[1:], $rest"
    same "$(loss_codes t)" trace-damaged
    build_trace t "$start, message(f1=sample(2)[2:] + sample(3)), $rest"
    same "$(loss_codes t)" trace-damaged
}

@test "an impossible time is a loss, and stays out of the totals" {
    local packets
    while read -r packets; do
        build_trace t "$packets"
        same "$(loss_codes t) $(query .total t)" "impossible-time 10"
    done <<'END'
session(1, 10**9, slices((10, 20), (30, 2**40)))
session(1, 10**9, slices((10, 15), (30, 2**28), (50, 55)))
session(2**40, 2**41, thread_track(1, 9, 9), track_event(5, 1, "a"), track_event(2**40, 1), slices((2**40, 2**40 + 10)))
slices((10, 20), (30, 2**60))
END
    build_trace t 'session(0, 100, definitions([["a"]]), sample(5), sample(2**40))'
    same "$(loss_codes t) $(stacks t)" "impossible-time a 2"
}
