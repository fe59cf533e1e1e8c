#!/usr/bin/env bats
# The finer points of what ART, simpleperf and pprof's producers write.
# shellcheck disable=SC2016 # the single quotes hold Perl
load common
load formats

FILES=$DATA/recorders

# samples STEP_US DEPTH: a sampled trace in which the DEPTH innermost frames change at each step.
samples() {
    printf '*version\n2\nclock=wall\n*threads\n1\tmain\n*methods\n'
    printf '0x%x\tA\t%s\t()V\n' 4 a 8 b 12 c
    printf '*end\n'
    build 'my ($step, $depth) = ('"$1, $2"');
        pack("a4vvx24vVV", "SLOW", 2, 32, 1, 4, 0), pack("vVV", 1, 8, 0) x $depth,
        map { pack("vVV", 1, $_ % 2 ? 9 : 13, $_ * $step) x $depth,
              pack("vVV", 1, $_ % 2 ? 12 : 8, $_ * $step) x $depth } 1 .. 20'
}

calls() {
    query '[.rows[].calls] | add' "$@"
}

@test "packets count CPU time in ns" {
    same "$(query .total "$FILES/art-v5-dual.trace")" 2000000
    contains "$(stacks "$FILES/art-v5-dual.trace")" "A.slow 1000000"
    same "$(query '"\(.metric.name) \(.total)"' "$FILES/art-v4-cpu.trace")" "cpu 2000000"
    head -c -102 "$FILES/art-v4-cpu.trace" >no-summary
    same "$(query '"\(.metric.name) \(.total)"' no-summary)" "cpu 2000000"
}

@test "a low-overhead trace has its stated length, and its calls are not exact" {
    contains "$(tracemill info "$FILES/art-v4-lowoverhead.trace")" "10.0 s"
    same "$(query '.metric.accuracy, .notes[].code' --metric calls "$FILES/art-v4-lowoverhead.trace")" \
        "$(join_lines estimated dmtrace-imprecise)"
}

@test "a sampled method trace is recognised, deep or shallow" {
    samples 1000 5 >deep
    samples 1000 1 >shallow
    same "$(calls deep) $(calls shallow) $(calls --instrumented deep)" "null null 106"
    same "$(query .total deep) $(query .total --since 5ms deep)" "20000000 15000000"
    samples 3 1 >back-to-back
    same "$(calls back-to-back)" 22
    run -2 tracemill report --sampled --instrumented deep
}

@test "a converted trace keeps its kind" {
    samples 1000 5 >in
    tracemill convert in -o sampled.trace
    tracemill convert --instrumented in -o instrumented.trace
    same "$(calls sampled.trace) $(calls instrumented.trace)" "null 106"
}

@test "the corpus is sorted into sampled and instrumented traces" {
    need_corpus
    for file in "$CORPUS"/dmtrace/{pub-firefox,pub-studio-art-streaming,pub-vroom-[am],made-[fv]}*.trace; do
        same "$file $(calls "$file")" "$file null"
    done
    for file in "$CORPUS"/dmtrace/{pub-burroak,pub-studio-art-utf8,pub-studio-[dv],made-recipe}*.trace; do
        [ "$(calls "$file")" -gt 0 ]
    done
}

@test "losses survive conversion to a method trace" {
    local losses='[.notes[] | select(.kind == "loss") | del(.source, .input, .start, .end, .time)]'
    for file in "$DATA"/{dalvik/orders-overflow.trace,perfetto/darkroom-lost.pftrace,recorders/simpleperf-stat.data}; do
        tracemill convert "$file" -o out.trace 2>/dev/null
        [ -n "$(loss_codes out.trace)" ]
        same "$(query "$losses" out.trace)" "$(query "$losses" "$file")"
    done
}

@test "dmtracedump reads a trace that carries a loss, whatever its words" {
    need dmtracedump
    local message='a \x2a b \x3d c \x7c d \x0a e'
    { printf '*version\n2\ntracemill-loss=odd|3|sae|0|0|%s|\n' "$message" && samples 3 1 | tail -n +3; } >in
    tracemill convert in -o out.trace 2>/dev/null
    same "$(grep -a tracemill-loss out.trace)" "tracemill-loss=odd|3|sae|0|0|$message|"
    same "$(dmtracedump -o out.trace | grep -c '^ *[0-9]* ent ')" 22
}

@test "samples are paired with their switches by time" {
    same "$(query .total --metric off-cpu "$FILES/offcpu-gap.simpleperf")" 1001000000
}

@test "simpleperf's statistics tell of lost records and cut stacks" {
    same "$(note_count perf-records-lost "$FILES/simpleperf-stat.data")" 40
    same "$(note_count perf-stacks-cut "$FILES/simpleperf-stat.data")" 90
}

@test "a gperftools profile need not list its mappings" {
    same "$(query .total "$FILES/pprof-legacy-no-maps.prof") $(loss_codes "$FILES/pprof-legacy-no-maps.prof")" "7 "
}

@test "a negative value affects its own metric only" {
    contains "$(stacks "$FILES/pprof-negative-column.pb.gz")" "main;grow 2"
}
