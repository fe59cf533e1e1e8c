#!/usr/bin/env bats
# Tests how logs and results of a test run divide a recording, for --view tests and --test.

load common

RUN=$DATA/testrun
SORTS='com.example.ListTest#sorts[size(9)]'
EXPECTED="$SORTS 20 0 false
com.example.ViewTest#draws 17 7 true
(no test) 13 0 false"

setup_file() {
    for kind in plain log timeless; do
        "$RUN/make-trace.sh" $kind >"$BATS_FILE_TMPDIR/$kind.pftrace"
    done
}

# ask JQ_FILTER KIND REPORT_ARGUMENT...
ask() {
    query "$1" --view tests "$BATS_FILE_TMPDIR/$2.pftrace" "${@:3}"
}

costs() {
    ask '.rows[] | "\(.test) \(.kept) \(.lost) \(.cut_off)"' "$@"
}

# note CODE KIND REPORT_ARGUMENT...
note() {
    ask ".notes[] | select(.code == \"$1\") | .message + \" \" + .advice" "${@:2}"
}

# restamp SED_SCRIPT: the log, with each line's parts as \1 date, \2 time, \3 pid, \4 tid,
# \5 priority, \6 tag and \7 message.
restamp() {
    sed -E "s/^([0-9-]+) ([0-9:.]+) +([0-9]+) +([0-9]+) (.) ([^:]+): (.*)/$1/" "$RUN/logcat.txt"
}

# seconds FIRST: the log with times in seconds, where 23:59:00 is FIRST.
seconds() {
    awk -v first="$1" '/^[0-9]/ { split($2, t, ":"); $1 = ""
        $2 = sprintf("%.3f", first + t[3] + (t[1] == 23 ? 0 : 60)) } 1' "$RUN/logcat.txt"
}

@test "the log inside a trace tells what each test cost, and which was cut off" {
    same "$(costs log)" "$EXPECTED"
    same "$(ask '.rows[0] | "\(.hottest) \(.duration) \(.outcome)"' log)" "sort 2000000000 passed"
    contains "$(note test-cut-off log)" "ViewTest#draws was running when the recording ended"
    contains "$(note clock-aligned log)" "inside the recording"
}

@test "--test narrows any view" {
    same "$(query '.rows[] | "\(.function) \(.self)"' --test sorts "$BATS_FILE_TMPDIR/log.pftrace")" "sort 20"
    same "$(costs log --test ViewTest)" "com.example.ViewTest#draws 17 7 true"
}

@test "every format of logcat that has times gives the same, across New Year" {
    cp "$RUN/logcat.txt" threadtime
    restamp '\1 \2 \5\/\6( \3): \7' >time-format
    restamp '\1 \2000 +0000 10123 \3 \4 \5 \6: \7' >uid-zone-usec
    restamp '[ \1 \2  \3: \4 \5\/\6 ]\n\7\n' >long
    { cat long && printf '[ 01-01 00:00:02.000  1: 1 I/Heap ]\n3.5 MB freed\n'; } >long-ending-in-a-number
    restamp '\1 \2  \3-\4  \6   com.example  \5  \7' | sed 's/^12/2024-12/; s/^01/2025-01/' >studio
    restamp '\1 \2 \3-\4\/com.example \5\/\6: \7' >old-studio
    seconds 1735689540 >epoch
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' threadtime; } | gzip >windows.gz
    for log in *; do
        same "$log $(costs plain --logcat "$log")" "$log $EXPECTED"
    done
    same "$(ask '[.rows[].outcome] | join(" ")' plain --logcat threadtime)" "failed incomplete "
    same "$(costs plain --logcat threadtime --logcat epoch)" "$EXPECTED"
}

