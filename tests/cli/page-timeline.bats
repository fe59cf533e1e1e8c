# The page's timeline.
load common
load android
load perfetto
load pictures

# The table as "function self total calls", in the order of sort(1) and joined by "|".
ROWS='print [...document.querySelectorAll("#functions tbody tr")].map(row => [
    row.querySelector("button").textContent, parseInt(row.querySelector(".self").title),
    parseInt(row.querySelector(".total").title),
    row.querySelector(".calls")?.textContent.replace(/,/g, "") ?? null
].map(String).join(" ")).sort().join("|")'

# report_rows ARGUMENT...: the same, from the command line.
report_rows() {
    query '[.rows[] | "\(.function) \(.self) \(.total) \(.calls)"] | sort | join("|")' "$@"
}

@test "a range has the numbers of --since and --until, for each kind of timeline" {
    need_browser
    need jq
    local calls=$DATA/dalvik/orders.trace samples=$DATA/perfetto/darkroom.pftrace
    local instructions=$DATA/qtrace-bare slices=$DATA/waits/made-android14.pftrace.gz
    tracemill report "$slices" -o slices.html
    tracemill report "$calls" -o calls.html
    tracemill report "$calls" --ignore findClass --hide Class -o filtered.html
    tracemill report "$samples" -o samples.html
    tracemill report "$instructions" -o instructions.html
    run -0 browse 'calls.html#range=2000500-9000500' "$ROWS" \
        'open filtered.html#range=2000500-9000500' "$ROWS" \
        'open samples.html#range=2500000000-3900000000' "$ROWS" \
        'open instructions.html#range=20001-60001' "$ROWS" \
        'open instructions.html#range=0-999999999' 'box all' 'read #details td' \
        'click #range-clear' 'read #details td' \
        'open slices.html#range=20000001-140000001&metric=cpu' "$ROWS"
    local range=(--since 2000500ns --until 9000500ns)
    same "${lines[0]}" "$(report_rows "$calls" "${range[@]}")"
    same "${lines[1]}" "$(report_rows "$calls" "${range[@]}" --ignore findClass --hide Class)"
    same "${lines[2]}" "$(report_rows "$samples" --since 2500ms --until 3900ms)"
    same "${lines[3]}" "$(report_rows "$instructions" --since 20001cycles --until 60001cycles)"
    same "${lines[4]}" "${lines[5]}"
    same "${lines[6]}" "$(report_rows "$slices" --since 20000001ns --until 140000001ns \
        --metric cpu --process org.example.shop)"
}

# write_calls COUNT: main runs for 10 COUNT + 20 us. After `start`, each 10 us has 6 of `long`,
# and 2 of `short`.
write_calls() {
    python3 - "$1" >calls.trace <<'END'
import struct, sys
count = int(sys.argv[1])
names = ["main", "start", "long", "short"]
key = "".join(f"{4 * n + 4:#x}\tA\t{name}\t()V\n" for n, name in enumerate(names))
edges = [(4, 0), (8, 0), (9, 20)]
for at in range(20, 20 + 10 * count, 10):
    edges += [(12, at), (13, at + 6), (16, at + 7), (17, at + 9)]
edges.append((5, 20 + 10 * count))
sys.stdout.buffer.write(
    f"*version\n2\nclock=wall\n*threads\n1\tmain\n*methods\n{key}*end\n".encode()
    + struct.pack("<4sHHQ16x", b"SLOW", 2, 32, 0)
    + b"".join(struct.pack("<HII", 1, *edge) for edge in edges))
END
}

@test "the timeline names and paints calls, zooms, pans and selects, and shows losses" {
    need_browser
    need python3
    write_calls 8
    tracemill report calls.trace -o page.html
    tracemill report "$DATA/perfetto/darkroom-lost.pftrace" -o lost.html
    local lane='#lanes canvas'
    local painted="print (canvas => {
        const row = canvas.getContext('2d').getImageData(0, 30, canvas.width, 1).data;
        return [0.1, 0.23, 0.265].map(x => row[4 * Math.round(x * canvas.width) + 3]);
    })(document.querySelector('$lane'))"
    run -0 browse page.html "$painted" "point 50 $lane" 'read #tip div' "drag 10 20.01 $lane" \
        'read #functions td.name' 'press Escape + ArrowLeft ArrowLeft ArrowLeft Enter' \
        'read #range-text' reload 'read #range-text' 'open lost.html' 'read .lane:first-child'
    same "$output" "255,255,0
A.main()V|0 us to 100 us (100 us)
A.start|A.long|A.main
0 ns to 50.0 us (50.0 us)
0 ns to 50.0 us (50.0 us)
Losses"
}

