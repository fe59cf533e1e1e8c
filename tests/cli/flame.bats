# Tests the flame graphs that the command flame draws, as SVG and as PNG.

load common
load pictures

# The tooltips of an SVG flame graph, without the picture's own title.
boxes() {
    tracemill flame "$@" -o boxes.svg && texts boxes.svg title | tail -n +2
}

# attribute FILE NAME ATTRIBUTE: of the rectangle of the first box whose tooltip starts so.
attribute() {
    xmllint --xpath "string(//*[starts-with(*[local-name()='title'], '$2')]
                               /*[local-name()='rect']/@$3)" "$1"
}

@test "boxes are merged stacks, in order of name and as wide as their cost" {
    need xmllint
    write_small
    same "$(boxes small.folded --width 1020)" "all: 100 samples (100.0%)
main: 100 samples (100.0%)
parse: 20 samples (20.0%)
read: 20 samples (20.0%)
walk: 70 samples (70.0%)
read: 40 samples (40.0%)
walk: 30 samples (30.0%)
walk: 30 samples (30.0%)"
    same "$(attribute boxes.svg walk x) $(attribute boxes.svg walk width)" "210.0 700.0"
    (($(attribute boxes.svg walk y) < $(attribute boxes.svg main y)))
}

@test "inverted, the first row is self cost and callers hang below it" {
    need xmllint
    write_small
    same "$(boxes small.folded --inverted | head -n 7)" "all: 100 samples (100.0%)
main: 10 samples (10.0%)
read: 60 samples (60.0%)
parse: 20 samples (20.0%)
main: 20 samples (20.0%)
walk: 40 samples (40.0%)
main: 40 samples (40.0%)"
    (($(attribute boxes.svg parse y) > $(attribute boxes.svg read y)))
}

@test "Java, native and kernel code have colours of their own, and a legend" {
    need xmllint
    echo 'start;a.B.run_[j];sys_read_[k] 5' >in.folded
    tracemill flame in.folded -o in.svg
    has_lines "$(texts in.svg text)" Java native kernel
    local java native kernel
    java=$(attribute in.svg a.B.run fill) native=$(attribute in.svg start fill)
    kernel=$(attribute in.svg sys_read fill)
    ((16#${java:3:2} > 16#${java:1:2} && 16#${native:3:2} > 190 && 16#${kernel:3:2} < 170))
}

@test "--by-thread starts each stack with its thread" {
    need xmllint jq
    local input=$DATA/hprof/gallery-text.hprof.txt
    contains "$(boxes "$input" --by-thread --max-depth 1)" \
        "thread main: $(query '.rows[] | select(.thread == "main").self' --view threads "$input") "
}

@test "a comparison keeps what vanished, in blue, beside what is new, in red" {
    need xmllint
    write_small
    write_changed
    has_lines "$(boxes --base small.folded --new changed.folded --width 1470)" \
        "all: 100 → 125 samples (+25.0%)" "draw: 0 → 15 samples (new)" \
        "parse: 20 → 0 samples (gone)" "read: 40 → 40 samples (same)" \
        "walk: 30 → 60 samples (+100.0%)"
    same "$(attribute boxes.svg parse width) $(attribute boxes.svg draw width)" "200.0 150.0"
    local gone new
    gone=$(attribute boxes.svg parse fill) new=$(attribute boxes.svg draw fill)
    ((16#${gone:5:2} > 2 * 16#${gone:1:2} && 16#${new:1:2} > 2 * 16#${new:5:2}))
    tracemill flame changed.folded --base small.folded --width 1470 -o - | cmp - boxes.svg
}

@test "more runs do not make a side larger, nor unreadable ones smaller" {
    need xmllint
    write_small
    mkdir runs
    cp small.folded runs/1.folded
    cp small.folded runs/2.folded
    printf '\0\1\2' >broken
    run -0 boxes --base small.folded --new runs small.folded
    same "$(grep -c '(same)$' <<<"$output")" 8
    contains "$(<boxes.svg)" "means of 1 and 3 runs"
    same "$(boxes --base runs broken --new small.folded --keep-going | grep -c '(same)$')" 8
    contains "$(<boxes.svg)" "Data was lost (unreadable-input)"
    echo 'main;rare 1' >runs/3.folded
    has_lines "$(boxes small.folded --base runs)" "rare: 0.33 → 0 samples (gone)"
}

@test "--normalize compares shares" {
    need xmllint
    write_small
    awk '{ print $1, $2 * 7 }' small.folded >long.folded
    same "$(boxes long.folded --base small.folded | grep -c '(+600.0%)$')" 8
    same "$(boxes long.folded --base small.folded --normalize | grep -c '(same)$')" 8
}

@test "a comparison of samples taken at different rates says so" {
    write_small
    run -0 tracemill flame small.folded --interval 50ms --base "$DATA/perfetto/darkroom.pftrace" -o a.svg
    contains "$output" "[sampling-rates-differ]"
}

@test "requests that make no sense are refused, and inputs are never replaced" {
    write_small
    write_changed
    run -2 tracemill flame --base small.folded changed.folded -o a.svg
    contains "$output" "nothing is compared"
    run -2 tracemill flame --new small.folded -o a.svg
    run -2 tracemill flame small.folded --normalize -o a.svg
    run -2 tracemill flame small.folded --base small.folded --new small.folded -o a.svg
    run -2 tracemill flame small.folded --width 5 -o a.svg
    run -2 tracemill flame small.folded --base "$DATA/dalvik/orders.trace" -o a.svg
    contains "$output" "the base has no metric 'samples'"
    run -2 tracemill flame changed.folded --base small.folded --format svg -o small.folded
    run -3 tracemill flame small.folded --base absent -o a.svg
    same "$(echo *)" "changed.folded small.folded"
}

@test "awkward names stay text" {
    need xmllint jq
    write_awkward
    has_lines "$(boxes awkward.folded --width 3000 | sed 's/: 10 samples.*//')" "${AWKWARD_SHOWN[@]}"
    has_lines "$(texts boxes.svg text)" "${AWKWARD_SHOWN[@]}"
    has_lines "$(script_data boxes.svg | jq -r '.functions[][0]')" "${AWKWARD_SHOWN[@]}"
    same "$(xmllint --xpath "count(//*[local-name()='script'])" boxes.svg)" 2
    tracemill flame awkward.folded -o awkward.png
}

@test "a narrow box shows the method, and is cut between characters" {
    need xmllint
    printf '%s\n' 'a.LongClassName.decode_[j] 7' 'a.LongClassName.run_[j] 10' \
        'ääääääääääääääää 7' 'a::(anonymous namespace)::f(int, char*) 4' 'rest 72' >in.folded
    tracemill flame in.folded --width 1020 -o in.svg
    has_lines "$(texts in.svg text)" decode LongClass…run f "äääääää…"
}

@test "very deep and very many stacks give small pictures that say what is left out" {
    { yes 'f;' | head -n 999999 | tr -d '\n' && echo 'f 1'; } >deep.folded
    awk 'BEGIN { for (i = 0; i < 150000; i++) print "main;g" i % 300 ";f" i, 1 }' >wide.folded
    tracemill flame deep.folded -o deep.svg
    tracemill flame wide.folded -o wide.svg
    contains "$(<deep.svg)" "Left out: frames beyond a depth of 256"
    contains "$(<wide.svg)" "Left out: boxes under 0.001%"
    (($(cat deep.svg wide.svg | wc -c) < 300000))
}

@test "a thin spire does not make the picture tall" {
    printf '%s\n' 'main 995' "$(seq -s ';' -f 'f%g' 100) 5" >in.folded
    contains "$(tracemill flame in.folded -o -)" "77 more rows, with no box over 3.4%"
}

@test "the PNG has the SVG's colours, and text" {
    need pngtopnm ppmhist xmllint
    write_small
    tracemill flame small.folded --width 800 -o small.png
    tracemill flame small.folded -o small.svg
    pngtopnm small.png >small.ppm
    contains "$(head -n 2 small.ppm)" $'P6\n800 '
    local colours
    colours=$(ppmhist -noheader small.ppm | awk '{ printf "#%02x%02x%02x\n", $1, $2, $3 }')
    has_lines "$colours" "$(attribute small.svg walk fill)" "$(attribute small.svg read fill)"
    need_feature FREETYPE
    # Only the smoothed edges of letters make so many shades.
    (($(wc -l <<<"$colours") > 100))
}

@test "with no font, the PNG is drawn and a note says why it has no text" {
    write_small
    echo '<fontconfig><dir>/nonexistent</dir></fontconfig>' >fonts.conf
    FONTCONFIG_FILE=$PWD/fonts.conf run -0 tracemill flame small.folded -o small.png
    contains "$output" "[no-font]"
    [ -s small.png ]
}
