# Tests the call graphs that the command graph writes, as Graphviz reads them.

load common
load pictures

# Graphviz reads the graph. Each line is a node's label, or "caller -> callee: label".
nodes() {
    gvpr 'N { print(label) }' "$1" | sed 's/\\n/, /g' | sort
}

edges() {
    gvpr 'E { printf("%s\t%s\t%s\t%s\n", tail.label, head.label, label, aget($, "style")) }' "$1" \
        2>/dev/null | awk -F '\t' '{ sub(/\\n.*/, "", $1); sub(/\\n.*/, "", $2); gsub(/\\n/, ",", $3)
                                     gsub(/  /, " ", $3)
                                     print $1 " -> " $2 ":" $3 ($4 ? " " $4 : "") }' | sort
}

@test "nodes and edges carry their costs, counted once under recursion" {
    need gvpr
    write_small
    tracemill graph small.folded -o small.dot
    same "$(nodes small.dot)" "main, self 10 samples (10.0%), total 100 samples (100.0%)
parse, total 20 samples (20.0%)
read, self 60 samples (60.0%)
walk, self 30 samples (30.0%), total 70 samples (70.0%)"
    same "$(edges small.dot)" "main -> parse: 20 samples (20.0%)
main -> walk: 70 samples (70.0%)
parse -> read: 20 samples (20.0%)
walk -> read: 40 samples (40.0%)
walk -> walk: 30 samples (30.0%)"
}

@test "pruning dashes the edges that skip, and says what is left out" {
    need gvpr
    printf '%s\n' 'main;a;hot 4' 'main;b;hot 4' 'main;c 991' 'other;c 1' >in.folded
    tracemill graph in.folded -o in.dot
    same "$(edges in.dot)" "main -> c: 991 samples (99.1%)
main -> hot: 8 samples (0.80%) dashed"
    contains "$(<in.dot)" "Left out: 3 functions under 0.5% (--min-node)."
    tracemill graph in.folded --min-node 0 --min-edge 0.2% -o all.dot
    same "$(nodes all.dot | wc -l) $(edges all.dot | wc -l)" "6 5"
    contains "$(<all.dot)" "Left out: 1 edge under 0.2% (--min-edge)."
}

@test "a dashed edge goes only if a heavier path joins its ends" {
    need gvpr
    printf '%s\n' 'a;b;c 900' 'a;x;c 4' 'a;b;d 2' 'a;y;d 4' 'a;z;d 4' >in.folded
    tracemill graph in.folded -o in.dot
    same "$(edges in.dot | grep dashed)" "a -> d: 8 samples (0.88%) dashed"
    contains "$(<in.dot)" "Left out: 1 dashed edge beside a heavier path."
}

@test "over the limit, the links of a chain go before the work at its end" {
    need gvpr
    printf '%s\n' "$(seq -s ';' -f 'link%g' 200);"{'left 70','right 30'} >in.folded
    tracemill graph in.folded -o in.dot
    same "$(nodes in.dot | wc -l)" 80
    contains "$(<in.dot)" "Left out: 122 functions of less interest"
    tracemill graph in.folded --max-nodes 4 -o four.dot
    same "$(edges four.dot)" "link1 -> link200: 100 samples (100.0%) dashed
link200 -> left: 70 samples (70.0%)
link200 -> right: 30 samples (30.0%)"
}

@test "edges carry the calls that the edges view counts" {
    need gvpr jq
    local trace=$DATA/dalvik/orders.trace
    tracemill graph "$trace" --metric calls --min-node 0 --min-edge 0 --max-nodes 0 -o in.dot
    same "$(edges in.dot | sed 's/.*), \([0-9,]*\) call.*/\1/; s/,//g' | sort -n)" \
        "$(query '.rows[] | select(.calls > 0) | .calls' --view edges "$trace" | sort -n)"
}

