# Tests the HTML report: the data that it embeds, and how the page behaves.

load common
load pictures

# page_rows FILE THREAD METRIC: "function self total calls" for each row, by position in the data.
page_rows() {
    script_data "$1" | jq -r --argjson thread "$2" --argjson metric "$3" '. as $data
        | (2 + 2 * (.metrics | length)) as $stride | .threads[$thread].functions.rows
        | range(0; length; $stride) as $at | .[$at:$at + $stride]
        | "\($data.functions["\(.[0])"][0]) \(.[1 + 2 * $metric]) \(.[2 + 2 * $metric]) \(.[-1])"' |
        sort
}

@test "the table has the flat report's numbers, for every metric" {
    need jq
    local trace=$DATA/dalvik/orders.trace metric index=0
    tracemill report "$trace" -o page.html
    for metric in $(script_data page.html | jq -r '.metrics[].name'); do
        same "$(page_rows page.html 0 "$index")" \
            "$(query '.rows[] | "\(.function) \(.self) \(.total) \(.calls)"' "$trace" \
                --metric "$metric" | sort)"
        index=$((index + 1))
    done
    ((index > 1))
}

@test "the title names the filters, as text" {
    echo 'main;<b> 1' >in.folded
    tracemill report in.folded --focus '<b>' -o page.html
    contains "$(cat page.html)" '<h1>in.folded --focus &lt;b&gt;</h1>'
}

@test "a large profile gives a small page whose rows are the heaviest, and exact" {
    need jq
    awk 'BEGIN { pad = sprintf("%0200d", 0)
                 for (i = 1; i <= 30000; i++) print "main;f" i "_" pad ";leaf", i }' >in.folded
    tracemill report in.folded -o page.html
    (($(wc -c <page.html) < 5000000))
    page_rows page.html 0 0 >rows
    has_lines "$(grep -v ^f rows)" "leaf 450015000 450015000 0" "main 0 450015000 0"
    # shellcheck disable=SC2016 # the single quotes hold awk
    prints_nothing awk -F '[f_ ]' '/^f/ && $2 != $(NF - 1)' rows
    same "$(script_data page.html | jq '.threads[0].functions.omitted')" $((30002 - $(wc -l <rows)))
    grep -q '^f30000_' rows
}

@test "the page zooms, searches, sorts, and lists callers and callees" {
    need_browser
    write_small
    tracemill report small.folded -o page.html
    local names='read #functions td.name'
    same "$(browse page.html "$names" 'click #sort-total' "$names" 'click #sort-total' "$names" \
        'click #sort-name' "$names" 'box walk' 'widths .flame g' 'read #details h2, #details td.name' \
        'click #callees td button' 'read #callers td.total, #callers td.name' 'click #reset' 'press /' 'type ^(re|par)' \
        'widths .match' "$names" 'read #status')" "read|walk|main|parse
main|walk|read|parse
parse|read|walk|main
main|parse|read|walk
all 100|main 100|walk 100|read 57|walk 43|walk 43
walk|main|walk|read|walk
40|walk|20|parse
parse 20|read 20|read 40
parse|read
Matches: 60 samples (60.0%)"
}

# Wilson's intervals for 60 and 31 of 100 end at 50.2% and 40.6%.
@test "a sampled share has its margin, or says that its samples are few; an empty page works" {
    need_browser
    printf '%s\n' 'main 9' 'main;read 60' 'main;walk 31' >small.folded
    tracemill report small.folded -o page.html
    tracemill report small.folded --focus absent -o empty.html
    same "$(browse page.html 'read #functions td.margin' 'read #callers td.margin' \
        'open empty.html' 'read #notes code' 'read #table-omissions')" \
        "±9.8%|±9.8%|±9.6%|±9.6%|few|±3.7%
±9.8%
pattern-matches-nothing
Showing 0 of 0."
}

@test "the page shows the summary and notes, and offers threads and metrics" {
    need_browser
    need jq
    local input=$DATA/hprof/gallery-text.hprof.txt samples
    samples=$(query .total "$input" --thread main)
    tracemill report "$input" --interval 2ms -o page.html
    run -0 browse page.html 'read #summary dd' 'read #notes code' 'choose thread=main' \
        'read .focus title' 'choose metric=wall' 'read .focus title' 'read #details p'
    contains "${lines[0]}" gallery-text.hprof.txt
    contains "${lines[1]}" "$(query '.notes[0].code' "$input")"
    same "${lines[2]}" "all: $samples samples (100.0%)"
    same "${lines[3]}" "all: $((2 * samples)) ms (100.0%)"
    contains "${lines[4]}" "±"
}

@test "awkward names stay text in the page" {
    need_browser
    write_awkward
    mv awkward.folded '<i>&amp;.folded'
    tracemill report ./*.folded -o page.html
    run -0 browse page.html 'read #functions td.name' 'read h1' 'read img, i' 'click #search' \
        'type (1' 'read #functions td.name'
    has_lines "${lines[0]//|/$'\n'}" "${AWKWARD_SHOWN[@]}"
    same "${lines[*]:1}" '<i>&amp;.folded <script>alert(1)</script>'
}
