#!/bin/bash
# Writes a Perfetto trace that matches the logs in this directory. With the argument "log", the
# trace holds their TestRunner lines too; with "timeless", it has no real-time clock.
#
# It starts at 2024-12-31 23:59:58 UTC, and has a sample every 100 ms for 5 s: in `setup` up to
# 1 s, in `sort` up to 3 s, and then in `draw`. Seven samples are lost at 3.55 s.
set -euo pipefail

boot_ns=500000000000 unix_ns=1735689598000000000 ms=1000000

# Messages are built as escapes for printf, four characters to a byte.
varint() {
    local value=$1
    for (( ; value >= 128; value >>= 7)); do printf '\\x%02x' $((value & 127 | 128)); done
    printf '\\x%02x' "$value"
}
number() { varint $(($1 << 3)) && varint "$2"; }
message() { varint $(($1 << 3 | 2)) && varint $((${#2} / 4)) && printf %s "$2"; }
string() { message "$1" "$(printf %s "$2" | od -An -v -tx1 | tr -d '\n' | sed 's/ /\\x/g')"; }
packet() { printf %b "$(message 1 "$(number 8 $((boot_ns + $1 * ms)) && number 10 1)$2")"; }

clock() { message 1 "$(number 1 "$1" && number 2 "$2")"; }
stack() {
    message 5 "$(number 1 "$1" && string 2 "$2")"
    message 6 "$(number 1 "$1" && number 2 "$1" && number 3 1)"
    message 7 "$(number 1 "$1" && number 2 "$1")"
}
log() {
    packet "$1" "$(message 39 "$(message 1 "$(number 2 4242 && number 5 $((unix_ns + $1 * ms)) &&
        string 6 TestRunner && string 8 "$2")")")"
}

[ "${1:-}" = timeless ] || packet 0 "$(message 6 "$(clock 6 $boot_ns && clock 1 $unix_ns)")"
packet 0 "$(number 13 1 && message 12 "$(message 19 "$(number 1 1)" &&
    stack 1 setup && stack 2 sort && stack 3 draw)")"
task=$(number 2 4242 && number 3 4242)
for id in 1 2 3; do
    samples[id]=$(number 13 2 && message 66 "$task$(number 4 $id)")
done
for ((time = 0; time < 5000; time += 100)); do
    packet $time "${samples[time < 1000 ? 1 : time < 3000 ? 2 : 3]}"
done
packet 3550 "$(message 66 "$(number 17 7)")"
if [ "${1:-}" = log ]; then
    log 950 'started: sorts[size(9)](com.example.ListTest)'
    log 2950 'finished: sorts[size(9)](com.example.ListTest)'
    log 3250 'started: draws(com.example.ViewTest)'
fi
