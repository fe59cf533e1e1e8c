#!/usr/bin/env bats
# Which losses touch what a gate measures, and how large they are after a conversion.
load common
load formats

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    echo '<budgets><budget measure="total" max-growth="5%"/></budgets>' >growth.xml
}

# Checks a recording against itself.
check_itself() {
    command tracemill check --budgets growth.xml --base "$1" --new "$1" "${@:2}"
}

# darkroom-lost.loss.tsv: 1,871 samples were lost and 237 kept, which is a loss of 88.8%.
@test "a loss keeps its share through conversions" {
    echo '<budgets><quality max-loss="89%"/></budgets>' >89.xml
    echo '<budgets><quality max-loss="88%"/></budgets>' >88.xml
    tracemill convert "$DATA/perfetto/darkroom-lost.pftrace" -o a.trace
    tracemill convert "$DATA/perfetto/darkroom-lost.pftrace" -o a.pftrace
    tracemill convert a.trace -o b.pftrace
    tracemill convert a.pftrace -o b.pb.gz
    for file in a.trace a.pftrace b.pftrace b.pb.gz; do
        run -0 tracemill check --budgets 89.xml "$file"
        run -1 tracemill check --budgets 88.xml "$file"
    done
}

# The buffer wrapped, which cost the first 4.59 s of 10.2 s.
@test "samples that were lost before --since do not stop the gate" {
    need_corpus
    run -0 check_itself "$CORPUS/perfetto/maze-wrap.pftrace" --since 5s
    run -1 check_itself "$CORPUS/perfetto/maze-wrap.pftrace" --since 4s
}

# The profiler was dead from 2.71 s to 5.07 s.
@test "a gap after --until does not stop the gate" {
    need_corpus
    run -0 check_itself "$CORPUS/perfetto/bakery-restart.pftrace" --until 2.5s
    run -1 check_itself "$CORPUS/perfetto/bakery-restart.pftrace" --until 3s
    run -1 check_itself "$CORPUS/perfetto/bakery-restart.pftrace" --since 1s
}

@test "samples that another process lost do not stop the gate" {
    need_corpus
    run -0 check_itself "$CORPUS/perfetto/bakery-shy.pftrace" --process 230
    run -1 check_itself "$CORPUS/perfetto/bakery-shy.pftrace" --thread 234 --thread 236
    run -1 check_itself "$CORPUS/perfetto/bakery-lost.pftrace" --thread baker-1
}

@test "a picture compares runs of different rates by time" {
    tracemill convert "$DATA/perfetto/darkroom.pftrace" -o all.folded
    awk '{ $NF *= 2; print }' all.folded >twice.folded
    # The trace has a sample every 4 ms.
    tracemill flame twice.folded --interval 2ms --base "$DATA/perfetto/darkroom.pftrace" -o a.svg
    contains "$(<a.svg)" "(same)"
    run -1 grep -c '+100.0%' a.svg
}

# throttled_perf_data COUNT: 1,000 samples of cpu-clock, 4 ms apart, and that many pauses.
throttled_perf_data() {
    python3 - "$1" <<'END'
import struct, sys
IP_TID_TIME, SAMPLE, THROTTLE, USER = 7, 9, 5, 2
attribute = struct.pack("<IIQQQ", 1, 64, 0, 4000000, IP_TID_TIME).ljust(80, b"\0")
data = b"".join(struct.pack("<IHHQIIQ", SAMPLE, USER, 32, 4096, 1, 1, 10**9 + 4000000 * i)
                for i in range(1000))
data += struct.pack("<IHHQQQ", THROTTLE, 0, 32, 10**9, 0, 0) * int(sys.argv[1])
header = struct.pack("<8s6Q", b"PERFILE2", 104, 80, 104, 80, 184, len(data)).ljust(104, b"\0")
sys.stdout.buffer.write(header + attribute + data)
END
}

@test "many pauses of the kernel's sampling stop the gate, and a few do not" {
    need python3
    throttled_perf_data 3 >few.data
    throttled_perf_data 100 >many.data
    run -0 check_itself few.data
    run -1 check_itself many.data
    contains "$output" "(perf-throttled)"
}

@test "lost samples are a share of the samples of all events, also in a baseline" {
    need python3
    python3 - >two.data <<'END'
import struct, sys
IP_TID_TIME_IDENTIFIER, SAMPLE, LOST, USER = 7 | 1 << 16, 9, 2, 2
ids = struct.pack("<QQ", 1, 2)
attributes = b"".join(struct.pack("<IIQQQ", 1, 64, config, 10, IP_TID_TIME_IDENTIFIER).ljust(64, b"\0")
                      + struct.pack("<QQ", 104 + 8 * i, 8) for i, config in enumerate((2, 0)))
data = b"".join(struct.pack("<IHHQQIIQ", SAMPLE, USER, 40, 1 + (i >= 10), 4096, 1, 1, 10**9 + 1000 * i)
                for i in range(90))
data += struct.pack("<IHHQQ", LOST, 0, 24, 2, 10)
header = struct.pack("<8s6Q", b"PERFILE2", 104, 80, 120, 160, 280, len(data)).ljust(104, b"\0")
sys.stdout.buffer.write(header + ids + attributes + data)
END
    tracemill convert two.data -o two.pprof
    for input in two.data two.pprof; do
        contains "$(tracemill "$input" 2>&1 | grep ^Lost)" "10.0%"
    done
}
