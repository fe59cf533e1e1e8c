# shellcheck shell=bash
# seed.bash TARGET CORPUS TRACEMILL: fills a fuzz target's corpus with small files.
# A reader passes over those that are not of its format, so most targets get the same ones.
set -eu
target=$1 corpus=$2 tracemill=$3

add() {
    local file
    for file; do
        head -c "${bytes:-32768}" "$file" >"$corpus/seed-${file//\//-}"
    done
}

add_qtrace() {
    local name
    for name in bb static exc pid method insn; do
        head -c 4000 "testdata/qtrace-bare/qtrace.$name"
        printf NEXTFILE
    done >"$corpus/seed"
}

add_text() {
    local form
    add testdata/text/*
    for form in compressed page old-page json; do
        python3 -B tests/cli/wrap_atrace.py "$form" testdata/text/gallery.atrace >"$corpus/seed-$form"
    done
}

shopt -s nullglob
case $target in
qtrace) add_qtrace ;;
perfdata | perfetto | archive) python3 -B tests/fuzz/seeds.py "$target" "$corpus" ;;
recording) add testdata/recording/*.rec ;;
recording_records) python3 -B tests/fuzz/seeds.py "$target" "$corpus" ;;
atrace | chrome | perfscript) add_text ;;
elf) add testdata/qtrace-bare/symbols/kernel testdata/qtrace-bare/symbols/bin/* testdata/unwind/*/stacks ;;
pprof)
    "$tracemill" convert testdata/dalvik/orders.trace --to pprof -o - | gzip -dcf >"$corpus/seed"
    "$tracemill" convert testdata/perfetto/darkroom-lost.pftrace --to pprof -o - | gzip -dcf >"$corpus/seed-lost"
    add testdata/layouts/*
    ;;
*) add testdata/{budgets,dalvik,hprof,java,layouts,testrun}/* testdata/perfetto/*.* testdata/qtrace-bare/qtrace.{dexlist,insn} ;;
esac
if [ -d "${TRACEMILL_CORPUS:-}" ]; then
    case $target in
    dmtrace) add "$TRACEMILL_CORPUS"/dmtrace/*.trace ;;
    hprof) add "$TRACEMILL_CORPUS"/hprof/*.hprof{,.txt} ;;
    perfdata) add "$TRACEMILL_CORPUS"/simpleperf/*.perf.data ;;
    perfetto) bytes=6000 add "$TRACEMILL_CORPUS"/perfetto/{,*/}*.pftrace ;;
    simpleperf) bytes=6000 add "$TRACEMILL_CORPUS"/simpleperf/*.simpleperf ;;
    mapping | host_log | results) add "$TRACEMILL_CORPUS"/ci/*.{txt,xml} ;;
    elf) add "$TRACEMILL_CORPUS"/perfetto/symbols/* ;;
    esac
fi
bash tests/fuzz/seed_symbols.bash "$target" "$corpus"
