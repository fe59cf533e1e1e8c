#!/usr/bin/env bats
# A file of debug information alone has lost the offsets of its segments, and must give the same
# names as the file that ran.

load common
load native

# build LINKER OPTION...: `big`, with several pages of data and of code, and debug/big.debug.
build() {
    need cc objcopy nm readelf
    {
        echo 'volatile int sink; const char table[20000] = {1};'
        for i in $(seq 300); do echo "void f$i(int n) { while (n--) sink += table[n & 1] + $i; }"; done
        echo 'int main(void) { f100(20000000); }'
    } >big.c
    cc -g -fuse-ld="$1" -Wl,--build-id big.c -o big "${@:2}" 2>/dev/null || skip "cannot link with $1"
    mkdir -p debug
    objcopy --only-keep-debug big debug/big.debug
    read -r OFFSET ADDRESS BYTES < <(readelf -lW big | awk '$1 == "LOAD" && $8 == "E" { print $2, $3, $6 }')
    HOT=$((0x$(address_of big f100) + 8 - ADDRESS + OFFSET))
}

# write_pprof: one sample at the file offset $HOT.
write_pprof() {
    local start=$((0x7f0000000000)) first=$((OFFSET & ~4095)) text
    text=$(bytes_field 1 "$(number_field 1 1)$(number_field 2 2)")
    text+=$(bytes_field 2 "$(number_field 1 1)$(number_field 2 1)")
    text+=$(bytes_field 3 "$(number_field 1 1)$(number_field 2 $start)$(number_field 3 $((start + BYTES + 4096)))$(number_field 4 $first)$(number_field 5 3)")
    text+=$(bytes_field 4 "$(number_field 1 1)$(number_field 2 1)$(number_field 3 $((start + HOT - first)))")
    text+=$(text_field 6 '')$(text_field 6 samples)$(text_field 6 count)$(text_field 6 /bin/big)
    printf %b "$text" | gzip >profile.pb.gz
}

names_every_input() {
    write_pprof
    same "$(stacks profile.pb.gz --symbols debug)" 'f100 1'
    write_trace /bin/big "$(build_id_of big)" 0 "$(printf %x $HOT)"
    same "$(stacks trace --symbols debug)" 'f100 1'
    write_trace /bin/big "$(build_id_of big)" $((ADDRESS - OFFSET)) "$(printf %x $((HOT + ADDRESS - OFFSET)))"
    same "$(stacks trace --symbols debug)" 'f100 1'
    need perf
    perf record -q --no-bpf-event -N -e cpu-clock:u -o perf.data ./big || skip 'perf cannot record here'
    rm big
    same "$(query '.rows[0].function' perf.data --symbols debug)" f100
    # A baseline that was made without the file knows that it holds offsets.
    tracemill convert perf.data -o base.pb.gz
    same "$(query '.rows[0].function' base.pb.gz --symbols debug)" f100
}

@test "code that has pages of its own" {
    build bfd -Wl,-z,separate-code
    names_every_input
}

@test "code whose address is a page above its offset" {
    build lld
    names_every_input
}

@test "a program that is linked at a fixed address, with its code first" {
    build bfd -no-pie -Wl,-z,noseparate-code,-Ttext-segment=0x10000000
    names_every_input
}
