#!/usr/bin/env bats
# convert --to callgrind, as Valgrind's callgrind_annotate reads it.

load common

# annotated FILE OPTION...: the first event's cost by function, over all source files.
annotated() {
    callgrind_annotate --threshold=100 --auto=no --show-percs=no "${@:2}" "$1" 2>errors | perl -ne '
        $sum{$2} += $1 =~ tr/,//dr if $is_table && /^\s*([\d,]+)(?: +[\d,.]+)* +[^:]*:(.*?)(?: \[[^ ]*\])?$/;
        $is_table ||= /file:function/;
        END { print "$_ $sum{$_}\n" for grep { $sum{$_} && $_ ne "(root)" } sort keys %sum }'
    cat errors
}

# reported self|total REPORT_ARGUMENT...
reported() {
    query ".rows | group_by(.function + .signature)[] | [(.[0] | .function + .signature), (map(.$1) | add)] |
        select(.[1] > 0) | join(\" \")" "${@:2}"
}

@test "every kind of input keeps each function's own cost" {
    need callgrind_annotate
    for input in qtrace-bare recording/version-1.rec dalvik/orders.trace perfetto/darkroom.pftrace \
        hprof/gallery-binary.hprof; do
        tracemill convert "$DATA/$input" --to callgrind -o out
        same "$(annotated out)" "$(reported self "$DATA/$input" --idle keep)"
    done
}

@test "totals count recursion once, also of an outermost function" {
    need callgrind_annotate
    printf '%s\n' 'a;b;a;c 1' 'a;b;b;b 20' 'main;a 300' 'main;(1) odd 4000' 'a 50000' >in.folded
    run -0 tracemill convert in.folded -o out.callgrind
    contains "$output" 'where none was counted it says 1'
    same "$(annotated out.callgrind --inclusive=yes)" $'(1) odd 4000\na 50321\nb 21\nc 1\nmain 4300'
}

@test "counted calls are kept, and --metric chooses the event" {
    need callgrind_annotate
    tracemill convert "$DATA/recording/version-1.rec" -o out.callgrind
    contains "$(callgrind_annotate --tree=calling --threshold=100 out.callgrind)" 'work (2x)'
    tracemill convert "$DATA/qtrace-bare" -o out.callgrind --metric instructions
    same "$(annotated out.callgrind)" "$(reported self "$DATA/qtrace-bare" --metric instructions)"
}
