#!/usr/bin/env bats
# Output that could grow without end, and readers that stop reading it.
# shellcheck disable=SC2016 # the $ is for Perl
load common
load formats

@test "programs get a bounded number of rows from tree, callers and peek, unless they ask for all" {
    build 'map "main;f$_ 1\n", 1..101000' >in
    for view in tree callers peek; do
        tracemill report in --view $view --format tsv >rows 2>notes
        [ "$(wc -l <rows)" -le 100001 ]
        grep -q 'rows-cut' notes
    done
    tracemill report in --view callers --format tsv --limit 0 >rows 2>notes
    same "$(wc -l <rows)" $((1 + 1 + 2 * 101000))
    [ ! -s notes ]
}

@test "check writes its files although nobody reads its output" {
    echo 'main;draw 1000' >in
    tracemill check --init in -o budgets.xml
    run perl -e 'pipe my $from, my $to; close $from; open STDOUT, ">&", $to; exec @ARGV' \
        tracemill check --budgets budgets.xml --base in --new in --junit junit.xml --markdown summary.md
    same "$status" 141
    grep -q '</testsuite' junit.xml
    [ -s summary.md ]
}
