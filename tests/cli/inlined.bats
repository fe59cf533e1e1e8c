#!/usr/bin/env bats
# Inlined frames are marked, and --no-inline folds them into their callers.

load common

STORED=("$DATA/unwind/x86_64/perf.data.gz" --symbols "$DATA/unwind/x86_64")

write_stacks() { printf '%s\n' 'main;a;always_[i] 5' 'main;a;mixed_[i];leaf 3' 'main;b;mixed 2' >stacks.folded; }

@test "a function that DWARF says is inlined is marked in tables" {
    same "$(query '[.rows[] | select(.inlined) | .function] | join(" ")' "${STORED[@]}")" inlined
    same "$(query '.rows[] | select(.function == "frameless") | .inlined' "${STORED[@]}")" false
    for format in text markdown; do
        contains "$(tracemill report "${STORED[@]}" --format $format)" 'inlined (inlined)'
    done
    same "$(tracemill report "${STORED[@]}" --format tsv | awk -F '\t' '$NF != 0 { print $1, $NF }')" \
        $'function inlined\ninlined 1'
}

@test "a function that is inlined in places is marked on just those paths" {
    write_stacks
    same "$(query '[.rows[] | select(.inlined) | .function] | join(" ")' stacks.folded)" always
    same "$(query '[.rows[] | select(.function == "mixed") | "\(.total) \(.inlined)"] | join(", ")' \
        stacks.folded --view tree)" '3 true, 2 false'
    echo 'main;always 1' >called.folded
    same "$(query '[.rows[] | select(.inlined)] | length' stacks.folded called.folded)" 0
}

@test "pictures mark them" {
    write_stacks
    tracemill flame stacks.folded -o flame.svg
    contains "$(cat flame.svg)" '>always (inlined)</text>'
    contains "$(cat flame.svg)" 'mixed (inlined in places)'
    tracemill graph stacks.folded -o graph.dot
    contains "$(cat graph.dot)" 'always\n(inlined)'
}

@test "--no-inline gives their cost to their callers" {
    write_stacks
    echo 'cut_[i];leaf 1' >>stacks.folded
    same "$(tracemill convert stacks.folded --no-inline --to folded -o -)" \
        $'cut;leaf 1\nmain;a 5\nmain;a;leaf 3\nmain;b;mixed 2'
    same "$(query '.rows[] | select(.function == "frameless") | .self' "${STORED[@]}" --no-inline)" \
        "$(query '.rows[] | select(.function == "frameless") | .total' "${STORED[@]}")"
}

@test "a baseline keeps the marks" {
    tracemill convert "${STORED[@]}" -o base.pb.gz
    same "$(query '[.rows[] | select(.inlined) | .function] | join(" ")' base.pb.gz)" inlined
}
