# shellcheck shell=bash
# seed_symbols.bash TARGET CORPUS: adds the seeds that have to be built, for the sources of names.
set -eu
target=$1 corpus=$(realpath "$2") root=$PWD
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

# With no start-up code and no padding, a library is a few KiB, most of which is DWARF.
add_library() {
    clang -O1 -g -fPIC -shared -nostdlib -ffunction-sections -fdebug-prefix-map="$PWD"=. -DSEED=3 \
        -Wl,--build-id,-z,noseparate-code,-z,norelro,-z,max-page-size=16 "${@:2}" foo.c -o "$corpus/seed-$1"
}

add_elf() {
    # shellcheck source=tests/cli/native.bash
    source "$root/tests/cli/native.bash"
    write_source
    for version in 2 4 5; do
        add_library "dwarf$version" "-gdwarf-$version"
    done
    add_library dwarf64 -gdwarf64
    add_library compressed -gz=zlib
    add_library mangled -x c++
    add_library mini -g0
    add_library stubs -g0 -finstrument-functions
    xz --check=none <"$corpus/seed-mini" >mini.xz
    objcopy --strip-all --add-section .gnu_debugdata=mini.xz --add-gnu-debuglink mini.xz "$corpus/seed-mini"
}

add_dex() {
    cp "$root/testdata/java/cart.dex" classes.dex
    cp "$root/testdata/java/obfuscated.dex" classes2.dex
    zip -q -0 seed-stored.apk classes*.dex
    zip -q seed-packed.apk classes*.dex
    { printf 'vdex027\0' && cat classes*.dex; } >seed.vdex
    mv seed* "$corpus"
}

# A table of lines, its code, and a move of that code: as a JVM writes them, and as V8 does.
add_jitdump() {
    python3 - "$corpus" <<'PYTHON'
import struct, sys
def record(kind, words, rest=b""):
    body = struct.pack(f"<{len(words)}Q", *words) + rest
    return struct.pack("<IIQ", kind, 16 + len(body), 100 + kind) + body
for signature, name in (0, b"La/A;run(I)V"), (0xDEADBEEF, b"JS:*fib a.js:3:1"):
    lines = b"".join(struct.pack("<QQ", 0x1040 + 8 * n, n) + b"a.js\0" for n in (1, 2))
    with open(f"{sys.argv[1]}/seed-{signature:x}.dump", "wb") as dump:
        dump.write(struct.pack("<4s5I2Q", b"DTiJ", 1, 40, 0, signature, 77, 0, 0)
                   + record(2, [0x1000, 2], lines)
                   + record(0, [0, 0x1000, 0x1000, 0x100, 1], name + b"\0")
                   + record(1, [0, 0x5000, 0x1000, 0x5000, 0x100, 1]))
PYTHON
}

add_logs() {
    local log=$root/testdata/testrun/logcat.txt
    sed -E 's/^[0-9-]+ [0-9:]+/1735689599/' "$log" >"$corpus/seed-epoch"
    sed -E 's/^(.{18}) +([0-9]+) +([0-9]+) (.) ([^:]+): /[ 2024-\1 +0100 \2: \3 \4\/\5 ]\n/' "$log" >"$corpus/seed-long"
}

add_junit() {
    echo '<testsuites><testsuite name="a"><property name="project" value="b"/><testcase classname="c" name="d">
        <failure/><error/><skipped/></testcase></testsuite></testsuites>' >"$corpus/seed-junit"
}

add_raw_stacks() {
    local build
    for build in x86_64 aarch64; do
        gzip -dc "$root/testdata/unwind/$build/perf.data.gz" | head -c 4000 >"$corpus/seed-raw-$build"
    done
}

case $target in
perfdata) add_raw_stacks ;;
elf) add_elf ;;
dex) add_dex ;;
jit_map) add_jitdump ;;
logcat) add_logs ;;
results) add_junit ;;
esac
