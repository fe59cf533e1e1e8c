#!/usr/bin/env bats
# Tests that many recordings merge in bounded memory, and to the same sum however they are split up.

load common

# fleet DIRECTORY COUNT: copies of the three darkroom traces in turn.
fleet() {
    mkdir "$1"
    local trace first=0
    for trace in "$DATA"/perfetto/darkroom{,-slower,-lost}.pftrace; do
        seq -f "$1/device %g.pftrace" $first 3 $(($2 - 1)) | xargs -d '\n' -n 1 cp "$trace"
        first=$((first + 1))
    done
}

# essence INPUT...: all that must not depend on how the merge was split up.
essence() {
    for view in flat edges; do
        query '.total, .rows[]' --view $view "$@"
    done
    query '.total' --metric cpu "$@"
    query '.rows | group_by(.thread)[] | "\(.[0].thread) \(map(.self) | add)"' --view threads "$@"
    query '[.notes[] | select(.kind == "loss") | .count] | add' "$@"
}

@test "merging partial merges is merging everything" {
    fleet all 42
    mkdir parts
    tracemill convert all/device\ ?.pftrace -o parts/few.pb.gz
    tracemill convert all/device\ [123]?.pftrace -o parts/many.pb.gz
    same "$(essence parts all/device\ 4?.pftrace)" "$(essence all)"
    same "$(query .total parts all/device\ 4?.pftrace)" $((14 * (1906 + 2341 + 237)))
}

@test "the recipe for GNU parallel gives the same, and passes options on" {
    need parallel
    export PARALLEL_HOME=$PWD/parallel BATCH=8
    fleet all 20
    mv all/device\ 0.pftrace "all/it's \$(odd); {}.pftrace"
    find all -type f | "$ROOT/contrib/fleet-merge.sh" sum.pb.gz --jobs 2
    same "$(essence sum.pb.gz)" "$(essence all)"
    find all -type f | "$ROOT/contrib/fleet-merge.sh" some.pb.gz --jobs 2 -- --focus 'sharpen|checksum'
    same "$(query .total some.pb.gz)" "$(query .total --focus 'sharpen|checksum' all)"
    run -3 "$ROOT/contrib/fleet-merge.sh" none.pb.gz <<<absent.pftrace
    [ ! -e none.pb.gz ]
}

@test "two thousand recordings merge in the memory of a hundred" {
    need_plain_build
    command time -f %M true 2>/dev/null || skip "GNU time is not installed"
    for count in 100 2000; do
        mapfile -t inputs < <(seq $count)
        for ((i = 0; i < count; i += 500)); do
            tee "${inputs[@]:i:500}" <"$DATA/perfetto/darkroom-lost.pftrace" >/dev/null
        done
        command time -f %M -o "peak$count" tracemill convert "${inputs[@]}" -o sum.pb.gz 2>/dev/null
    done
    same "$(query .total sum.pb.gz)" $((2000 * 237))
    (($(cat peak2000) < $(cat peak100) + 2048))
}