@test "a time zone is suggested, but never guessed" {
    sed 's/^12-31 23:59/01-01 05:29/; s/^01-01 00:00/01-01 05:30/' "$RUN/logcat.txt" >india
    same "$(costs plain --logcat india)" "(no test) 50 7 false"
    contains "$(note clock-not-aligned plain --logcat india)" "--logcat-zone +05:30"
    same "$(costs plain --logcat india --logcat-zone +05:30)" "$EXPECTED"
    contains "$(note log-outside-recording plain --logcat india --logcat-zone +08:00)" "nothing that ran"
    contains "$(note clock-aligned log --logcat india)" "by 3 lines about tests that both have"
    echo '01-01 09:00:00.000 1 1 I Later: still here' | cat "$RUN/logcat.txt" - >long
    contains "$(note clock-not-aligned plain --logcat long)" "the time zone is not known"
    sed 's/^[0-9]*-[0-9]* 23/06-01 23/; s/^01-01/06-02/' "$RUN/logcat.txt" >june
    contains "$(note clock-not-aligned plain --logcat june)" "in no time zone"
}

@test "without a shared clock, the user says when the recording began" {
    contains "$(note clock-not-aligned timeless --logcat "$RUN/logcat.txt")" "time of day"
    same "$(costs timeless --logcat "$RUN/logcat.txt" --logcat-start '12-31 23:59:58')" "$EXPECTED"
    seconds 100 >monotonic
    contains "$(note clock-not-aligned plain --logcat monotonic)" "count from boot"
    same "$(costs plain --logcat monotonic --logcat-start 158)" "$EXPECTED"
    contains "$(note clock-not-aligned plain --logcat monotonic --logcat-start '12-31 23:59:58')" "not written as"
}

@test "of the logs of several devices, the one with the recording's process is used" {
    sed 's/4242/777/; s/com.example/org.other/' "$RUN/logcat.txt" >other
    same "$(costs plain --logcat other --logcat "$RUN/logcat.txt")" "$EXPECTED"
}

@test "a test that crashed ends where the next begins, and one that began before the log counts" {
    grep -v 'finished: sorts\|failed:' "$RUN/logcat.txt" >crashed
    same "$(ask '.rows[0] | "\(.kept) \(.outcome) \(.cut_off)"' plain --logcat crashed)" "23 incomplete false"
    sed -n '/System.out/,$p' "$RUN/logcat.txt" >late
    same "$(costs plain --logcat late | grep sorts)" "$SORTS 15 0 false"
}

@test "results give modules and outcomes" {
    filter='.rows[:2][] | "\(.module) \(.outcome) \(.module_kept) \(.module_lost)"'
    same "$(ask "$filter" log --results "$RUN/test_result.xml")" \
        $'CtsListTestCases failed 20 0\nCtsViewTestCases incomplete 17 7'
    cat >junit.xml <<'END'
<testsuite name="com.example.ListTest"><properties><property name="project" value=":app"/></properties>
<testcase name="sorts[size(9)]" classname="com.example.ListTest"><failure>unsorted</failure></testcase>
<testcase name="draws" classname="com.example.ViewTest"><skipped/></testcase></testsuite>
END
    same "$(ask "$filter" log --results junit.xml)" $':app failed 37 7\n:app skipped 37 7'
    head -n 12 "$RUN/test_result.xml" >cut.xml
    same "$(ask '.rows[0].module' log --results cut.xml)" CtsListTestCases
    contains "$(note test-log-damaged log --results cut.xml)" "cut.xml: line 13"
}

@test "a host log is aligned by its tests, and tells of modules and disconnects" {
    set -- log --host-log "$RUN/host_log.txt"
    same "$(ask '[.rows[] | "\(.module) \(.kept)"] | join(", ")' "$@")" \
        "CtsListTestCases 20, CtsViewTestCases 17, CtsListTestCases 10, CtsViewTestCases 3"
    contains "$(note device-disconnected "$@")" "in module CtsViewTestCases during com.example.ViewTest#draws"
    same "$(note device-disconnected "$@" | wc -l)" 1
    set -- plain --host-log "$RUN/host_log.txt"
    contains "$(note clock-not-aligned "$@")" "--host-log-start"
    same "$(ask '[.rows[] | "\(.module) \(.kept) \(.cut_off)"] | join(", ")' "$@" \
        --host-log-start '06-15 10:00:09')" "CtsListTestCases 30 false, CtsViewTestCases 20 true"
    sed '1{p;s/5554/5556/}' "$RUN/host_log.txt" >sharded
    contains "$(note host-log-sharded log --host-log sharded)" "several devices"
    prints_nothing ask '[.rows[].module] | unique | join("")' log --host-log sharded
}