@test "every edge that Go's pprof draws is here, with the same weight and style" {
    need gvpr go
    tracemill convert "$DATA/hprof/gallery-text.hprof.txt" --to pprof -o in.pb.gz
    go tool pprof -dot -symbolize=none -nodecount=0 -nodefraction=0.02 -edgefraction=0 in.pb.gz >theirs.dot
    tracemill graph in.pb.gz --max-nodes 0 --min-node 2 --min-edge 0 -o ours.dot
    gvpr 'E { print(tooltip) }' theirs.dot | grep ' ' | sort >theirs
    gvpr 'E { print(tooltip, label) }' ours.dot |
        sed 's/ calls / -> /; s/ leads to / ... /; s/  \([0-9]*\) sample.*/ (\1)/' | sort >ours
    (($(wc -l <theirs) > 15))
    prints_nothing comm -23 theirs ours
}

@test "a comparison draws growth red and savings blue, and keeps what vanished" {
    need gvpr
    write_small
    write_changed
    tracemill graph --base small.folded --new changed.folded -o in.dot
    same "$(nodes in.dot)" "draw, self 0 → 15 samples (new)
main, self 10 → 10 samples (same), total 100 → 125 samples (+25.0%)
parse, total 20 → 0 samples (gone)
read, self 60 → 40 samples (-33.3%)
walk, self 30 → 60 samples (+100.0%), total 70 → 100 samples (+42.9%)"
    local name fill hues=
    while read -r name fill; do
        ((16#${fill:1:2} > 16#${fill:5:2})) && hues+="$name red," || hues+="$name blue,"
    done < <(gvpr 'N { print(tooltip, " ", fillcolor) }' in.dot | sort)
    same "$hues" "draw red,main red,parse blue,read blue,walk red,"
}

@test "awkward names stay text through Graphviz" {
    need dot xmllint
    write_awkward
    tracemill graph awkward.folded --title '&nbsp; &lt; "\N' -o out.svg
    has_lines "$(texts out.svg text)" "${AWKWARD_SHOWN[@]}" '&nbsp; &lt; "\N'
    contains "$(xmllint --xpath "//@*[local-name()='title']" out.svg)" 'x\N\l\G'
    same "$(xmllint --xpath "count(//*[local-name()='script'])" out.svg)" 1
}

@test "an entity in a name stays text in its tooltip" {
    need dot xmllint
    sed 's/Filters\.average/Filters.a\&nbsp;b/' "$DATA/hprof/gallery-text.hprof.txt" >in.txt
    tracemill graph in.txt -o out.svg
    contains "$(xmllint --xpath "string(//*[@class='graph'])" out.svg)" 'a&nbsp;b'
}

@test "the format comes from --format, the extension, or is DOT" {
    need dot
    write_small
    contains "$(tracemill graph small.folded -o -)" digraph
    contains "$(tracemill graph small.folded -o - --format svg)" '<svg'
    tracemill graph small.folded -o OUT.PNG
    same "$(head -c 4 OUT.PNG | tail -c 3)" PNG
    run -2 tracemill graph small.folded -o out.pdf
    contains "$output" "dot|svg|png"
}

@test "without dot, or when it fails, the old file stays and nothing else is left" {
    write_small
    mkdir bin out
    echo old >out/a.svg
    run -3 env PATH="$PWD/bin" TMPDIR="$PWD/out" "$BUILD/tracemill" graph small.folded -o out/a.svg
    contains "$output" "Install Graphviz"
    printf '#!/bin/sh\necho half\necho "out of sorts" >&2\nexit 1\n' >bin/dot
    chmod +x bin/dot
    PATH=$PWD/bin:$PATH TMPDIR=$PWD/out run -3 tracemill graph small.folded -o out/a.svg
    contains "$output" "'dot' failed: out of sorts"
    # shellcheck disable=SC2016 # it is for the script to expand
    printf '#!/bin/sh\necho half\nkill $PPID\n' >bin/dot
    PATH=$PWD/bin:$PATH TMPDIR=$PWD/out run -143 tracemill graph small.folded -o out/a.svg
    same "$(ls -A out) $(<out/a.svg)" "a.svg old"
}

@test "a full disk is an error" {
    need dot
    [ -w /dev/full ] || skip "there is no /dev/full"
    write_small
    run -3 tracemill graph small.folded --format svg -o /dev/full
    contains "$output" "No space"
}

@test "a filter that leaves nothing gives an empty graph that names it" {
    need dot
    write_small
    contains "$(tracemill graph small.folded --focus absent -o - --format svg)" "focus absent"
}
