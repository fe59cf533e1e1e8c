#!/bin/sh
# Runs libFuzzer on the targets that the arguments name, or on all, for FUZZ_SECONDS each.
# Their corpora, logs and findings stay in build-fuzz/fuzz/. --build TARGET... and --run TARGET do one half.
set -eu
cd "$(dirname "$0")/.."
# shellcheck source=scripts/common.sh
. scripts/common.sh

READERS='atrace chrome dmtrace folded hprof perfdata perfetto perfscript pprof recording simpleperf'
OUT=build-fuzz/fuzz

link_target() {
    source=tests/fuzz/$1.c
    [ -f "$source" ] || source=tests/fuzz/reader.c
    mkdir -p "$OUT/$1.corpus"
    # shellcheck disable=SC2086 # one word for each flag
    build-fuzz/libtool --silent --tag=CC --mode=link clang -std=c11 $SANITIZE_CFLAGS -Xcompiler -fsanitize=fuzzer \
        -include build-fuzz/config.h -iquote src -iquote . -DREADER="$1_reader" \
        -o "$OUT/$1" "$source" build-fuzz/libreport.la build-fuzz/libcore.la
}

# With the entropic schedule, clang 14 spends half of the time on its own books.
run_target() {
    if "$OUT/$1" -max_total_time="${FUZZ_SECONDS:-300}" -max_len=32768 -timeout=20 -entropic=0 \
        -artifact_prefix="$OUT/$1." "$OUT/$1.corpus" >"$OUT/$1.log" 2>&1; then
        echo "$1: $(tail -n 1 "$OUT/$1.log")"
    else
        echo "$1: FAILED, see $OUT/$1.log"
        return 1
    fi
}

build_targets() {
    build build-fuzz CC=clang CFLAGS="$SANITIZE_CFLAGS -fsanitize=fuzzer-no-link"
    for target; do
        link_target "$target"
        bash tests/fuzz/seed.bash "$target" "$OUT/$target.corpus" build-fuzz/tracemill
    done
}

case ${1:-} in
--build) shift && build_targets "$@" ;;
--run) run_target "$2" ;;
*)
    # shellcheck disable=SC2046,SC2086 # one word for each target
    [ $# -gt 0 ] || set -- $READERS $(find tests/fuzz -name '*.c' ! -name reader.c | sed 's|.*/||; s/\.c$//' | sort)
    build_targets "$@"
    printf '%s\n' "$@" | xargs -n 1 -P "$JOBS" scripts/fuzz.sh --run
    ;;
esac
