# Inputs and readers for the tests of pictures and pages.
# shellcheck disable=SC2034 # the variables are for the tests

# 100 samples. `walk` recurses, and `read` has two callers.
write_small() {
    printf '%s\n' 'main 10' 'main;parse;read 20' 'main;walk;walk;walk 30' 'main;walk;read 40' \
        >small.folded
}

# Against small.folded: `parse` is gone, `draw` is new, and the recursion has doubled.
write_changed() {
    printf '%s\n' 'main 10' 'main;walk;walk;walk 60' 'main;walk;read 40' 'main;draw 15' \
        >changed.folded
}

# Names as they are recorded, and as people should see them.
AWKWARD=('<script>alert(1)</script>' '</script><img src=x>' 'a]]>b' '<!--' '"a\b"' 'x\N\l\G'
    "ends\\" '&amp &#60 {{data}}' $'tab\there' $'esc\e[31m' $'bad\xff\xfe' 'größe→')
AWKWARD_SHOWN=("${AWKWARD[@]:0:8}" 'tab\there' 'esc\x1b[31m' 'bad\xff\xfe' 'größe→')

write_awkward() {
    printf 'main;%s 10\n' "${AWKWARD[@]}" >awkward.folded
}

# texts FILE ELEMENT: the text of each such element of an SVG file, one to a line.
texts() {
    local path="//*[local-name()='$2']" i
    for ((i = $(xmllint --xpath "count($path)" "$1"); i > 0; i--)); do
        printf '%s\n' "$(xmllint --xpath "string(($path)[$i])" "$1")"
    done | tac
}

# has_lines TEXT LINE...
has_lines() {
    local line
    for line in "${@:2}"; do
        contains $'\n'"$1"$'\n' $'\n'"$line"$'\n' || return
    done
}

# script_data FILE: the JSON that the scripts of a picture or a page read.
script_data() {
    sed -n 's|^<script id="data" type="application/json">\(.*\)</script>$|\1|p' "$1"
}

# browse FILE STEP...: see drive.js.
browse() {
    node "${ROOT:?}/tests/browser/drive.js" "$@"
}

need_browser() {
    need node "${CHROMIUM:-chromium}"
}

# For tests of the scripts alone, which a second run under the sanitizers would only repeat.
need_browser_for_scripts() {
    need_browser
    need_plain_build
}