@test "too many calls are sampled, the page says so, and short calls keep their share" {
    need_browser
    need python3
    write_calls 110000
    tracemill report calls.trace -o page.html
    (($(wc -c <page.html) < 5000000))
    run -0 browse 'page.html#range=100000000-900000000' 'read #timeline-omissions' \
        'read #table-omissions' 'read #functions td.name' \
        'print [...document.querySelectorAll("td.self")].map(td => Math.round(parseInt(td.title) / 4e7))'
    contains "${lines[0]}" "Left out: calls shorter than"
    contains "${lines[1]}" "estimates"
    contains "${lines[2]}" "A.long|"
    same "${lines[3]}" 12,4,4
}

# time_in TRACK LABEL: prints the summed length of such bars in the first track with that title.
time_in() {
    echo "print readTracks(pageData.timeline).then(tracks => sumOf(tracks
        .find(track => track.title === '$1' && track.thread === processes[0].whole.threads[0].id)
        .bars.filter(bar => bar.label.startsWith('$2')).map(bar => bar.until - bar.since)))"
}

@test "a system trace opens on the app, with the states, startups and jank of trace_processor" {
    need_browser
    need jq
    local trace=$DATA/waits/made-android14
    tracemill report "$trace.pftrace.gz" -o page.html
    run -0 browse page.html "$(time_in States Running)" "$(time_in States I/O)" \
        'read #timeline-legend .legend span' 'read #thread, .lane:nth-child(2) div' \
        'print readTracks(pageData.timeline).then(tracks => tracks.find(track => track.pid === 4000)
            .bars.filter(bar => bar.label.startsWith("Janky")).length)' \
        'read .report:last-child tr:first-child td:nth-child(-n+4):not(details *)' \
        'click .instant button' 'read #range-text' 'read .lane-title'
    same "${lines[0]} ${lines[1]}" \
        "$(jq -r '.states[] | select(.tid == 4000) | "\(.running) \(.io_wait)"' "$trace.waits.json")"
    same "${lines[2]}" "Running|Runnable|Sleeping|Uninterruptible|I/O"
    same "${lines[3]}" "process:org.example.shop|Frames of org.example.shop"
    local janky
    janky=$(jq '.frames[] | select(.pid == 4000) | .timeline.janky' "$trace.waits.json")
    same "${lines[4]} ${lines[5]}" "$janky 4000|org.example.shop|124|$janky"
    contains "${lines[6]}" "($(jq '.startups[0].dur / 1e6 | round' "$trace.waits.json") ms)"
    contains "${lines[7]}" "Startups|"
}

@test "an input without times has no timeline" {
    need jq
    write_small
    tracemill report small.folded -o page.html
    same "$(script_data page.html | jq 'has("timeline")')" false
}

@test "the page and the first screen find the app by the end of its name, where that is all that a trace has" {
    need_corpus
    need jq
    tracemill report "$CORPUS/waits/studio-atrace.ctrace" -o page.html
    same "$(script_data page.html | jq -r .app.name)" splayingbitmaps
    contains "$(tracemill "$CORPUS/waits/studio-atrace.ctrace")" "time, in com.example.android.displayingbitmaps"
}

@test "a thread without slices has a lane for its states, and the busiest comes first" {
    need_browser
    local tasks='process(1, 10, "app", threads=[(11, "light"), (12, "busy")])'
    local switches='switch(100, 0, 11), switch(200, 11, 12, 1), switch(900, 12, 10, 1)'
    build_trace bare "$tasks, bundle($switches, switch(950, 10, 0, 1))"
    build_trace mixed "$tasks, bundle($switches, *span(910, 920, 10, 'draw'), switch(950, 10, 0, 1))"
    tracemill report bare -o bare.html
    tracemill report mixed -o mixed.html
    tracemill report mixed --thread busy -o one.html
    local busy='busy (12) in app: ran for 700 ns' light='light (11) in app: ran for 100 ns'
    run -0 browse bare.html 'read .lane:nth-child(n+2) div' 'point 50 .lane:nth-child(2) canvas' \
        'read #tip div:first-child' 'open mixed.html' 'read .lane:nth-child(n+2) div' \
        'open one.html' 'read .lane-title'
    same "$output" "$busy|$light
Running
$busy|$light
$busy"
}

@test "an app without slices has its frames, but the page opens on the threads that have some" {
    need_browser
    build_app_trace t 'tasks(), kernel(span(1, 9, "work", SYSTEM, SYSTEM)), timeline(1, 2, 18, 30, 64)'
    tracemill report t -o page.html
    same "$(browse page.html 'read #thread, .lane:first-child div, #functions td.name')" \
        "all|Frames of org.example.app|work"
}
