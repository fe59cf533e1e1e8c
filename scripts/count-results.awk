# Prints the closing line for one or more logs of 'make check'.
#
# Usage: awk [-v allowed_skips=FILE] [-v failed_stages=N] -f count-results.awk LOG...
#
# A test counts once, however many builds ran it. It has failed if it failed in any build, and is
# skipped only if no build ran it. With allowed_skips, a skipped test has failed too, unless a line
# of that file matches its reason. The status is 1 if anything failed.

BEGIN {
    while (allowed_skips != "" && (getline line < allowed_skips) > 0)
        if (line !~ /^(#|$)/)
            allowed = allowed (allowed == "" ? "" : "|") line
}

# A file exits with an error whenever one of its tests fails, which is no second failure.
$1 == "ERROR:" && $2 in file_has_failure {
    next
}

$1 == "FAIL:" {
    file_has_failure[$2] = 1
}

# A line is "RESULT: FILE NUMBER DESCRIPTION", or "ERROR: FILE - CAUSE".
$1 ~ /^(X?PASS|X?FAIL|SKIP|ERROR):$/ {
    test = $2 " " $3
    if (!(test in seen))
        tests[++test_count] = test
    seen[test] = 1
    if ($1 == "PASS:" || $1 == "XFAIL:") {
        has_passed[test] = 1
    } else if ($1 != "SKIP:") {
        has_failed[test] = 1
    } else if (!(test in reasons) || reasons[test] == "built with sanitizers") {
        reasons[test] = $0
        sub(/.* # SKIP ?/, "", reasons[test])
    }
}

END {
    for (i = 1; i <= test_count; i++) {
        test = tests[i]
        if (test in has_failed) {
            failed++
        } else if (test in has_passed) {
            passed++
        } else if (allowed_skips == "" || reasons[test] ~ ("^(" allowed ")$")) {
            skipped++
        } else {
            print "FAIL: " test " may not be skipped: " reasons[test]
            failed++
        }
    }
    # A stage can fail with no test failing.
    if (!failed)
        failed = failed_stages + 0
    printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
    exit failed > 0
}
