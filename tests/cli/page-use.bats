# The page in a reader's hands: its address, its search, the keyboard, and narrow windows.
load common
load pictures

@test "reload, Back and a copied link restore the view, and a change of metric keeps the zoom" {
    need_browser_for_scripts
    need jq
    local trace=$DATA/dalvik/orders.trace total
    total=$(query .total "$trace" --thread main --metric calls)
    tracemill report "$trace" -o page.html
    echo '<p>Elsewhere' >other.html
    local view='read #thread option:checked, #metric, #search, #details h2, .focus title'
    run -0 browse page.html "$view" 'choose thread=main' 'click .flame g:nth-child(3)' \
        'read .focus title' 'choose metric=calls' 'click #search' 'type order' \
        'click #functions tr:nth-child(2) button' "$view" 'open other.html' back "$view" \
        reload "$view" 'read .flame g:first-child title' 'print location.hash' \
        back back back back back "$view" 'open other.html' \
        'open page.html#metric=calls&search=fib' 'read #metric, #details h2'
    contains "${lines[2]}" "|calls|order|"
    contains "${lines[2]}" "|${lines[1]%: *}: "
    same "${lines[3]}" "${lines[2]}"
    same "${lines[4]}" "${lines[2]}"
    same "${lines[5]//,/}" "all: $total calls (100.0%)"
    same "${lines[7]}" "${lines[0]}"
    contains "${lines[6]}" "&metric=calls&search=order&zoom="
    same "${lines[8]}" "calls|org.example.orders.Orders.fib"
}

@test "search takes a pasted name, a module or a pattern, and pins what is too thin to see" {
    need_browser_for_scripts
    printf '%s\n' 'main;big 90000' 'main;Set::operator|(Set) 9000' 'main;Set::operator()() 990' \
        'main;big;deep;tiny 10' >in.folded
    tracemill report in.folded -o page.html
    local names='read #functions td.name, #details h2'
    same "$(browse 'page.html#search=operator|' "$names" 'open page.html#search=operator()' "$names" \
        'open page.html#search=absent|' "$names" 'read #status' 'open page.html#' \
        'box big' 'press Escape /' 'type tiny ' "$names" 'seen .pin' 'read #status' \
        'press Enter' 'widths .focus')" "Set::operator|(Set)|Set::operator|(Set)
Set::operator()()|Set::operator()()

No function matches.
tiny|tiny
1 of 1
Matches: 10 samples (0.01%); 1 pin for those too thin to see
tiny 100"
}

@test "search finds a function by its signature or its module" {
    need_browser_for_scripts
    need jq
    local trace=$DATA/dalvik/orders.trace native=$DATA/qtrace-bare pasted module count
    pasted=$(query '.rows[0] | .function + .signature' "$trace")
    module=$(query '[.rows[].module | select(. != "")][0]' "$native")
    count=$(query "[.rows[] | select(.module == \"$module\")] | length" "$native")
    tracemill report "$trace" -o java.html
    tracemill report "$native" -o native.html
    run -0 browse java.html 'press /' "type $pasted" 'read #functions td button' \
        'open native.html' 'press /' "type $module" 'read #table-omissions' 'read #details td.module'
    same "${lines[0]}" "${pasted%%(*}"
    contains "${lines[1]}" " of $count."
    contains "${lines[2]}" "${module##*/}"
}

@test "the keyboard zooms, and reaches the callers in one Tab without losing its place" {
    need_browser_for_scripts
    write_small
    tracemill report small.folded -o page.html
    same "$(browse page.html 'press / Tab ArrowDown ArrowDown ArrowLeft Enter' 'widths .focus' \
        'press Escape' 'read .focus text' 'press Tab Tab Tab Tab ArrowDown Enter' 'read :focus' \
        'press Tab' 'read #callers :focus' 'press Enter' 'read h2:focus')" "parse 100
all
walk
main
main"
}

@test "threads are grouped by process with the main one first, and can be filtered" {
    need_browser_for_scripts
    need jq
    local input=$DATA/qtrace-bare process total
    process=$(query '[.rows[].process] | group_by(.) | max_by(length)[0]' "$input" --view threads)
    total=$(query .total "$input" --process "$process")
    tracemill report "$input" -o page.html
    run -0 browse page.html 'click #thread-filter' "type $process" 'press Enter' \
        'read .focus title' 'read optgroup option:nth-child(2)' \
        'print [...document.querySelectorAll("optgroup")].map(group => group.label)'
    same "${lines[0]//,/}" "all: $total cycles (100.0%)"
    contains "${lines[1]}" "(main, "
    same "${lines[2]}" "$process"
}

@test "at any width the page fits, and a chosen function comes into view with its callers" {
    need_browser_for_scripts
    awk 'BEGIN { for (i = 1; i <= 150; i++) { stack = stack "com.example.Decoder.readBlock" i ";"
                                              print stack "com.example.Buffer.fill", i
                                              print stack "leaf" i, 1 } }' >in.folded
    tracemill report in.folded -o page.html
    local width steps=() row=60
    for width in 390 950 1400; do
        steps+=("size $width 800" "click #functions tr:nth-child($((row++))) button"
            'seen #details h2, #callers tbody tr:first-child'
            'print document.documentElement.scrollWidth <= innerWidth'
            'print document.querySelector("#functions td.name").clientWidth > 300')
    done
    run -0 browse page.html "${steps[@]}" 'box com.example.Decoder.readBlock100' 'click #reset' \
        'seen .focus'
    same "${lines[*]}" "2 of 2 true true 2 of 2 true true 2 of 2 true true 1 of 1"
}
