#!/bin/sh
# Includes point one way, no view knows a format, and the build lists every source, test and page.
set -eu
cd "$(dirname "$0")/.."

check_includes() {
    grep -rn '^#include "[a-z]*/' src formats | awk -F: '
        BEGIN { for (n = split("base model arch symbols inference formats transform testrun load aggregate views compare render api cli classic", names, " "); n; n--) rank[names[n]] = n }
        {
            split($1, from, "/"); split($3, to, "[\"/]")
            layer = from[1] == "src" ? from[2] : from[1]
            is_view_of_format = (layer == "render" || layer == "views") && to[2] == "formats"
            if (!(layer in rank) || !(to[2] in rank) || rank[to[2]] > rank[layer] || is_view_of_format) {
                print $1 ":" $2 ": this file may not include " to[2]
                failed = 1
            }
        }
        END { exit failed }'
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
check_listed
