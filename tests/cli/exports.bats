#!/usr/bin/env bats
# Tests that the exports for speedscope and Perfetto nest, and add up to the stacks of their source.

load common
load formats

SAMPLES=$DATA/hprof/gallery-text.hprof.txt
CALLS=$DATA/dalvik/orders.trace

# Reads lines "THREAD TIME [NAME]", which enter NAME or else leave, and prints folded stacks.
fold_events() {
    perl -ne '
        my ($thread, $time, $name) = /^(\S+) (\d+) ?(.*)/;
        my $stack = $stacks{$thread} //= [];
        die "time goes back" if $time < $times{$thread};
        $weights{join ";", @$stack} += $time - $times{$thread} if @$stack;
        $times{$thread} = $time;
        $name ne "" ? push @$stack, $name : pop @$stack // die "nothing to leave";
        END {
            die "left open" if grep { @$_ } values %stacks;
            print sort map { "$_ $weights{$_}\n" } grep { $weights{$_} } keys %weights;
        }'
}

speedscope_stacks() {
    jq -r '.shared.frames as $frames | .profiles | to_entries[] | .key as $thread | .value.events[] |
        "\($thread) \(.at) \(if .type == "O" then $frames[.frame].name else "" end)"' "$1" | fold_events
}

perfetto_stacks() {
    protoc --decode=Trace -I "$ROOT/tests/cli" slices.proto <"$1" | perl -0777 -ne '
        for (split /^packet /m) {
            $names{$1} = $2 if /event_names \{\s+iid: (\d+)\s+name: "(.*)"/;
            my ($time) = /timestamp: (\d+)/;
            print "$1 $time ", /name_iid: (\d+)/ ? $names{$1} : "", "\n" if /track_uuid: (\d+)/;
        }' | fold_events
}

need_trace_processor() {
    [ -n "${TRACEMILL_TRACE_PROCESSOR:-}" ] || skip "TRACEMILL_TRACE_PROCESSOR is not set"
}

# slice_totals TRACE: by trace_processor, "SLICES,NANOSECONDS,ERRORS".
slice_totals() {
    echo "select count(*) as slices, sum(iif(depth = 0, dur, 0)) as nanoseconds,
        (select total(value) > 0 from stats where severity != 'info') as errors from slice" >totals.sql
    watched "$TRACEMILL_TRACE_PROCESSOR" -q totals.sql "$1" | grep '^[0-9]'
}

hostile_names() {
    printf '<script>;"a\\b";=cmd;a|b;a\tb;\033[31m;\xff\xfe 1\n' >hostile
}

@test "speedscope's events nest, and add up to the stacks of the source" {
    for source in "$SAMPLES" "$CALLS"; do
        tracemill convert "$source" -o out.json 2>/dev/null
        same "$(speedscope_stacks out.json)" "$(stacks "$source")"
    done
    same "$(jq -r '.profiles[.activeProfileIndex] | .name + " " + .unit' out.json)" "main (1) nanoseconds"
}

@test "the file fits speedscope's own schema" {
    [ -n "${TRACEMILL_SPEEDSCOPE:-}" ] || skip "TRACEMILL_SPEEDSCOPE is not set"
    need jsonschema
    hostile_names
    for source in "$SAMPLES" "$DATA/dalvik/orders-overflow.trace" hostile; do
        tracemill convert "$source" -o out.json 2>/dev/null
        jsonschema -i out.json "$TRACEMILL_SPEEDSCOPE/dist/release/file-format-schema.json"
    done
}

@test "Perfetto's slices nest, and add up to the stacks of the source" {
    need protoc
    tracemill convert "$CALLS" -o out.pftrace 2>/dev/null
    same "$(perfetto_stacks out.pftrace)" "$(stacks "$CALLS")"
    contains "$(protoc --decode_raw <out.pftrace)" '5: "packer"'
    tracemill convert "$SAMPLES" -o out.pftrace 2>/dev/null
    same "$(perfetto_stacks out.pftrace)" "$(stacks "$SAMPLES" | sed 's/$/000/')"
}

@test "Perfetto's slices are read back with their calls" {
    tracemill convert "$CALLS" -o out.pftrace 2>/dev/null
    same "$(stacks out.pftrace)" "$(stacks "$CALLS")"
    same "$(stacks --metric calls out.pftrace)" "$(stacks --metric calls "$CALLS")"
    no_losses out.pftrace
}

@test "threads with the same id in two recordings stay apart" {
    tracemill convert "$CALLS" "$DATA/dalvik/orders-allocs.trace" -o out.pftrace 2>/dev/null
    same "$(query '[.rows[].tid] | unique | length' --view threads out.pftrace)" 4
}

@test "trace_processor finds every call and all the time" {
    need_trace_processor
    tracemill convert "$CALLS" -o out.pftrace 2>/dev/null
    same "$(slice_totals out.pftrace)" "$(query '"\([.rows[].calls] | add),\(.total),0"' "$CALLS")"
}

@test "trace_processor accepts a trace that carries losses" {
    need_trace_processor
    local source=$DATA/dalvik/orders-overflow.trace
    tracemill convert "$source" -o out.pftrace 2>/dev/null
    same "$(loss_codes out.pftrace)" dmtrace-overflow
    same "$(slice_totals out.pftrace)" "$(query '"\([.rows[].calls] | add),\(.total),0"' "$source")"
    # This loss has a time, and these slices are made from samples.
    source=$DATA/perfetto/darkroom-lost.pftrace
    tracemill convert "$source" -o out.pftrace 2>/dev/null
    same "$(loss_codes out.pftrace)" kernel-ring-full
    same "$(slice_totals out.pftrace | cut -d , -f 2-)" "$(query .total --metric cpu "$source"),0"
}

@test "deep calls are folded into their callers" {
    need protoc
    echo 'a;b;c 2' >in
    run -0 tracemill convert in --max-depth 2 -o out.pftrace
    contains "$output" stacks-cut
    same "$(perfetto_stacks out.pftrace)" 'a;b 2000'
}

@test "slices are by default no deeper than trace_processor can follow" {
    need protoc
    echo "$(seq -s ';' 300) 2" >in
    tracemill convert in -o out.pftrace 2>/dev/null
    same "$(perfetto_stacks out.pftrace)" "$(seq -s ';' 255) 2000"
}

@test "a note says when calls are not real" {
    for file in out.json out.pftrace; do
        run -0 tracemill convert "$SAMPLES" -o "$file"
        contains "$output" calls-not-real
        run -0 tracemill convert "$CALLS" --sampled -o "$file"
        contains "$output" calls-not-real
        run -0 tracemill convert "$CALLS" -o "$file"
        [[ $output != *calls-not-real* ]]
    done
}

@test "hostile names stay text" {
    local names='["<script>","\"a\\b\"","=cmd","a|b","a\tb","\u001b[31m","\\xff\\xfe"]'
    hostile_names
    for file in out.json out.pftrace out.pprof; do
        tracemill convert hostile -o "$file" 2>/dev/null
    done
    same "$(jq -c '[.shared.frames[].name]' out.json)" "$names"
    same "$(stacks out.pprof)" '<script>;"a\b";=cmd;a|b;a\tb;\x1b[31m;\xff\xfe 1'
    same "$(stacks out.pftrace)" "$(stacks out.pprof)000"
}
