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

# bats test_tags=no-program
@test "the manual has every note code, and every page that it refers to" {
    codes=$(grep -rho '\.code = "[a-z-]*"' "$ROOT/src" "$ROOT/formats" | cut -d'"' -f2 | sort -u)
    for code in $codes; do
        grep -rqF -- "$code" "$ROOT/man" || echo "no page has the note $code"
    done >missing
    for page in $(cat "$ROOT/README.md" "$ROOT"/man/*.md | grep -o 'tracemill-[a-z-]*([0-9])' | sort -u | tr '(' . | tr -d ')'); do
        [ -f "$ROOT/man/$page.md" ] || echo "there is no page $page"
    done >>missing
    prints_nothing cat missing
}
