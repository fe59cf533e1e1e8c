# The page of diff and check.
load common
load android
load pictures

# write_runs DIRECTORY NAME WALK: three runs of a benchmark, in which `walk` has that many samples.
write_runs() {
    local run
    mkdir -p "$1"
    for run in 0 1 2; do
        printf '%s\n' "main;walk $(($3 + 10 * (run - 1)))" 'main;<i>read</i> 1000' \
            >"$1/$2_iter00$run.folded"
    done
}

# boxes FILE: "depth function base new" for each box of a comparison.
boxes() {
    script_data "$1" | jq -r '. as $data | .comparison.resolution as $one | .flame.boxes
        | range(5; length; 5) as $at | .[$at:$at + 5]
        | "\(.[0]) \($data.functions["\(.[1])"][0]) \(.[3] / $one | round) \(.[4] / $one | round)"'
}

@test "diff's page has the verdicts, and a name in them leads to its boxes" {
    need_browser
    write_runs base Scroll 1000
    write_runs new Scroll 2000
    tracemill diff --base base --new new -o page.html
    same "$(browse page.html 'size 390 800' 'read h1, i' 'read td:first-child, td.function' 'read .bad' \
        'seen tr:first-child td.number' 'click td button' 'read #status' 'seen .match' \
        'print document.documentElement.scrollWidth <= innerWidth')" "new against base
slower|walk|same|<i>read</i>
slower
4 of 4
Matches: 1,000 → 2,000 samples (+100.0%)
1 of 1
true"
}

@test "the flame graph has the means of each benchmark that was compared" {
    need jq
    write_runs base Scroll 1000
    write_runs new Scroll 3000
    write_runs base Start 500
    write_runs new Start 500
    write_runs new Unpaired 700
    tracemill diff --base base --new new -o page.html
    same "$(boxes page.html | grep -v '^2\|read')" "1 Scroll 2000 4000
3 walk 1000 3000
1 Start 1500 1500
3 walk 500 500"
    tracemill diff --base base --new new --benchmark Scroll --normalize -o page.html
    same "$(boxes page.html | grep '^[13]')" "1 Scroll 4000 4000
3 <i>read</i> 2000 1000
3 walk 2000 3000"
}

@test "check writes its page when a budget is broken, with or without a base" {
    need jq
    write_runs base Scroll 1000
    write_runs new Scroll 2000
    echo '<budgets><budget name="a &lt;b&gt;" function="walk" max="1500"/></budgets>' >budgets.xml
    run -1 tracemill check --budgets budgets.xml --base base --new new --html page.html
    contains "$output" FAILED
    contains "$(cat page.html)" '>FAILED</td><td class="text">a &lt;b&gt;</td>'
    has_lines "$(boxes page.html)" "2 walk 1000 2000"
    run -1 tracemill check --budgets budgets.xml new -o alone.html
    same "$(script_data alone.html | jq -c '[has("comparison"), .flame.boxes[2]]')" '[false,9000]'
}

@test "a comparison of very many long names stays under 5 MB" {
    awk 'BEGIN { pad = sprintf("%0400d", 0); for (i = 1; i <= 12000; i++) print "f" i pad, i }' >a.folded
    awk '{ print $1, 2 * $2 }' a.folded >b.folded
    tracemill diff --base a.folded --new b.folded -o page.html
    (($(wc -c <page.html) < 5000000))
    grep -q 'Left out: .* more rows' page.html
    grep -q 'Left out: boxes under' page.html
}

@test "for an app, diff's page leads with the startup, as its text does" {
    build_app_trace base 'tasks(), kernel(launch(10, 100))'
    build_app_trace new 'tasks(), kernel(launch(10, 300))'
    tracemill diff base new -o page.html
    contains "$(grep -m 1 '<h2>' page.html)" "Startup and frames"
    contains "$(grep -m 1 startup.ttid page.html | sed 's/<[^>]*>/ /g' | xargs)" "slower startup.ttid 100 ms 300 ms"
}

@test "the flame graph of diff's page has only the app's slices, as its table has" {
    build_app_trace t 'tasks(), kernel(launch(10, 100), span(200, 300, "housekeeping", SYSTEM, SYSTEM))'
    tracemill diff t t -o page.html
    same "$(boxes page.html | grep -oE 'bindApplication|housekeeping')" bindApplication
    tracemill diff t t --process system_server -o page.html
    same "$(boxes page.html | grep -oE 'bindApplication|housekeeping')" housekeeping
}
