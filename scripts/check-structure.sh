#!/bin/sh
# Includes point one way, no view knows a format, each source opens with what it is for, and the
# build lists every source, test and page.
set -eu
cd "$(dirname "$0")/.."

check_includes() {
    # shellcheck disable=SC2046 # no name has a space
    awk -f scripts/check-includes.awk Makefile.am formats/local.mk src/*/local.mk $(find src formats -name '*.[ch]' | sort)
}

check_openings() {
    find include src formats -name '*.[ch]' -exec awk '
        FNR == 1 && !/^\/\*/ { print FILENAME ": no comment says what it is for"; status = 1 }
        END { exit status }' {} +
}

check_listed() {
    listed=$(find . -name local.mk -not -path './build*' -exec cat Makefile.am {} +)
    status=0
    for file in $(find src formats -name '*.[ch]') tests/unit/*.c tests/cli/*.bats man/*.md; do
        case $file in
        tests/unit/*) name=${file%.c} ;;
        man/*) name=${file%.md} ;;
        *) name=$file ;;
        esac
        case $listed in
        *"$name"*) ;;
        *) echo "$file: no local.mk lists it" && status=1 ;;
        esac
    done
    return "$status"
}

check_includes
check_openings
check_listed
