#!/usr/bin/env bats
# Call inference on recordings, against programs that count their own calls and know their stacks.

load common

SOURCES=$DATA/self-counting

# use aarch64|arm|thumb|x86_64: sets CC, CXX and STRIP.
use() {
    local prefix=$1-linux-gnu- flags=()
    case $1 in arm | thumb) prefix=arm-linux-gnueabihf- flags=("-m$1") ;; esac
    need "qemu-${1/thumb/arm}" "${prefix}gcc" "${prefix}g++"
    CC=("${prefix}gcc" -O2 "${flags[@]}")
    CXX=("${prefix}g++" -O2 "${flags[@]}")
    STRIP=${prefix}strip
}

record() {
    tracemill record -o run.rec -- ./program >truth
    grep -q '^calls main 1$' truth
}

true_calls() {
    awk '$1 == "calls" { n[$2] += $3 } END { for (f in n) print f, n[f] }' truth | sort
}

# The functions that counted themselves have those counts, and each checkpoint has its stack.
agrees_with_program() {
    record
    same "$(query '.rows[] | "\(.function) \(.calls)"' run.rec | sort | join - <(true_calls | cut -d' ' -f1))" \
        "$(true_calls)"
    same "$(tracemill convert run.rec --to folded --metric calls -o - 2>/dev/null |
        awk '/;checkpoint [0-9]+$/ { sub(/^(.*;)?main;/, "main;"); n[$1] += $2 } END { for (s in n) print s, n[s] }' | sort)" \
        "$(awk '$1 == "stack" { n[$2]++ } END { for (s in n) print s, n[s] }' truth | sort)"
    prints_nothing loss_codes run.rec
}

# with_library FLAG...
with_library() {
    "${CC[@]}" "$@" -fPIC -shared "$SOURCES/library.c" -o libcounting.so
    # shellcheck disable=SC2016 # the dynamic linker expands it
    "${CC[@]}" "$@" "$SOURCES/calls.c" -L. -lcounting -Wl,-rpath,'$ORIGIN' -o program
    agrees_with_program
}

# shellcheck disable=SC2120 # most callers give no options
linked_statically() {
    "${CC[@]}" "$@" -static "$SOURCES/calls.c" "$SOURCES/library.c" -o program
    agrees_with_program
}

# exceptions FLAG...
exceptions() {
    "${CXX[@]}" "$@" "$SOURCES/exceptions.cc" -o program
    agrees_with_program
}

# Each function is called as often under the name of its address, which nm gives. The coroutine
# is started by a return, which without an unwind table does not look like a call.
stripped() {
    "${CC[@]}" "$SOURCES/calls.c" "$SOURCES/library.c" -o whole
    "$STRIP" whole -o program
    record
    local address count name
    nm whole | awk '$2 ~ /^[tT]$/ { print $3, $1 }' | sort | join - <(true_calls | grep -v ^coroutine) |
        while read -r name address count; do
            [[ $STRIP == arm* ]] && address=$(printf %x $((0x$address & ~1)))
            printf 'program+0x%x %s\n' "0x$address" "$count"
        done | sort >expected
    [ "$(wc -l <expected)" -ge 20 ]
    same "$(query '.rows[] | "\(.function) \(.calls)"' run.rec | sort | join - <(cut -d' ' -f1 expected))" \
        "$(cat expected)"
    mkdir symbols
    cp whole symbols/program
    name=$(query '.rows[] | select(.function == "fib") | "fib \(.calls)"' run.rec --symbols symbols)
    same "$name" "$(true_calls | grep '^fib ')"
}

@test "AArch64: calls through a lazy PLT" {
    use aarch64
    with_library -Wl,-z,lazy
}

@test "AArch64: -fno-plt and pointer authentication" {
    use aarch64
    with_library -fno-plt -march=armv8.3-a -mbranch-protection=standard
}

@test "AArch64: a static program" {
    use aarch64
    linked_statically
}

@test "AArch64: C++ exceptions" {
    use aarch64
    exceptions
}

@test "AArch64: C++ exceptions with pointer authentication, and thunks against speculation" {
    use aarch64
    exceptions -Os -mbranch-protection=standard -mharden-sls=all
}

@test "AArch64: a stripped program" {
    use aarch64
    stripped
}

@test "x86-64: calls through a lazy PLT" {
    use x86_64
    with_library -Wl,-z,lazy
}

@test "x86-64: -fno-plt and branch tracking" {
    use x86_64
    with_library -fno-plt -fcf-protection
}

@test "x86-64: a static program with retpolines" {
    use x86_64
    linked_statically -mindirect-branch=thunk -mfunction-return=thunk -fcf-protection=none
}

@test "x86-64: C++ exceptions" {
    use x86_64
    exceptions
}

@test "x86-64: C++ exceptions with LLVM's unwinder, which Android has" {
    use x86_64
    [[ $("${CXX[@]}" -print-file-name=libunwind.so.1) == /* ]] || skip "LLVM's libunwind is not installed"
    exceptions -Wl,--no-as-needed -l:libunwind.so.1
    [[ $(query '.rows[] | select(.function == "_Unwind_RaiseException") | .module' run.rec) == *libunwind.so* ]]
}

@test "x86-64: a stripped program" {
    use x86_64
    stripped
}

@test "ARM: calls through a lazy PLT" {
    use arm
    with_library -Wl,-z,lazy
}

@test "ARM: C++ exceptions in a static program" {
    use arm
    exceptions -static
}

@test "Thumb-2: calls through a lazy PLT" {
    use thumb
    with_library -Wl,-z,lazy
}

@test "Thumb-2: a static program" {
    use thumb
    linked_statically
}

@test "Thumb-2: C++ exceptions" {
    use thumb
    exceptions -Os
}

@test "Thumb-2: a stripped program" {
    use thumb
    stripped
}
