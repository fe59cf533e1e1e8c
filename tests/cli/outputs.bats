#!/usr/bin/env bats
# What an output's name chooses, and which files an output never replaces.

load common

BARE=$DATA/qtrace-bare
TRACE=$DATA/perfetto/darkroom.pftrace

# spares FILE COMMAND...: the command exits with 2, says what to do, and leaves the file as it was.
spares() {
    cp "$1" before
    run -2 "${@:2}"
    contains "$output" "another name"
    cmp before "$1"
}

@test "CSV is read back by Python, and no cell is a formula" {
    need python3
    printf 'main;%s\n' '=1+1 6' 'f(a, "b") 5' '@SUM 4' '+x 3' '-y 2' >odd.folded
    tracemill report odd.folded --raw -o table.CSV
    cmp table.CSV <(tracemill report odd.folded --raw --format csv)
    same "$(python3 -c 'import csv
for row in csv.DictReader(open("table.CSV", newline=""), strict=True): print(row["function"], row["self"])')" \
        "'=1+1 6
f(a, \"b\") 5
'@SUM 4
'+x 3
'-y 2
main 0"
    tracemill diff --base odd.folded --new odd.folded -o diff.csv
    contains "$(head -n 1 diff.csv)" function,
    tracemill info odd.folded -o info.csv
    same "$(head -n 1 info.csv)" label,value
}

@test "a name that ends in .gz is gzipped once, in the format of the extension before it" {
    while read -r command name; do
        tracemill "$command" "$BARE" -o "$name"
        tracemill "$command" "$BARE" -o "$name.gz"
        gzip -t "$name.gz"
        cmp <(gzip -dc "$name.gz") <(gzip -dcf "$name")
    done <<'END'
convert x.folded
convert x.trace
convert x.pftrace
convert x.pprof
report x.csv
flame x.svg
END
    run -2 tracemill convert "$BARE" -o x.folded.xz --to folded
    contains "$output" "end the name in .gz"
}

@test "convert refuses the name of another kind of file, unless the format is given" {
    for name in x.svg x.PNG x.html x.csv x.svg.gz x.zip; do
        run -2 tracemill convert "$BARE" -o $name
        contains "$output" "another kind of file"
        [ ! -e $name ]
    done
    tracemill convert "$BARE" -o x.txt --to folded
    grep -q ';fib ' x.txt
    tracemill convert "$BARE" -o x.out
    same "$(head -n 1 x.out)" '*version'
}

@test "a wildcard after -o destroys no recording" {
    mkdir d
    for original in "$TRACE" "$DATA"/dalvik/orders.{trace,hprof.txt} "$DATA/perfetto/darkroom.folded" \
        "$DATA"/layouts/{foreign.pprof,report.simpleperf}; do
        extension=${original##*.}
        tee d/{a,b}."$extension" <"$original" >/dev/null
        for command in report info "flame --format svg" "convert --to pprof"; do
            # shellcheck disable=SC2086 # the command has options
            spares "d/a.$extension" tracemill $command -o d/*."$extension"
        done
    done
    run -1 q2dm "$BARE" "$BARE/symbols/kernel" d/a.trace
    cmp d/{a,b}.trace
    gzip d/a.pftrace
    spares d/a.pftrace.gz tracemill convert "$TRACE" -o d/a.pftrace.gz
}

@test "no file that is read is replaced, by whatever name" {
    cp -r "$BARE" q
    cp "$DATA"/{java/mapping.txt,testrun/logcat.txt,budgets/v1.xml} .
    ln -s mapping.txt soft
    ln mapping.txt hard
    for name in mapping.txt soft hard; do
        spares mapping.txt tracemill report q --mapping mapping.txt -o $name
    done
    spares logcat.txt tracemill report q --logcat logcat.txt -o logcat.txt
    spares mapping.txt tracemill check q --budgets v1.xml --base q --mapping soft --junit hard
    spares q/symbols/kernel tracemill convert q -o q/symbols/kernel
    spares q/symbols/kernel tracemill report "$TRACE" --symbols q -o q/symbols/kernel
    spares q/qtrace.dexlist tracemill report q -o q/qtrace.dexlist
    spares v1.xml sh -c 'tracemill check --budgets - --base q --new q -o v1.xml <v1.xml'
    tracemill convert q -o own.pprof
    spares own.pprof sh -c 'tracemill convert - -o own.pprof <own.pprof'
    spares own.pprof tracemill report q -o own.pprof
    echo 'int main;' >main.c
    spares main.c tracemill report q --view annotate --function fib --source-dir . -o main.c
    ln -s qtrace.bb q/dmtrace
    spares q/qtrace.bb tracedmdump q
}

@test "every output can be written over its earlier self" {
    mkdir runs
    cp "$TRACE" runs
    for _ in first again; do
        for name in x.{trace,folded,pprof,pftrace,speedscope,folded.gz,trace.gz}; do
            tracemill convert -o "$name" "$DATA/perfetto/darkroom-lost.pftrace"
            tracemill convert -o "$name" runs
        done
        for name in runs/x.{txt,tsv,csv,json,md,html}; do
            tracemill report runs --symbols runs -o "$name"
        done
        for view in tree callers threads edges; do
            tracemill report "$BARE" --view $view -o $view.txt
            tracemill report "$BARE" --view $view -o $view.tsv
        done
        tracemill info runs -o info.txt
        tracemill flame runs -o x.png
        tracemill graph runs -o x.dot
        q2dm "$BARE" "$BARE/symbols/kernel" classic
    done
    same "$(query .total x.pprof)" 1906
}
