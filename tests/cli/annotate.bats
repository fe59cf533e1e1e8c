#!/usr/bin/env bats
# The view annotate.

load common
load native

record() {
    build_library symbols/libfoo.so -fdebug-prefix-map="$PWD=/builder/app"
    printf 'libfoo.so+0x%s %d\n' "$(address_of symbols/libfoo.so hidden)" 7 \
        "$(address_of symbols/libfoo.so exported)" 2 >input
    install -D foo.c src/app/foo.c
}

# costs REPORT_ARGUMENT...: the lines that have a cost.
costs() {
    query '.rows[] | select(.total) | "\(.line) \(.self) \(.total) \(.text)"' --view annotate "$@"
}

annotate() { tracemill report --view annotate "$@"; }

@test "each line has its cost and its text, the hottest function first" {
    record
    same "$(costs input --symbols symbols --source-dir src)" \
        $'5 7 7     sink += n * SEED;\n13 2 2 void exported(int n) { hidden(n); sink--; }\n10 0 7     stir(n);'
}

@test "--function chooses, and the listing starts where the function does" {
    record
    same "$(query '[.rows[].line | values] | join(" ")' input --view annotate --symbols symbols \
        --source-dir src --function '^hid')" '8 9 10 11'
    same "$(query '.notes[].code' input --view annotate --symbols symbols --function none)" \
        pattern-matches-nothing
}

@test "a source as Windows saves it reads the same" {
    record
    mkdir windows
    { printf '\357\273\277' && sed 's/$/\r/' foo.c; } >windows/foo.c
    same "$(costs input --symbols symbols --source-dir windows)" \
        "$(costs input --symbols symbols --source-dir src)"
}

@test "the source with most of the recorded path wins, and a tie is told" {
    record
    mkdir src/a src/b
    echo decoy | tee src/a/foo.c >src/b/foo.c
    contains "$(annotate input --symbols symbols --source-dir src)" 'sink += n * SEED;'
    rm src/app/foo.c
    run -0 annotate input --symbols symbols --source-dir src
    contains "$output" 'src/a/foo.c is shown, but src/b/foo.c may be the source instead.'
    contains "$output" 'src/a/foo.c is too short'
}

@test "without its source a function keeps its costs, and a remark says why" {
    record
    same "$(costs input --symbols symbols --function stir)" '5 7 7 null'
    contains "$(annotate input --symbols symbols)" 'The source /builder/app/foo.c was not found'
    run -3 annotate input --symbols symbols --source-dir absent
    contains "$output" 'absent: there is no such directory'
}

@test "a source is found where it was compiled" {
    build_library libfoo.so
    echo "libfoo.so+0x$(address_of libfoo.so hidden) 1" >input
    contains "$(annotate input --symbols .)" 'sink += n * SEED;'
}

@test "an input with no lines is told how to get some" {
    echo 'main;work 1' >input
    run -2 annotate input
    contains "$output" "samples of simpleperf or Perfetto do"
    echo 'main;libfoo.so+0x1a2c 1' >input
    run -2 annotate input
    contains "$output" --symbols
}

