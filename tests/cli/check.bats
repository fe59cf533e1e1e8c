#!/usr/bin/env bats
# Tests the command check: its budgets, its exit status, its JUnit results and --init.

load common

DARKROOM=$DATA/perfetto/darkroom
PAIR=(--base "$DARKROOM.pftrace" --new "$DARKROOM-slower.pftrace")

# expect STATUS ELEMENTS CHECK_ARGUMENT...: leaves the result in result.json.
expect() {
    echo "<budgets>$2</budgets>" >budgets.xml
    run "-$1" tracemill check --budgets budgets.xml -o result.json "${@:3}"
}

# first JQ_FILTER: of the first row.
first() {
    jq -r ".rows[0] | $1" result.json
}

# refused CONTENT MESSAGE
refused() {
    printf '%b\n' "$1" >budgets.xml
    run -2 tracemill check --budgets budgets.xml "$DARKROOM.folded"
    contains "$output" "$2"
}

@test "the sample of version 1 is read, and means what it always has" {
    cp "$DARKROOM.pftrace" Darkroom_edit_iter000.perfetto-trace
    cp "$DARKROOM-slower.pftrace" Darkroom_edit_iter001.perfetto-trace
    set -- check --budgets "$DATA/budgets/v1.xml" -o result.json --base ./*000*
    run -0 tracemill "$@" --new ./*000*
    run -1 tracemill "$@" --new ./*001*
    same "$(jq -r '.rows | sort_by(.line)[] | "\(.line) \(.rule) \(.status) \(.metric)"' result.json)" \
        "5 max passed samples
6 max passed cpu
7 max-share failed samples
8 function skipped null
9 max-growth failed cpu
10 max-growth passed samples
11 max-loss passed samples
11 min-samples passed samples
12 max-loss passed samples"
}

@test "max takes all matches together, each stack once, and allows the limit itself" {
    expect 0 '<budget function="split_tile|save_photo" of="total" max="289"/>' "$DARKROOM.folded"
    expect 1 '<budget function="split_tile|save_photo" of="total" max="288"/>' "$DARKROOM.folded"
    same "$(first '"\(.limit) \(.value)"')" "288 289"
    expect 1 '<budget function="^blur" of="self" max="1000"/>' "$DARKROOM.folded"
    same "$(first .value)" $((199 + 863))
    contains "$(first .path)" "painter > apply_filters > blur > blur_rows"
}

@test "max-share is of the chosen threads, and several runs give their median" {
    printf 'a 25\nb 75\n' >1.folded
    printf 'a 90\nb 10\n' >2.folded
    printf 'a 1\nb 99\n' >3.folded
    expect 0 '<budget function="a" max-share="25%" max="25"/>' ./?.folded
    expect 1 '<budget function="a" max-share="24.99%"/>' ./?.folded
    expect 1 '<budget function="checksum" thread="loader" max-share="16%"/>' "$DARKROOM.pftrace"
    contains "$(first .message)" "16.02% (62 samples)"
}

@test "the total is that of the median run, in whatever order the runs come" {
    echo 'a 10' >1.folded && echo 'a 1000' >2.folded && echo 'a 20' >3.folded
    expect 0 '<budget function="a" max-share="100%"/>' ./?.folded
    same "$(jq -r '"\(.total) \(.rows[0].value)"' result.json)" '20 20'
}

@test "max-growth fails on a slower verdict only, and shows the path that grew" {
    expect 1 '<budget function="^painter$" max-growth="5%"/>' "${PAIR[@]}"
    same "$(first '"\(.base) \(.value)"')" "1230 1663"
    contains "$(first .path)" "painter > apply_filters > blur > blur_rows"
    expect 0 '<budget function="." of="self" max-growth="51%"/>' "${PAIR[@]}"
    expect 0 '<budget function="." of="self" max-growth="5%" min-delta="434"/>' "${PAIR[@]}"
    contains "$(first .message)" "went from 863 to 1,296 samples (+50.2%), and max-growth is 5%. That is less than min-delta"
    expect 1 '<budget function="." of="self" max-growth="5%" min-delta="433"/>' "${PAIR[@]}"
    same "$(jq -r '[.rows[].function] | join(" ")' result.json)" blur_rows
    expect 0 '<budget function="checksum" max-growth="1%"/>' "${PAIR[@]}"
    same "$(first .status)" inconclusive
}

@test "the path is the one that grew, not the costliest, and a new function has grown" {
    printf 'main;old;copy 5000\nmain;cheap;copy 10\n' >base.folded
    printf 'main;old;copy 5000\nmain;cheap;copy 2000\nmain;added 300\n' >new.folded
    expect 1 '<budget function="copy|added" of="self" max-growth="10%"/>' --base base.folded --new new.folded
    same "$(jq -r '.rows[].path' result.json)" $'main > cheap > copy\nmain > added'
    expect 1 '<budget function="copy" max="1"/>' --base base.folded --new base.folded
    same "$(first .path)" "main > old > copy"
    expect 0 '<budget function="copy" max-growth="10%"/>' --normalize --base base.folded --new new.folded
}

@test "a rename does not switch a budget off" {
    echo 'main;before 10' >base.folded
    echo 'main;after 10' >new.folded
    expect 1 '<budget function="before" max-growth="5%"/>' --base base.folded --new new.folded
    contains "$(first .message)" "matches no function"
    expect 0 '<budget function="before" max="5" allow-missing="true"/>' new.folded
    expect 1 '<budget function="blur" thread="loader" max="5000"/>' "$DARKROOM.pftrace"
    expect 1 '<budget function="after" benchmark="Gone" max="50"/>' new.folded
    contains "$(first .message)" "matches no benchmark"
}

@test "a budget applies to each benchmark, or to the one that it names" {
    mkdir runs
    cp "$DARKROOM.folded" runs/Edit_blur_iter000.folded
    cp "$DARKROOM-slower.folded" runs/Edit_blurMore_iter000.folded
    expect 1 '<budget function="blur_rows" max="1000"/>' runs
    same "$(jq -r '.rows[] | "\(.benchmark) \(.status)"' result.json)" $'Edit_blurMore failed\nEdit_blur passed'
    expect 0 '<budget function="blur_rows" max="1000" benchmark="Edit_blur"/>' runs
    expect 1 '<budget function="blur_rows" max="1000" benchmark="More$"/>' runs
}

@test "quality holds every run to its samples and losses" {
    expect 0 '<quality max-loss="88.8%" min-samples="237"/>' "$DARKROOM-lost.pftrace"
    expect 1 '<quality max-loss="88.7%"/>' "$DARKROOM.pftrace" "$DARKROOM-lost.pftrace"
    same "$(first .value)" 1871
    expect 1 '<quality min-samples="238"/>' "$DARKROOM-lost.pftrace" "$DARKROOM.pftrace"
    head -c 50000 "$DARKROOM.pftrace" >cut.pftrace
    expect 1 '<quality max-loss="100%"/>' cut.pftrace
    expect 1 '<quality max-loss="100%"/>' --keep-going absent "$DARKROOM.pftrace"
}

@test "min-samples does not apply to an exact recording, but still to those beside it" {
    expect 0 '<quality min-samples="500"/>' "$DATA/qtrace-bare"
    same "$(first .status)" skipped
    expect 0 '<quality min-samples="500"/>' "$DATA/dalvik/orders.trace"
    expect 1 '<quality min-samples="500"/>' "$DATA/dalvik/orders.trace" --since 1000s
    expect 1 '<quality min-samples="500"/>' "$DARKROOM-lost.pftrace" --base "$DARKROOM.pftrace"
}

@test "a base of other benchmarks does not switch max-growth off" {
    growth='<budget function="." max-growth="5%"/>'
    for name in Old Kept Added; do
        cp "$DARKROOM.folded" "Edit_${name}_iter000.folded"
    done
    expect 2 "$growth" --base Edit_Old* --new Edit_Kept*
    expect 2 "$growth" --base "$DARKROOM.folded" --new Edit_*
    expect 0 "$growth" --base Edit_Old* --new Edit_Kept* --allow-missing-base
    expect 0 "$growth" --base Edit_{Old,Kept}* --new Edit_{Kept,Added}*
    same "$(jq -r '(.rows[] | "\(.benchmark) \(.status)"),
        (.notes[] | select(.code != "names-mangled").message)' result.json)" \
        $'Edit_Kept passed\nEdit_Added skipped\nNot compared: Edit_Old: it has no new run.'
}

@test "a missing base is an error unless it is allowed, and a broken one always is" {
    growth='<budget function="blur" max-growth="5%"/>'
    mkdir empty
    expect 2 "$growth" "$DARKROOM.pftrace"
    expect 3 "$growth" --base absent --new "$DARKROOM.pftrace"
    expect 0 "$growth" --allow-missing-base --base absent empty --new "$DARKROOM.pftrace"
    same "$(first .status)" skipped
    expect 1 "$growth"'<budget function="blur" max="1"/>' --allow-missing-base "$DARKROOM.pftrace"
    expect 1 "$growth" --allow-missing-base "${PAIR[@]}"
    head -c 100 /dev/zero >broken.pftrace
    expect 3 "$growth" --allow-missing-base --base broken.pftrace --new "$DARKROOM.pftrace"
}

@test "a wrong budgets file is refused with its line" {
    refused '<budgets>\n\n<budgit/></budgets>' "budgets.xml: line 3: <budgit> is unknown"
    refused '\n<budgets>\n<budget function="a" maks="1"/></budgets>' "line 3: maks: <budget> has no such"
    refused '<budgets><quality max="1"/></budgets>' "max: <quality> has no such"
    refused '<budgets colour="red"/>' "colour"
    refused '<budgets version="2"/>' "needs a newer tracemill"
    refused '<limits/>' "must be <budgets>"
    refused '<budgets/>' "could never fail"
    refused '<budgets>\nbudget function="a"/></budgets>' "line 2: there is text"
    refused '<budgets>\n<budget function="a" max="1">' "line 3: no element found"
    refused '<!DOCTYPE b [<!ENTITY e "1">]><budgets><budget function="a" max="&e;"/></budgets>' DOCTYPE
    while IFS='|' read -r attributes message; do
        refused "<budgets><budget $attributes/></budgets>" "$message"
    done <<'END'
max="1"|needs a function
function="a"|needs max, max-share or max-growth
function="(" max="1"|not a valid pattern
function="a" max=""|is empty
function="a" max="1,000"|not a number
function="a" max="5%"|not a number
function="a" max-share="12"|not a percentage
function="a" max-share="-1%"|not a percentage
function="a" max-share="101%"|too large
function="a" max="1" of="all"|neither self nor total
function="a" max="1" allow-missing="yes"|neither false nor true
function="a" max="1" min-delta="1"|needs max-growth
function="a" max="2ms"|line 1: max is '2ms', but this input is measured in samples
function="a" max="1" metric="cycles"|no metric 'cycles'
END
    run -2 tracemill check --budgets absent.xml "$DARKROOM.folded"
    run -2 tracemill check "$DARKROOM.folded"
    run -2 tracemill check --budgets "$DATA/budgets/v1.xml"
}

@test "budgets are read as people save them" {
    printf '<?xml version="1.0"?>\n<budgets>\n<budget function="sharpen" max=" 145 "/>\n</budgets>\n' >plain
    { printf '\xef\xbb\xbf\r\n' && sed 's/$/\r/' plain; } >windows
    iconv -t UTF-16 plain >wide
    gzip -k plain
    for file in plain windows wide plain.gz; do
        run -1 tracemill check --budgets $file "$DARKROOM.folded"
        contains "$output" "146 samples, and max is 145."
    done
}

@test "JUnit is well-formed, whatever the names, and written when the check fails" {
    need xmllint
    printf 'main;a<b>&"c\001\377 10\n' >odd.folded
    expect 1 '<budget name="&lt;x&gt;" function="^a" max="9"/><budget function="main" max="10"/>
        <budget function="main" max="11"/><budget function="no" max="1" allow-missing="true"/>' \
        odd.folded --junit junit.xml --markdown summary.md
    same "$(xmllint --xpath 'concat(count(//testcase), //testsuite/@tests, count(//failure),
        //testsuite/@failures, count(//skipped), //testcase[failure]/@name)' junit.xml)" "44111<x>"
    contains "$(xmllint --xpath 'string(//failure)' junit.xml)" 'main > a<b>&"c'
    same "$(xmllint --xpath 'string(//testcase[3]/@name)' junit.xml)" "main (line 2)"
    contains "$(cat summary.md)" '| FAILED | \<x\> | max | 9 | 10 samples |'
}

@test "a JUnit library agrees on the results" {
    for python in python3 /usr/bin/python3 ''; do
        "$python" -c 'import junitparser' 2>/dev/null && break
    done
    [ -n "$python" ] || skip "junitparser is not installed"
    expect 1 '<budget name="blur" function="blur" max-growth="5%"/><quality min-samples="1"/>' \
        "${PAIR[@]}" --junit junit.xml
    same "$("$python" -c 'import junitparser
for suite in junitparser.JUnitXml.fromfile("junit.xml"):
    for case in suite:
        print(case.name, *(type(result).__name__ for result in case.result))')" $'blur Failure\nquality'
}

@test "when --strict fails the run, the results say so" {
    need xmllint
    expect 1 '<quality min-samples="1"/>' --strict "$DARKROOM-lost.pftrace" --junit junit.xml
    same "$(xmllint --xpath 'string(//failure/@type)' junit.xml)" strict
    same "$(jq .passed result.json)" false
}

@test "an error leaves no results, and no input is replaced" {
    echo old >junit.xml
    expect 3 '<quality min-samples="1"/>' absent --junit junit.xml
    same "$(cat junit.xml)" old
    [ ! -e result.json ]
    expect 2 '<quality min-samples="1"/>' "$DARKROOM.folded" --junit budgets.xml
    expect 3 '<quality min-samples="1"/>' "$DARKROOM.folded" --junit absent/junit.xml
    expect 3 '<quality min-samples="1"/>' "$DARKROOM.folded" --junit junit.xml --markdown /dev/full
    same "$(cat junit.xml)" old
    run -0 tracemill check --budgets budgets.xml "$DARKROOM.folded" --junit -
    [[ $output == '<?xml'* ]]
}

@test "--init writes budgets that its input passes, and that a regression breaks" {
    printf 'main;operator()(a*, b[2]) const 500\nmain;x\001y<"z">$ 500\n' >Odd_name_iter000.folded
    for input in Odd_name_iter000.folded "$DARKROOM"{,-lost}.pftrace "$DATA"/dalvik/orders.{trace,hprof.txt}; do
        tracemill check --init "$input" >budgets.xml
        grep -q '^  <budget function' budgets.xml
        tracemill check --budgets budgets.xml "$input"
    done
    run -2 tracemill check --init --budgets budgets.xml "$DARKROOM.pftrace"
    tracemill check --init --budgets first.xml --base "$DARKROOM.pftrace" --new "$DARKROOM.pftrace"
    run -1 tracemill check --budgets first.xml "${PAIR[@]}"
}

@test "--init finds budgets although nearly all cost is in code with no names" {
    printf 'main;libbig.so+0x1234 99000\nmain;mine 1000\n' >stripped.folded
    same "$(tracemill check --init stripped.folded | grep -o 'function="^[^"]*"')" 'function="^mine$"'
}

@test "max-loss is a share of the whole recording, however it is narrowed" {
    # 1871 samples were lost and 237 kept, which is 88.8%.
    echo '<budgets><quality max-loss="89%"/></budgets>' >loose.xml
    echo '<budgets><quality max-loss="88%"/></budgets>' >tight.xml
    run -0 tracemill check --budgets loose.xml "$DATA/perfetto/darkroom-lost.pftrace" --focus blur_rows
    run -1 tracemill check --budgets tight.xml "$DATA/perfetto/darkroom-lost.pftrace" --focus blur_rows
}