@test "older and quieter host logs tell of modules, their end, and shards" {
    modules() {
        ask '[.rows[] | "\(.module) \(.kept) \(.cut_off)"] | join(", ")' plain --host-log "$1" \
            --host-log-start '06-15 10:00:00'
    }
    printf '06-15 10:00:0%s\n' '0 I/ConsoleReporter: [A1] Starting x86 CtsOld with 2 tests' \
        '3 I/ResultReporter: Invocation finished in 3s. PASSED: 2, FAILED: 0, MODULES: 1 of 1' >old
    same "$(modules old)" "CtsOld 30 false,  20 false"
    printf '06-15 10:00:0%s\n' '1 I/ITestSuite: 0.0.0.0:6520 running 1 modules: [x86 CtsNew[instant]]' \
        '4 I/SuiteResultReporter: ' >console
    same "$(modules console)" "CtsNew[instant] 30 false,  20 false"
    sed '1{p;s/A1/B2/}' old >sharded
    same "$(modules sharded)" " 50 false"
}

@test "results of another run get a note" {
    echo '<testsuite><testcase classname="Other" name="test"/></testsuite>' >other.xml
    contains "$(note results-not-joined log --results other.xml)" "$SORTS"
    prints_nothing note results-not-joined log --results "$RUN/test_result.xml"
}

@test "in a method trace, time and calls are shared out exactly" {
    printf '%s 1 1 I TestRunner: %s: a(T)\n' 10.002 started 10.011 finished >log
    for metric in cpu calls; do
        set -- "$DATA/dalvik/orders.trace" --metric $metric
        same "$(query '.total - ([.rows[].self] | add)' --view tests --logcat log --logcat-start 10 "$@")" 0
        same "$(query '.rows[] | select(.test == "T#a") | .self' --view tests --logcat log --logcat-start 10 "$@")" \
            "$(query .total --since 2ms --until 11ms "$@")"
    done
}

@test "several recordings add up" {
    cp "$BATS_FILE_TMPDIR/log.pftrace" again.pftrace
    same "$(ask '.rows[0] | "\(.kept) \(.runs)"' log again.pftrace)" "40 2"
}

@test "what cannot be used is refused with the reason" {
    set -- tracemill report --view tests "$BATS_FILE_TMPDIR/plain.pftrace"
    run -2 "$@"
    contains "$output" --logcat
    run -2 tracemill report --view tests "$DATA/perfetto/darkroom.folded"
    run -2 "$@" --logcat "$RUN/logcat.txt" --logcat-zone Europe/Paris
    run -2 "$@" --logcat "$RUN/logcat.txt" --logcat-start noon
    restamp '\5\/\6( \3): \7' >brief
    run -3 "$@" --logcat brief
    contains "$output" "brief: its lines have no times"
    run -3 "$@" --host-log "$RUN/logcat.txt"
    printf 'PK\3\4' >host_log.zip
    run -3 "$@" --host-log host_log.zip
    contains "$output" "host_log.zip: the archive is cut off"
    run -3 "$@" --results "$DATA/budgets/v1.xml"
    { echo '<testsuite>' && printf '<a>%.0s' {1..300}; } >deep.xml
    run -3 "$@" --results deep.xml
    contains "$output" "256 deep"
}

@test "real results and host logs are read" {
    need_corpus
    printf '1735689599.%s 1 1 I TestRunner: %s\n' 0 'started: ChildWritesNoRelro(DlExtRelroSharingTest)' \
        5 'started: order_snackbar(com.example.lunchtray.OrderFunctionalityTests)' >log
    same "$(ask '[.rows[] | "\(.module) \(.outcome)"] | sort | join(",")' plain --logcat log \
        --results "$CORPUS/ci/cts-test_result.xml" --results "$CORPUS/ci/gradle-connected-TEST.xml" \
        --host-log "$CORPUS/ci/cts-host_log.txt")" " ,:app passed,CtsBionicTestCases passed"
}
