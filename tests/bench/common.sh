# shellcheck shell=bash
# Sourced by each benchmark. Large inputs are made once, and kept in $WORK.
# shellcheck disable=SC2034 # the variables are for the benchmarks
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
DATA=$ROOT/testdata
BUILD=${TRACEMILL_BUILD:-$ROOT/build}
CORPUS=${TRACEMILL_CORPUS:-}
WORK=${TRACEMILL_BENCH_DIR:-$BUILD/bench}
RUNS=${TRACEMILL_BENCH_RUNS:-5}
PATH=$BUILD:$PATH
export LC_ALL=C
mkdir -p "$WORK"

skip() {
    echo "skipped: $1"
    exit 0
}

need_corpus() {
    [ -d "$CORPUS" ] || skip "TRACEMILL_CORPUS is not set"
}

# measure COMMAND...: sets CPU and WALL, in seconds, to the least of $RUNS runs, and PEAK_MB.
measure() {
    local run TIMEFORMAT='%3R %3U %3S'
    for ((run = 0; run < RUNS; run++)); do
        { time command time -f %M -o "$WORK/peak" "$@" >/dev/null 2>"$WORK/stderr"; } 2>&1 || {
            cat "$WORK/stderr" >&2
            return 1
        }
    done >"$WORK/times"
    read -r WALL CPU < <(awk 'NR == 1 || $1 < wall { wall = $1 }
        NR == 1 || $2 + $3 < cpu { cpu = $2 + $3 } END { print wall, cpu }' "$WORK/times")
    PEAK_MB=$(($(tail -n 1 "$WORK/peak") / 1024))
}

# peer LABEL COMMAND...: says what the following lines are compared with, and warms the caches.
peer() {
    PEER=("${@:2}")
    RUNS=1 measure "${PEER[@]}"
    printf '%-44s cpu %6.3f s  wall %6.3f s  %4d MB\n' "$1" "$CPU" "$WALL" "$PEAK_MB"
}

# median_ratio COLUMN: of that column of the pairs to the next.
median_ratio() {
    awk -v at="$1" '{ print $at / $(at + 1) }' "$WORK/pairs" | sort -g | sed -n "$((RUNS / 2 + 1))p"
}

# against_peer LABEL TARGET COMMAND...: prints a command's ratios to the peer. They take turns,
# since the speed of a shared machine drifts by more than most of the differences.
against_peer() {
    local turn peer_cpu peer_wall
    for ((turn = 0; turn < RUNS; turn++)); do
        RUNS=1 measure "${PEER[@]}"
        peer_cpu=$CPU peer_wall=$WALL
        RUNS=1 measure "${@:3}"
        echo "$CPU $peer_cpu $WALL $peer_wall"
    done >"$WORK/pairs"
    printf '  %-42s cpu %6.2fx   wall %6.2fx   %4d MB  (target: %s)\n' "$1" \
        "$(median_ratio 1)" "$(median_ratio 3)" "$PEAK_MB" "$2"
}

# The corpus's qtrace "boot", unpacked. Sets BOOT, and BOOT_OPTIONS to name its symbols.
need_boot() {
    need_corpus
    BOOT=$WORK/boot
    BOOT_OPTIONS=(--symbols "$CORPUS/qtrace/boot/symbols" --kernel "$CORPUS/qtrace/kernel/vmlinux-qemu")
    [ -d "$BOOT" ] && return
    mkdir -p "$BOOT.part"
    install -m 644 "$CORPUS"/qtrace/boot/qtrace.* "$BOOT.part"
    xz -df "$BOOT.part"/*.xz
    mv "$BOOT.part" "$BOOT"
}

# The corpus's large text HPROF dump, unpacked. Sets LARGE_HPROF.
need_large_hprof() {
    need_corpus
    LARGE_HPROF=$WORK/large.hprof.txt
    [ -f "$LARGE_HPROF" ] && return
    gzip -dc "$CORPUS/hprof/jdk8-large.hprof.txt.gz" >"$LARGE_HPROF.part"
    mv "$LARGE_HPROF.part" "$LARGE_HPROF"
}