# write_dump CLASS FILE LINE...: an HPROF dump with a sample of CLASS.run at each line.
write_dump() {
    local line
    printf 'JAVA PROFILE 1.0.1, created Mon Jan  1 00:00:00 2024\n\n--------\n\n'
    for line in "${@:3}"; do
        printf 'TRACE %d:\n\t%s.run(%s:%d)\n' "$line" "$1" "$2" "$line"
    done
    printf 'CPU SAMPLES BEGIN (total = %d) Mon Jan  1 00:00:00 2024\n' $(($# - 2))
    printf 'rank   self  accum   count trace method\n'
    for line in "${@:3}"; do
        printf '   1 50.00%% 50.00%%       1 %d %s.run\n' "$line" "$1"
    done
    echo 'CPU SAMPLES END'
}

@test "a Java source must declare the method's package" {
    write_dump com.shop.Cart Cart.kt 2 >input
    mkdir -p src/{a,b}
    printf 'package com.other\nwrong\n' >src/a/Cart.kt
    same "$(costs input --source-dir src)" '2 1 1 null'
    printf 'package com.shop\nright\n' >src/b/Cart.kt
    same "$(costs input --source-dir src)" '2 1 1 right'
}

@test "a Kotlin source is found where a mapping assumed Java" {
    mkdir src && printf 'package com.shop\nright\n' >src/Cart.kt
    write_dump com.shop.CartKt SourceFile 2 | sed s/com.shop.CartKt/a.b/ >input
    echo 'com.shop.CartKt -> a.b:' >mapping.txt
    same "$(costs input --source-dir src --mapping mapping.txt)" '2 1 1 right'
    write_dump com.shop.Cart Other.kt 2 >input
    same "$(costs input --source-dir src)" '2 1 1 null'
}

@test "long runs of lines with no cost are left out, and no listing is cut" {
    write_dump Long Long.java 10 {100..140} >input
    seq -f 'line %g' 200 >Long.java
    same "$(query '[.rows[] | .line // .kind] | .[:13] | join(" ")' input --view annotate --source-dir .)" \
        'heading 7 8 9 10 11 12 13 gap 97 98 99 100'
    contains "$(annotate input --source-dir .)" 'line 143'
}

@test "a real dump is set beside its source" {
    local rows
    rows=$(query '.rows[] | select(.self > 0 and .text) | "\(.line)\t\(.text)"' \
        "$DATA/hprof/gallery-text.hprof.txt" --view annotate --source-dir "$DATA/hprof" --function Gallery)
    [ -n "$rows" ]
    prints_nothing comm -23 <(sort -u <<<"$rows") <(awk '{ print NR "\t" $0 }' "$DATA/hprof/Gallery.java" | sort)
}

@test "a qtrace's instructions add up to its totals, and to a function's own cost" {
    local trace=$DATA/qtrace-bare
    same "$(query '[.rows[].cycles] | add' "$trace" --view annotate --function .)" "$(query .total "$trace")"
    same "$(query '[.rows[].runs] | add' "$trace" --view annotate --function '^fib$')" \
        "$(query '[.rows[] | select(.function == "fib").self] | add' "$trace" --metric instructions)"
    need_feature CAPSTONE
    contains "$(annotate "$trace" --function '^fib$')" 'push {r4, r5, r6, lr}'
}

@test "a qtrace's instructions stand under the lines that llvm-symbolizer gives them" {
    need_corpus
    need llvm-symbolizer
    local trace=$CORPUS/qtrace/calls
    # shellcheck disable=SC2016 # $row is jq's
    query 'foreach (.rows[] | select(.module == "/system/bin/calls")) as $row (0;
        if $row.kind == "instruction" then . else $row.line // 0 end;
        select($row.kind == "instruction") | "\($row.address) \(.)")' \
        "$trace" --view annotate --function . >found
    [ -s found ]
    same "$(cut -d' ' -f2 found)" "$(cut -d' ' -f1 found |
        llvm-symbolizer --obj "$trace/symbols/system/bin/calls" --output-style=JSON | jq '.Symbol[0].Line')"
}

@test "a qtrace's line costs as much as its instructions, with a timeline or without" {
    need_corpus
    local trace=$CORPUS/qtrace/calls expected
    # In these two, a line also pays for the PLT entry or the veneer that it calls through.
    local listed='.rows[] | select(.file == "./calls.c" and (.function | IN("run_library", "tail_to_thumb") | not))'
    # shellcheck disable=SC2016 # $row is jq's
    expected=$(query "[foreach ($listed)"' as $row (0; if $row.kind == "instruction" then . else $row.line // 0 end;
        select($row.kind == "instruction") | {line: ., cycles: $row.cycles})] |
        group_by(.line)[] | select(.[0].line > 0) | "\(.[0].line) \(map(.cycles) | add)"' "$trace" --view annotate --function .)
    local sums="[$listed"' | select(.line and .self > 0)] | group_by(.line)[] | "\(.[0].line) \(map(.self) | add)"'
    [ -n "$expected" ]
    same "$(query "$sums" "$trace" --view lines)" "$expected"
    same "$(query "$sums" "$trace" --view lines --since 0cycles)" "$expected"
}
