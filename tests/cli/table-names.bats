#!/usr/bin/env bats
# A table is not written under the name of another kind of file.
load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    echo 'main;draw 1000' >a.folded
}

@test "a table named like a picture or a recording is refused" {
    for refusal in x.svg:flame x.PNG:flame x.pprof:convert x.trace:convert x.folded.gz:convert x.xlsx:.csv; do
        for command in report info 'diff --base a.folded --new'; do
            # shellcheck disable=SC2086
            run -2 tracemill $command a.folded -o "${refusal%:*}"
            contains "$output" "${refusal#*:}"
            [ ! -e "${refusal%:*}" ]
        done
    done
}

@test "a table may have a plain name, or any name with --format" {
    tracemill report a.folded -o x.svg --format text
    tracemill report a.folded -o x.txt
    tracemill report a.folded -o x.log
    same "$(grep -l draw x.* | wc -l)" 3
}
