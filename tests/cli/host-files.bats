#!/usr/bin/env bats
# A recording of Linux perf gets its names from this machine, but only from the files that ran.

load common
load perf

why_unnamed() { tracemill info "$@" 2>/dev/null | tr -s ' \n' ' '; }

@test "a program that is only ever a caller has its names" {
    build_hot
    sample -g ./hot
    same "$(heaviest perf.data)" 'main;spin;inner'
}

@test "files without any build id have their names" {
    build_hot -Wl,--build-id=none
    sample -g -z ./hot
    same "$(heaviest perf.data)" 'main;spin;inner'
}

@test "without build ids, a file that was rebuilt or overwritten since is not used" {
    build_hot
    sample -g -z ./hot
    sed -i s/inner/other/g spin.c
    cc -g -O0 -shared -fPIC spin.c -o new.so
    cat new.so >libspin.so
    [[ $(heaviest perf.data) == 'main;libspin.so+0x'*';libspin.so+0x'* ]]
    contains "$(why_unnamed perf.data)" 'it has changed since the recording'
    # A copy of the recording is newer than the file, but the inode still tells.
    mv new.so libspin.so
    touch perf.data
    [[ $(heaviest perf.data) == 'main;libspin.so+0x'*';libspin.so+0x'* ]]
}

@test "without build ids, a file under --symbols must have the size that was mapped" {
    build_hot
    sample -g -z ./hot
    mkdir right larger
    mv libspin.so right
    echo 'void pad(void) { __asm__(".fill 70000"); }' | cat - spin.c | cc -shared -fPIC -x c - -o larger/libspin.so
    same "$(heaviest perf.data --symbols right)" 'main;spin;inner'
    [[ $(heaviest perf.data --symbols larger) == 'main;libspin.so+0x'* ]]
    contains "$(why_unnamed perf.data --symbols larger)" 'not of the size and offset that were mapped'
}

@test "a debug link is followed beside the file and into .debug, if the checksum fits" {
    build_hot -Wl,--build-id=none
    objcopy --only-keep-debug libspin.so spin.dbg
    objcopy --strip-all --add-gnu-debuglink spin.dbg libspin.so
    sample -g ./hot
    same "$(heaviest perf.data)" 'main;spin;inner'
    mkdir -p .debug
    mv spin.dbg .debug
    same "$(heaviest perf.data)" 'main;spin;inner'
    echo >>.debug/spin.dbg
    [[ $(heaviest perf.data) == 'main;spin;libspin.so+0x'* ]]
}

@test "a stripped function is one row, at the address that nm gives" {
    build_hot
    start=$(printf %x "0x$(nm libspin.so | awk '$3 == "inner" { print $1 }')")
    strip libspin.so
    sample ./hot
    unnamed='[.rows[].function | select(startswith("libspin.so+"))]'
    same "$(query "$unnamed | join(\" \")" perf.data)" "libspin.so+0x$start"
    [ "$(query "$unnamed | length" perf.data --raw)" -gt 1 ]
}

@test "perf's cache has the build that ran" {
    build_hot
    sample ./hot
    perf buildid-cache --add libspin.so
    rm libspin.so
    same "$(query '.rows[0].function' perf.data)" inner
}

@test "the system's debug files name what libc does not export" {
    need cc readelf
    id=$(readelf -n "$(cc -print-file-name=libc.so.6)" | awk '/Build ID/ { print $3 }')
    [ -f "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" ] || skip "libc's debug file is not installed"
    echo '#include <string.h>
        char text[1 << 20]; int main(void) { for (int i = 0; i < 2000; i++) memmove(text, text + 64, 1 << 19); }' |
        cc -fno-builtin -x c - -o moves
    sample ./moves
    [[ $(query '.rows[0].function' perf.data) == __mem@(move|cpy)* ]]
    [[ $(query '.rows[0].function' perf.data --symbols /usr/lib/debug) == __mem@(move|cpy)* ]]
}

record_kernel() {
    need perf
    export HOME=$PWD
    perf record -q --no-bpf-event -e cpu-clock:k -o perf.data "$@" dd if=/dev/zero of=/dev/null bs=1 count=100000 status=none ||
        skip 'perf cannot sample the kernel here'
    perf script -i perf.data -F ip,sym | awk '{ count[$2]++ } END { for (name in count) print name, count[name] }' | sort >wanted
    [ "$(wc -l <wanted)" -gt 2 ] || skip "the kernel's symbols are hidden"
}

kernel_rows() { query '.rows[] | "\(.function) \(.self)"' "$@" | sort; }

@test "the running kernel has the names that perf gives, with or without a build id" {
    record_kernel -N
    same "$(kernel_rows perf.data)" "$(cat wanted)"
    record_kernel -N -z
    same "$(kernel_rows perf.data)" "$(cat wanted)"
}

@test "another kernel has no names, unless perf's cache lists them, wherever it booted" {
    need python3
    record_kernel -N
    id=$(perf buildid-list -k) other=$(printf '5a%.0s' {1..20})
    python3 - "$id" "$other" <<'END'
import sys
recording = open("perf.data", "rb").read()
open("perf.data", "wb").write(recording.replace(*map(bytes.fromhex, sys.argv[1:])))
with open("kallsyms", "w") as moved:
    for line in open("/proc/kallsyms"):
        address, rest = line.split(" ", 1)
        moved.write(f"{(int(address, 16) - 0x200000) % 2**64:016x} {rest}")
END
    same "$(query '[.rows[].function | startswith("[kernel.kallsyms]+0x")] | all' perf.data)" true
    mkdir -p ".debug/.build-id/5a/${other:2}"
    mv kallsyms ".debug/.build-id/5a/${other:2}"
    same "$(kernel_rows perf.data)" "$(cat wanted)"
}

@test "a device's recording never gets this machine's files" {
    need python3
    build_hot
    sample -g -z ./hot
    same "$(heaviest perf.data)" 'main;spin;inner'
    # Feature 130 is one of simpleperf's, and its section can be empty.
    python3 - <<'END'
recording = bytearray(open("perf.data", "rb").read())
recording[72 + 130 // 8] |= 1 << 130 % 8
open("perf.data", "wb").write(recording)
END
    run -0 stacks perf.data
    contains "$output" 'libspin.so+0x'
    [[ $output != *inner* ]]
}
