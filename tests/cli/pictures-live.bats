# SVG flame graphs and call graphs in a browser.
load common
load pictures

PAPER='print getComputedStyle(document.documentElement).backgroundColor'

@test "the flame graph zooms and searches, and reveals what was too narrow to draw" {
    need_browser_for_scripts
    printf '%s\n' 'main;big 9000' 'main;small;a]]></script> 999' 'main;small;tiny 1' >in.folded
    tracemill flame in.folded -o in.svg
    same "$(browse in.svg 'widths .flame g' 'box small' 'widths .flame g' 'press Escape' \
        'click #search' 'type SMALL|big' 'read #status' 'widths .match')" \
        "all 100|main 100|big 90|small 10|a]]></script> 10
all 100|main 100|small 100|a]]></script> 100|tiny 0
Matches: 9,000 samples (90.0%)
big 90"
}

@test "the flame graph fits its window, keeps controls and match in view, and follows dark mode" {
    need_browser_for_scripts
    printf '%s\n' "main;$(seq -s ';' -f 'f%g' 120);summit 10" 'main;画像を読み込んでから表示する関数 4' >in.folded
    tracemill flame in.folded -o in.svg
    local overflowing='print [...document.querySelectorAll(".flame text")].filter(text =>
        text.getBBox().width > text.previousSibling.getBBox().width).length'
    same "$(browse in.svg 'size 390 600' 'seen .focus, #search' "$overflowing" \
        'print document.querySelector(".focus").getBoundingClientRect().right < innerWidth' \
        'press /' 'type summit' 'seen .match, #search' "$PAPER" 'scheme dark' "$PAPER")" "2 of 2
0
true
2 of 2
rgb(255, 255, 255)
rgb(20, 23, 28)"
}

@test "a label is the function's own name, and wide characters take two columns" {
    need xmllint
    printf '%s\n' 'rest 70' '画像を読み込んでから表示する関数 10' \
        'bool std::operator< <char, std::allocator<char> >(std::string const&) 10' \
        'void fill<std::string>(int) 5' '<std::fs::File as std::io::Read>::read 5' >in.folded
    tracemill flame in.folded -o in.svg
    has_lines "$(texts in.svg text)" std::operator\< fill read '画像を読み込ん…'
}

@test "the script draws labels and a comparison as the still picture does" {
    need_browser_for_scripts
    need xmllint
    write_small
    write_changed
    tracemill flame "$DATA/hprof/gallery-text.hprof.txt" -o in.svg
    tracemill flame changed.folded small.folded --base small.folded --inverted -o change.svg
    local spare='document.querySelector("#flame-frame").style.scrollbarGutter = "auto"'
    same "$(browse in.svg "print $spare" 'size 1200 800' 'read .flame text' 'open change.svg' \
        'read .flame title' 'click #search' 'type draw' 'read #status')" "auto
$(texts in.svg text | sed -n '/^all$/,$p' | paste -sd '|')
$(texts change.svg title | tail -n +2 | paste -sd '|')
Matches: 0 → 7.5 samples (new)"
}

@test "the call graph opens with every node in view, zooms to a match, and shows no ids" {
    need_browser_for_scripts
    need dot xmllint
    seq -f 'main;decode_block_number_%g;read 10' 30 >in.folded
    tracemill graph in.folded -o in.svg
    same "$(texts in.svg title)" in.folded
    run -0 browse in.svg 'size 950 600' 'seen .node' 'press /' 'type number_17' 'seen .match' \
        'read .match text:first-of-type' 'seen .node' 'click #reset' 'seen .node' \
        'press + + +' 'seen .node' 'scheme dark' "$PAPER"
    same "${lines[0]}|${lines[1]}|${lines[2]}" "32 of 32|1 of 1|decode_block_number_17"
    ((${lines[3]% of *} < 10 && ${lines[5]% of *} < 20))
    same "${lines[4]}|${lines[6]}" "32 of 32|rgb(20, 23, 28)"
}
