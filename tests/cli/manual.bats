#!/usr/bin/env bats
# The README and the manual are true: their commands run, and they list what the programs have.

load common

# fenced LANGUAGE FILE
fenced() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p;}" "$2"
}

@test "every command in a sh block works" {
    need dot parallel
    for page in "$ROOT/README.md" "$ROOT"/man/*.md; do
        mkdir "${page##*/}"
        ln -s "$DATA" "$ROOT/contrib" "${page##*/}"
        fenced sh "$page" >"${page##*/}/commands"
        (cd "${page##*/}" && bash -e commands </dev/null >output 2>&1) || {
            echo "in $page:" && tail "${page##*/}/output"
            return 1
        }
    done
    [ -s tracemill-folded.5.md/gallery.folded ]
}

@test "the README shows what the demo prints" {
    mkdir -p build/demo
    cp -R "$DATA"/qtrace-bare/{qtrace.*,symbols} build/demo
    same "$(tracedmdump build/demo 2>&1 && echo && tracemill report build/demo --limit 8 2>&1)" \
        "$(fenced text "$ROOT/README.md")"
}

@test "the manual has every option and view" {
    for command in $(tracemill --help | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p'); do
        text=$(cat "$ROOT/man/tracemill.1.md" "$ROOT/man/tracemill-$command.1.md")
        options=$(tracemill "$command" --help | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
        [ -n "$options" ]
        for option in $options; do
            [[ $text == *"$option"* ]] || echo "tracemill-$command(1) lacks $option"
        done
    done >missing
    [ -n "${command:-}" ]
    views=$(tracemill report --help | sed -n '/^Views:/,$s/^  \([a-z-]*\) .*/\1/p')
    contains "$views" flat
    for view in $views; do
        grep -qw -- "$view" "$ROOT/man/tracemill-report.1.md" || echo "tracemill-report(1) lacks the view $view"
    done >>missing
    prints_nothing cat missing
}

# Prints "CODE KIND" for each code in tracemill-notes(7).
listed_notes() {
    awk -F ' [|] ' '$2 ~ /^(loss|repair|caveat)/ {
        count = split($1, words, "`")
        for (i = 2; i < count; i += 2)
            print words[i], $2
    }' "$ROOT/man/tracemill-notes.7.md"
}

# Prints the strings of the C code on standard input that look like note codes.
hyphenated_strings() {
    grep -oE '"[a-z]+(-[a-z]+)+"' | tr -d '"' | sort -u
}

# A code stands on a line that makes a note, or in a file that does nothing else.
# bats test_tags=no-program
@test "the page of notes lists each code of the source once, and no other" {
    listed_notes | cut -d' ' -f1 | sort >listed
    contains "$(<listed)" trace-cut
    {
        grep -rhE --include='*.[ch]' '\.code = |note[a-z_]*\(|caveat\(|^#define [A-Z_]*(MISSING|OTHER_BUILD|_CODE )' "$ROOT"/{src,formats}
        cat "$ROOT"/formats/*/{notes,*losses}.c "$ROOT/src/views/config_advice.c"
    } | hyphenated_strings >noted
    diff listed noted
}

@test "the page of notes has the kinds that the programs give" {
    for input in "$DATA"/*/*.{trace,hprof.txt,pftrace,pftrace.gz,simpleperf,atrace}; do
        query '.notes[] | "\(.code) \(.kind)"' "$input"
    done | sort -u >given
    [ "$(wc -l <given)" -ge 15 ]
    listed_notes | sed -E 's/^(.*) (.*) or (.*)/\1 \2\n\1 \3/' | sort >listed
    prints_nothing comm -23 given listed
}

# bats test_tags=no-program
@test "every page that is named exists, and tracemill(1) leads to every page" {
    for page in $(cat "$ROOT/README.md" "$ROOT"/man/*.md | grep -o 'tracemill-[a-z-]*([0-9])' | sort -u | tr '(' . | tr -d ')'); do
        [ -f "$ROOT/man/$page.md" ] || echo "there is no page $page"
    done >missing
    for page in "$ROOT"/man/*.md; do
        name=$(basename "$page" .md | sed -E 's/\.(.)$/(\1)/')
        sed 's/\*\*//g' "$ROOT"/man/tracemill{.1,-qtools.7}.md | grep -F "$name" >/dev/null || echo "no link to $name"
    done >>missing
    prints_nothing cat missing
}
