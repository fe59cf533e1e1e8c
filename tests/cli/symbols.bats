#!/usr/bin/env bats
# Names, lines and inlined frames for native code.

load common
load native

# Builds full/libfoo.so, and `trace` with one sample at the start of `hidden`.
record() {
    build_library full/libfoo.so "$@"
    HIDDEN=$(address_of full/libfoo.so hidden)
    ID=$(build_id_of full/libfoo.so)
    write_trace "${DEVICE_PATH:-/system/lib64/libfoo.so}" "$ID" 0 "$HIDDEN"
    mkdir symbols
}

is_resolved() { same "$(stacks trace --symbols symbols)" 'hidden;stir 1'; }
is_unresolved() { same "$(stacks trace --symbols symbols)" "libfoo.so+0x$HIDDEN 1"; }
info() { tracemill info "$@" | tr -s ' \n' ' '; }

# agrees_with_llvm ELF: at each byte of .text, or at 3000 of them.
agrees_with_llvm() {
    local start size
    read -r size start < <(llvm-objdump -h "$1" | awk '$2 == ".text" { print $3, $4 }')
    rm -rf one && mkdir one && cp "$1" one/lib.so
    seq $((16#$start)) $((16#$size / 3000 + 1)) $((16#$start + 16#$size - 1)) >addresses
    # Each address has a weight of its own, so that a swap of two shows.
    awk '{ printf "lib.so+0x%x %d\n", $1, NR }' addresses >input
    llvm-symbolizer --obj "$1" --no-demangle --output-style=JSON <addresses | sed 's|"\./\./|"./|g' |
        jq -s 'to_entries | map({weight: (.key + 1), frames: (.value.Symbol | reverse)})
            | map(select(.frames[-1].Line > 0))' >wanted
    [ "$(jq length wanted)" -gt 0 ]
    same "$(query '.rows[] | select(.line > 0) | "\(.function) \(.file) \(.line) \(.self)"' input \
        --view lines --raw --symbols one | grep -v ' 0$' | sort)" \
        "$(jq -r 'group_by(.frames[-1] | [.FunctionName, .FileName, .Line])[]
            | (.[0].frames[-1] | "\(.FunctionName) \(.FileName) \(.Line) ") + (map(.weight) | add | tostring)' wanted | sort)"
    same "$(query '.rows[] | select(.line > 0 and .self < .total) | "\(.function) \(.line)"' input \
        --view lines --raw --symbols one | sort -u)" \
        "$(jq -r '.[].frames[:-1][] | select(.Line > 0) | "\(.FunctionName) \(.Line)"' wanted | sort -u)"
}

# Perfetto's symbolizer leaves one address unnamed, and objdump -d shows which stub it is.
name_stub() { sed 's/bakery+0x2200/dough_knead@plt/'; }

@test "a stripped recording gives the stacks that Perfetto's symbolizer made" {
    need_corpus
    need_feature LIBIBERTY
    need c++filt
    same "$(stacks "$CORPUS/perfetto/bakery-stripped.pftrace" --symbols "$CORPUS/perfetto/symbols")" \
        "$(c++filt <"$CORPUS/perfetto/bakery-symbolized.folded" | name_stub | sort)"
}

@test "symbols that a trace holds already are not applied twice" {
    need_corpus
    local trace=$CORPUS/perfetto/bakery-symbolized.pftrace
    same "$(stacks "$trace" --symbols "$CORPUS/perfetto/symbols")" "$(stacks "$trace" | name_stub | sort)"
}

@test "the corpus's files give llvm-symbolizer's answers" {
    need_corpus
    need llvm-symbolizer llvm-objdump
    agrees_with_llvm "$CORPUS/perfetto/symbols/bakery"
    agrees_with_llvm "$CORPUS/perfetto/symbols/libdough.so"
    agrees_with_llvm "$CORPUS/qtrace/ipc/symbols/system/bin/calcd"
}

@test "each form of DWARF gives llvm-symbolizer's answers" {
    need llvm-symbolizer llvm-objdump
    local option
    for option in -gdwarf-2 -gdwarf-4 -gdwarf-5 -gz=zlib -ffunction-sections; do
        build_library libfoo.so "$option"
        objcopy --remove-section .debug_aranges libfoo.so
        agrees_with_llvm libfoo.so
    done
}

@test "the lines of a function that the linker discarded do not cover real code" {
    write_source
    {
        echo '__attribute__((visibility("hidden"))) void unused(void) {'
        seq -f 'sink += %g;' 2000
        echo '}'
    } >>foo.c
    build_library libfoo.so -ffunction-sections -Wl,--gc-sections
    echo "libfoo.so+0x$(address_of libfoo.so exported) 1" >input
    same "$(query '.rows[] | "\(.function) \(.line)"' input --view lines --symbols .)" 'exported 13'
}

@test "split DWARF is followed to its .dwo file" {
    record -gsplit-dwarf
    cp full/libfoo.so symbols
    is_resolved
}

@test "a file is found by device path, base name or build id" {
    record
    local place
    for place in system/lib64/libfoo.so obj/x/libfoo.so libfoo.so.{debug,dbg,sym} renamed \
        ".build-id/${ID:0:2}/${ID:2}.debug" "usr/lib/debug/.build-id/${ID:0:2}/${ID:2}"; do
        install -D full/libfoo.so "symbols/$place"
        is_resolved
        rm -r symbols && mkdir symbols
    done
}

@test "a file with another build id is never used, and info says so" {
    record
    SEED=5 build_library symbols/system/lib64/libfoo.so
    build_library symbols/anonymous/libfoo.so -Wl,--build-id=none
    echo text >symbols/libfoo.so
    head -c 2000 full/libfoo.so >symbols/libfoo.so.dbg
    echo text >symbols/broken.apk
    is_unresolved
    run -0 info trace --symbols symbols
    contains "$output" "build id $ID"
    contains "$output" "lib64/libfoo.so: it has another build id, $(build_id_of symbols/system/lib64/libfoo.so)"
    contains "$output" 'anonymous/libfoo.so: it has no build id'
    contains "$output" 'symbols/libfoo.so: it is not an ELF file'
    contains "$output" 'libfoo.so.dbg: it is cut short'
    contains "$output" 'broken.apk: the archive is cut off or damaged'
}

@test "without symbols, one note and info tell what is missing" {
    record
    same "$(query '.notes[] | select(.code == "missing-names") | "\(.kind) \(.count)"' trace)" 'caveat 1'
    contains "$(info trace)" 'no --symbols was given'
    same "$(query '[.notes[] | select(.code == "missing-names")] | length' trace --symbols full)" 0
}

@test "a few frames with no name get no note, but info lists them, and a stored profile too" {
    printf 'main 96\nmain;libfoo.so+0x10 4\n' >few && printf 'main 95\nmain;libfoo.so+0x10 5\n' >many
    prints_nothing query '[.notes[].code] | join(" ")' few
    same "$(query '[.notes[].code] | join(" ")' many)" missing-names
    contains "$(info few)" '4.0% libfoo.so no --symbols was given'
    record
    printf 'main 99\nlibfoo.so+0x%s 1\n' "$HIDDEN" | tracemill convert - -o stored.pb --to pprof
    same "$(stacks stored.pb --symbols full)" $'hidden;stir 1\nmain 99'
}

@test "a file of another build gets a note, also where only lines are lost" {
    record
    write_trace /system/lib64/libfoo.so "$ID" 0 "$HIDDEN=hidden"
    SEED=5 build_library symbols/libfoo.so
    same "$(query '[.notes[].code] | join(" ")' trace --symbols symbols)" symbols-other-build
    contains "$(query '.notes[0].message' trace --symbols symbols)" \
        "symbols/libfoo.so: it has another build id, $(build_id_of symbols/libfoo.so), where the recording has $ID"
    same "$(query '.notes | length' trace --symbols symbols --symbols full)" 0
    run -3 tracemill report trace --symbols full/libfoo.so
    contains "$output" 'give --symbols its directory'
}

@test "a qtrace's note names the paths that were tried for each missing file" {
    mkdir trace && cp -R "$DATA"/qtrace-bare/{qtrace.*,symbols} trace && chmod -R u+w trace
    rm trace/symbols/bin/client trace/symbols/kernel trace/qtrace.dexlist
    message=$(query '.notes[] | select(.code == "missing-names") | .message' trace)
    for path in symbols/bin/client symbols/kernel qtrace.dexlist; do
        contains "$message" "trace/$path"
    done
}

@test "a stored profile tells of missing names once, and can get them later" {
    record
    tracemill convert trace -o stored.pb --to pprof
    same "$(query '[.notes[] | select(.code == "missing-names")] | length' stored.pb)" 1
    same "$(stacks stored.pb --symbols full)" 'hidden;stir 1'
    same "$(query '[.notes[] | select(.code == "missing-names")] | length' stored.pb --symbols full)" 0
}

@test "a Gradle folder works with its ABIs and its stripped copies" {
    record
    local below=symbols/intermediates
    SEED=5 build_library $below/cxx/obj/arm64-v8a/libfoo.so
    install -D full/libfoo.so $below/merged_native_libs/lib/x86_64/libfoo.so
    install -D -s full/libfoo.so $below/a_stripped/lib/x86_64/libfoo.so
    is_resolved
}

@test "with no build id, nothing is chosen between builds that fit equally" {
    record
    install -D full/libfoo.so symbols/debug/libfoo.so
    install -D -s full/libfoo.so symbols/a_stripped/libfoo.so
    echo "libfoo.so+0x$HIDDEN 1" >trace
    is_resolved
    SEED=5 build_library symbols/release/libfoo.so
    is_unresolved
    contains "$(info trace --symbols symbols)" 'other builds fit as well'
    same "$(stacks trace --symbols symbols/debug --symbols symbols)" 'hidden;stir 1'
}

@test "with no build id, the ABI in the device path decides" {
    record
    [[ $(readelf -h full/libfoo.so) == *X86-64* ]] || skip "the host is not x86-64"
    install -D full/libfoo.so symbols/b/libfoo.so
    SEED=5 build_library symbols/a/libfoo.so
    printf '\267' | dd of=symbols/a/libfoo.so bs=1 seek=18 conv=notrunc # e_machine: AArch64
    write_trace /data/app/x/lib/x86_64/libfoo.so '' 0 "$HIDDEN"
    is_resolved
}

@test "with no build id, a file that contradicts the recorded names is refused" {
    record
    cp full/libfoo.so symbols
    write_trace /libfoo.so '' 0 "$HIDDEN="{north,south,east}
    same "$(stacks trace --symbols symbols)" $'east 1\nnorth 1\nsouth 1'
}

@test "a debug link is followed only if its checksum holds" {
    record -Wl,--build-id=none
    mkdir symbols/.debug
    objcopy --only-keep-debug full/libfoo.so symbols/.debug/libfoo.so.debug
    objcopy --strip-all --add-gnu-debuglink symbols/.debug/libfoo.so.debug full/libfoo.so symbols/libfoo.so
    is_resolved
    echo >>symbols/.debug/libfoo.so.debug
    is_unresolved
    contains "$(info trace --symbols symbols)" 'its checksum is not the one in the debug link'
}

@test ".gnu_debugdata names what was stripped" {
    need xz
    record
    objcopy --strip-all full/libfoo.so symbols/libfoo.so
    is_unresolved
    contains "$(info trace --symbols symbols)" 'whose symbols were stripped'
    objcopy --only-keep-debug full/libfoo.so mini
    objcopy --strip-all --keep-symbol hidden mini
    xz mini
    objcopy --add-section .gnu_debugdata=mini.xz symbols/libfoo.so
    write_trace /libfoo.so "$ID" 0 "$HIDDEN" "$(address_of full/libfoo.so exported)"
    same "$(stacks trace --symbols symbols)" $'exported 1\nhidden 1'
}

@test "a library inside an APK is found, loose or packed" {
    need zip
    record
    install -D full/libfoo.so lib/x86_64/libfoo.so
    SEED=5 build_library lib/arm64-v8a/libfoo.so
    zip -qr symbols/app-debug.apk lib
    local path
    for path in 'base.apk!libfoo.so' 'base.apk!/lib/x86_64/libfoo.so' base.apk; do
        write_trace "/data/app/$path" "$ID" 0 "$HIDDEN"
        is_resolved
        same "$(stacks trace --symbols full)" 'hidden;stir 1'
    done
}

@test "lld's layout works with the right load bias and with Android 10's" {
    need ld.lld
    record -fuse-ld=lld
    cp full/libfoo.so symbols
    local offset address bias
    read -r offset address < <(readelf -lW full/libfoo.so | awk '$1 == "LOAD" && / E / { print $2, $3 }')
    bias=$((address - offset))
    [ "$bias" -gt 0 ]
    write_trace /libfoo.so "$ID" "$bias" "$HIDDEN"
    is_resolved
    write_trace /libfoo.so "$ID" 0 "$(printf %x $((16#$HIDDEN - bias)))"
    is_resolved
    write_trace /libfoo.so "$ID" 0 "$HIDDEN"
    is_resolved
}

@test "a function that the recording names in part stays one" {
    record
    write_trace /libfoo.so "$ID" 0 "$HIDDEN=alias" "$(printf %x $((16#$HIDDEN + 1)))" 0=alias
    same "$(query '.rows[] | "\(.function) \(.total)"' trace --symbols full | sort)" $'alias 3\nstir 2'
}

@test "static functions of one name stay apart" {
    write_source
    sed 's/exported/other/; s/^volatile/extern &/' foo.c >bar.c
    build_library libfoo.so bar.c
    nm libfoo.so | awk '$3 == "hidden" { sub(/^0+/, ""); print "libfoo.so+0x" $1, ++n }' >input
    same "$(query '[.rows[] | select(.function == "hidden") | .total] | sort | join(" ")' input --symbols .)" '1 2'
}

@test "an OAT file gives Java methods, compiled ahead of time" {
    record
    objcopy --strip-debug --redefine-sym 'hidden=int[] a.B.c(long, java.lang.String[][])' \
        --redefine-sym exported=a.B.d full/libfoo.so symbols/base.odex
    write_trace /data/app/oat/arm64/base.odex "$ID" 0 "$HIDDEN" "$(address_of full/libfoo.so exported)"
    same "$(query '.rows[] | .function + .signature' trace --symbols symbols | sort)" \
        $'a.B.c(J[[Ljava/lang/String;)[I\na.B.d'
}

@test "--kernel names the kernel's frames, if it is the right build" {
    record
    write_trace '[kernel.kallsyms]' "$ID" 0 "$HIDDEN"
    same "$(stacks trace --kernel full/libfoo.so)" 'hidden;stir 1'
    SEED=5 build_library other
    contains "$(info trace --kernel other)" 'other: it has another build id'
    run -3 tracemill report trace --kernel foo.c
    contains "$output" 'foo.c: it is not an ELF file'
}

@test "damaged debug information leaves the names, and a note" {
    record
    head -c 300 /dev/zero | tr '\0' '\377' >noise
    objcopy --update-section .debug_info=noise full/libfoo.so symbols/libfoo.so
    same "$(stacks trace --symbols symbols)" 'hidden 1'
    contains "$(query '.notes[].code' trace --symbols symbols)" debug-info-unreadable
}

# write_wide_unit OFFSET: a unit of 64-bit DWARF, whose table of range lists holds that offset.
write_wide_unit() {
    cat <<ASSEMBLY
    .text
    .globl hidden
hidden: .skip 16
    .section .debug_abbrev
    .byte 1, 0x11, 0, 0x55, 0x23, 0x74, 0x17, 0, 0, 0
    .section .debug_info
    .long -1
    .quad 22
    .short 5
    .byte 1, 8
    .quad 0
    .byte 1, 0
    .quad 20
    .section .debug_rnglists
    .long -1
    .quad 17
    .short 5
    .byte 8, 0
    .long 1
    .quad $1
    .byte 0
    .section .debug_line
    .byte 0
ASSEMBLY
}

@test "a range list that lies outside its section gets a note" {
    need cc nm
    local is_damaged
    for is_damaged in 0 1; do
        write_wide_unit $((8 - (is_damaged << 62))) >wide.s
        cc -shared -nostdlib wide.s -o libfoo.so
        echo "libfoo.so+0x$(address_of libfoo.so hidden) 1" >input
        same "$(query '[.notes[].message | select(test("outside its section"))] | length' input --symbols .)" "$is_damaged"
    done
}

@test "a unit of an unknown type leaves the names of symbols" {
    need cc nm
    write_wide_unit 8 | sed 's/byte 1, 8/byte 9, 8/' | cc -shared -nostdlib -x assembler - -o libfoo.so
    echo "libfoo.so+0x$(address_of libfoo.so hidden) 1" >input
    same "$(stacks input --symbols .)" 'hidden 1'
}

# write_sharing_units ATTRIBUTE: 5,000 units, all with the same long list of ranges or of lines.
write_sharing_units() {
    cat <<ASSEMBLY
    .text
    .globl hidden
hidden: .skip 20000
    .section .debug_abbrev
    .byte 1, 0x11, 0, $1, 0x17, 0, 0, 0
    .section .debug_info
    .rept 5000
    .long 12
    .short 4
    .long 0
    .byte 8, 1
    .long 0
    .endr
    .section .debug_ranges
    .quad -1, 0
    .rept 5000
    .quad hidden, hidden + 1
    .endr
    .quad 0, 0
    .section .debug_line
    .long 1f - . - 4
    .short 2
    .long 7
    .byte 1, 1, 0, 1, 1, 0, 0
    .byte 0, 9, 2
    .quad hidden
    .fill 20000, 1, 2
    .byte 0, 1, 1
1:
ASSEMBLY
}

@test "debug information that stands for far more than its size is given up, within caps" {
    need_plain_build
    need cc nm
    [ "$(getconf LONG_BIT)" = 64 ] || skip "the host's addresses are not of 64 bits"
    local stmt_list=0x10 ranges=0x55
    for attribute in $stmt_list $ranges; do
        write_sharing_units "$attribute" | cc -shared -nostdlib -x assembler - -o libfoo.so
        echo "libfoo.so+0x$(address_of libfoo.so hidden) 1" >input
        run -0 bash -c 'ulimit -v 400000 -t 20; tracemill convert input --symbols . --to folded -o -'
        contains "$output" 'hidden 1'
        contains "$output" 'far more than the file can hold'
    done
}

@test "when memory runs out, libdw does not end the program with the status of a broken budget" {
    need_plain_build
    record
    cc -shared -fPIC -o failing.so "$BATS_TEST_DIRNAME/failing_malloc.c"
    echo "libfoo.so+0x$HIDDEN 1" >input
    : >failed
    for ((number = 1; ; number++)); do
        rm failed 2>/dev/null || break
        LD_PRELOAD=$PWD/failing.so FAIL_ALLOCATION=$number tracemill convert input --symbols full \
            --to folded -o - >>results 2>/dev/null || echo $? >>statuses
    done
    same "$(sort -u results)" 'hidden;stir 1'
    grep -qx 3 statuses
    run ! grep -x 1 statuses
}

@test "each file is opened once, and only if a frame needs it" {
    need strace
    need_plain_build
    strace -o /dev/null true || skip "strace cannot run here"
    record
    cp full/libfoo.so symbols
    cp full/libfoo.so symbols/libidle.so
    cp trace again
    strace -f -e trace=open,openat,socket -o calls tracemill report trace again --symbols symbols
    same "$(grep -o 'symbols/lib[a-z]*\.so\|socket' calls)" symbols/libfoo.so
}

@test "names are demangled unless --raw is given, and equal ones add up" {
    need_feature LIBIBERTY
    printf '%s\n' '_ZN1A1fEi;_ZN1AC1Ev 1' '_ZN1A1fEi;_ZN1AC2Ev 2' >input
    same "$(stacks input)" 'A::f(int);A::A() 3'
    same "$(stacks input --raw)" "$(cat input)"
}
