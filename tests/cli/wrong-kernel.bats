#!/usr/bin/env bats
# A kernel that is not the one that a qtrace ran gives no names.

load common

KERNELS=$CORPUS/qtrace/kernel

kernel_names() { query '[.rows[] | select(.module // "" | test("kernel")) | .function | select(test("[+]0x") | not)] | length' "$@"; }
wrong_build() { query '.notes[] | select(.code == "wrong-build") | .message' "$@"; }

@test "a kernel whose code differs is refused" {
    need python3
    cp -r "$DATA/qtrace-bare" trace
    [ "$(kernel_names trace)" -gt 0 ]
    prints_nothing wrong_build trace
    python3 - <<'END'
import struct
elf = bytearray(open("trace/symbols/kernel", "rb").read())
at, count = struct.unpack_from("<I", elf, 32)[0], struct.unpack_from("<H", elf, 48)[0]
for header in range(at, at + 40 * count, 40):
    flags, _, offset, size = struct.unpack_from("<4I", elf, header + 8)
    if flags & 4:
        elf[offset:offset + size] = elf[offset + 4:offset + size] + bytes(4)
open("other", "wb").write(elf)
END
    contains "$(wrong_build trace --kernel other)" 'other is not the kernel that ran: its code differs'
    same "$(kernel_names trace --kernel other)" 0
    contains "$(profile_trace -r trace/symbols trace other 2>&1 >/dev/null)" 'other is not the kernel that ran'
}

@test "corpus: a kernel of symbols only is refused if calls miss its symbols" {
    need_corpus
    trace=$CORPUS/qtrace/armv7
    contains "$(wrong_build "$trace" --kernel "$KERNELS/vmlinux-qemu")" 'recorded calls arrive at no symbol'
    same "$(kernel_names "$trace" --kernel "$KERNELS/vmlinux-qemu")" 0
    prints_nothing wrong_build "$trace" --kernel "$KERNELS/vmlinux-qemu-armv7"
    run -0 profile_trace -r "$trace/symbols" "$trace" "$KERNELS/vmlinux-qemu"
    [[ $output != *cfq_fifo* ]]
    contains "$output" 'is not the kernel that ran'
}

@test "corpus: tracedmdump picks the kernel that fits" {
    need_corpus
    mkdir -p top/prebuilt/android-arm
    ln -s "$KERNELS" top/prebuilt/android-arm/kernel
    for name in armv7 calls; do
        cp -r "$CORPUS/qtrace/$name" .
        ANDROID_BUILD_TOP=$PWD/top run -0 tracedmdump "./$name"
        [[ $output != *wrong-build* ]]
        grep -aq __memzero "$name/dmtrace"
    done
}
