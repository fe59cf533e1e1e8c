#!/usr/bin/env bats
# The four formats of a table: names stay text in all, and are shortened only on a terminal.

load common

LONG='com.example.shop.checkout.payment.gateway.internal.RetryingPaymentGatewayClient.authorize'

write_hostile_names() {
    # shellcheck disable=SC2016 # the backquotes are a name
    printf 'main;%b 1\n' '<script>x</script>' '"a\\b"' '=cmd' 'a|b' 'a\tb' 'a\033[31mb' 'a\377b' \
        '*a*_b_`c`[d](e)&amp' >hostile.folded
}

# on_terminal COLUMNS REPORT_ARGUMENT...
on_terminal() {
    script -qec "stty cols $1; tracemill report $(printf '%q ' "${@:2}") 2>/dev/null" /dev/null </dev/null | tr -d '\r'
}

# The length of the longest line, in characters.
widest() {
    jq -R length | sort -n | tail -n 1
}

@test "no format lets a control character or a stray byte through" {
    write_hostile_names
    local view format
    for view in flat tree callers peek lines coverage; do
        for format in text tsv json markdown; do
            tracemill report hostile.folded --view "$view" --format "$format" -o out 2>/dev/null
            iconv -f UTF-8 -t UTF-8 out >/dev/null
            run -1 grep -q $'\033' out
            grep -q 'xffb' out
        done
    done
}

@test "JSON gives names back as they were" {
    write_hostile_names
    same "$(query '.rows[].function' hostile.folded | grep -v 'xff\|^main$' | sort)" "$(grep -av $'\377' hostile.folded | sed 's/^main;//; s/ 1$//' | sort)"
}

@test "TSV keeps its columns, and starts no formula or quoted field" {
    write_hostile_names
    tracemill report hostile.folded -o out.tsv
    same "$(awk -F '\t' '{ print NF }' out.tsv | uniq -c | xargs)" '10 9'
    run -1 grep -E '^[="]' out.tsv
    grep -qF 'a\tb' out.tsv
    grep -qF 'a\\b' out.tsv
}

@test "a Markdown reader finds one table, and each name as text in its cell" {
    need cmark-gfm
    write_hostile_names
    tracemill report hostile.folded -o out.md
    # shellcheck disable=SC2016 # the backquotes are a name
    same "$(cmark-gfm --unsafe -e table -e autolink -e strikethrough out.md | sed -n 's|^<td align="left">\(.*\)</td>$|\1|p' | grep -v '^few$\|^±\|^main$\|^$' | sort)" \
        "$(printf '%s\n' '&lt;script&gt;x&lt;/script&gt;' '&quot;a\b&quot;' '=cmd' 'a|b' 'a\tb' 'a\x1b[31mb' 'a\xffb' '*a*_b_`c`[d](e)&amp;amp' | sort)"
}

@test "an extension chooses the format in either case and spelling" {
    echo 'main;draw 1' >stacks.folded
    tracemill report stacks.folded -o OUT.JSON
    same "$(jq .total OUT.JSON)" 1
    tracemill report stacks.folded -o out.htm
    contains "$(cat out.htm)" '</html>'
}

@test "Markdown carries a tree's indentation, and the notes" {
    echo 'main;draw 1' >stacks.folded
    run -0 --separate-stderr tracemill report stacks.folded --view tree --format markdown --ignore absent
    contains "$output" '| &nbsp;&nbsp;draw |'
    contains "$output" "- **caveat**: --ignore 'absent' matches no function."
}

@test "names are shortened on a terminal, and nowhere else" {
    need script
    echo "$LONG 100" >long.folded
    contains "$(on_terminal 200 long.folded)" "$LONG"
    contains "$(on_terminal 80 long.folded)" 'PaymentGatewayClient.authorize'
    [ "$(on_terminal 80 long.folded | widest)" -le 80 ]
    contains "$(tracemill report long.folded)" "$LONG"
    contains "$(on_terminal 80 long.folded --format tsv)" "$LONG"
    contains "$(on_terminal 80 long.folded --format json)" "$LONG"
}

@test "every view fits 80 columns" {
    need script
    local view
    for view in flat edges threads tree callers peek lines classes packages modules coverage; do
        [ "$(on_terminal 80 "$DATA/hprof/gallery-text.hprof.txt" --view "$view" | widest)" -le 80 ]
    done
    for view in flat peek calls latency; do
        [ "$(on_terminal 80 "$DATA/dalvik/orders.trace" --view "$view" | widest)" -le 80 ]
    done
}

@test "people get 30 rows and are told of the rest, and programs get all" {
    seq 100 | sed 's/.*/f& &/' >many.folded
    contains "$(tracemill report many.folded)" '70 more rows'
    same "$(tracemill report many.folded --limit 0 | grep -c ' f[0-9]')" 100
    same "$(query '.rows | length' many.folded)" 100
    contains "$(tracemill report many.folded --focus absent 2>&1)" 'There are no rows.'
}
