#!/usr/bin/env bats
# What diff and check make of lost data, sampling rates, the whole run and single timed runs.
load common

DARKROOM=$DATA/perfetto/darkroom
ORDERS=$DATA/dalvik/orders
GROWTH='<budget function="." of="self" max-growth="10%"/>'

# gate STATUS FIRST_ROW_STATUS ELEMENTS CHECK_ARGUMENT...: leaves the result in result.json.
gate() {
    echo "<budgets>$3</budgets>" >budgets.xml
    run "-$1" tracemill check --budgets budgets.xml -o result.json "${@:4}"
    same "$(jq -r '.rows[0].status' result.json)" "$2"
}

# ask JQ_FILTER DIFF_ARGUMENT...
ask() {
    query_json "$1" diff "${@:2}"
}

# lossy FILE HOT COLD LOST: an HPROF dump whose table counts LOST more samples than it lists.
lossy() {
    cat >"$1" <<END
THREAD START (obj=1, id = 200001, name="main", group="main")
TRACE 300001: (thread=200001)
	App.hot(App.java:1)
TRACE 300002: (thread=200001)
	App.cold(App.java:2)
CPU SAMPLES BEGIN (total = $(($2 + $3 + $4))) Thu Jan  1 00:00:00 1970
rank   self  accum   count trace method
   1 50.00% 50.00%   $2 300001 App.hot
   2 50.00% 100.00%  $3 300002 App.cold
CPU SAMPLES END
END
}

# spread FILE COST: 400 functions that each cost the same.
spread() {
    seq -f "main;f%g $2" 400 >"$1"
}

cut_slow_run() {
    head -c 50000 "$DARKROOM-slower.pftrace" >cut.pftrace
}

@test "a run that lost most of its samples is not faster, nor is a run slower than it" {
    filter='[.verdict, .rows[].verdict] | unique | join(" ")'
    same "$(ask "$filter" --base "$DARKROOM.pftrace" --new "$DARKROOM-lost.pftrace")" inconclusive
    same "$(ask "$filter" --base "$DARKROOM-lost.pftrace" --new "$DARKROOM.pftrace")" inconclusive
    run -0 tracemill diff --base "$DARKROOM.pftrace" --new "$DARKROOM-lost.pftrace"
    contains "$output" "darkroom-lost.pftrace lost 1,871 samples (88.8%; kernel-ring-full)"
}

# With the 1,871 samples that it lost, the run has 2,108 against 1,906, which is 10.6% more.
@test "a run that lost most of its samples passes no limit on growth that they could break" {
    local sides=(--base "$DARKROOM.pftrace" --new "$DARKROOM-lost.pftrace")
    gate 1 inconclusive '<budget measure="total" max-growth="10%"/>' "${sides[@]}"
    gate 0 passed '<budget measure="total" max-growth="11%"/>' "${sides[@]}"
}

@test "a cut-off run passes no kind of budget, and the results say why" {
    cut_slow_run
    for budget in "$GROWTH" '<budget function="blur_rows" max="1000"/>' \
        '<budget function="blur_rows" max-share="90%"/>' '<budget measure="total" max="2000"/>' \
        '<budget measure="total" max-growth="5%"/>' \
        '<budget function="late" max="9" allow-missing="true"/>' \
        '<budget function="late" max-growth="5%" allow-missing="true"/>'; do
        gate 1 inconclusive "$budget" --base "$DARKROOM.pftrace" --new cut.pftrace --junit junit.xml
        contains "$(jq -r '.rows[0].message' result.json)" "cut.pftrace lost an unknown amount of data (trace-cut)"
        same "$(jq -c '[.passed, .rows[0].fails]' result.json)" '[false,true]'
        grep -q '<failure type="inconclusive"' junit.xml
    done
}

@test "a known loss stops a budget only if it could change the outcome" {
    lossy run.txt 4000 5000 1000
    gate 0 passed '<budget function="hot" max="5000"/>' run.txt
    gate 1 inconclusive '<budget function="hot" max="4999"/>' run.txt
    gate 1 inconclusive '<budget function="hot" max="4000"/>' run.txt
    gate 1 failed '<budget function="hot" max="3999"/>' run.txt
    gate 0 passed '<budget function="hot" max-share="50%"/>' run.txt
    gate 1 inconclusive '<budget function="hot" max-share="49%"/>' run.txt
    gate 1 inconclusive '<budget function="hot" max-share="40%"/>' run.txt
    gate 1 failed '<budget function="hot" max-share="39%"/>' run.txt
}

@test "a loss in the base explains a small growth, but not a large one" {
    lossy base.txt 4000 5000 1000
    lossy same.txt 4000 5000 0
    lossy more.txt 5000 5000 0
    lossy most.txt 8000 5000 0
    gate 0 passed "$GROWTH" --base base.txt --new same.txt
    gate 1 inconclusive "$GROWTH" --base base.txt --new more.txt
    gate 1 failed "$GROWTH" --base base.txt --new most.txt
    lossy most.txt 8000 5000 3000
    gate 1 failed "$GROWTH" --base same.txt --new most.txt
}

@test "a small loss is tolerated, and quality moves or waives the tolerance" {
    budget='<budget function="hot" max="4000"/>'
    lossy small.txt 4000 5900 100
    lossy large.txt 4000 5800 200
    gate 0 passed "$budget" small.txt
    gate 1 inconclusive "$budget" large.txt
    gate 0 passed "$budget"'<quality max-loss="2%"/>' large.txt
    gate 0 passed "$budget"'<quality max-loss="200"/>' large.txt
    cut_slow_run
    gate 0 passed '<budget function="blur_rows" max="1000"/><quality allow-loss="true"/>' cut.pftrace
    cp cut.pftrace A_cut_iter000.perfetto-trace
    cp "$DARKROOM.pftrace" B_whole_iter000.perfetto-trace
    gate 1 inconclusive '<budget function="blur_rows" max="1000"/>
        <quality allow-loss="true" benchmark="B_whole"/>' ./*_iter000*
}

@test "one cut run in three cannot move the median past a limit" {
    cut_slow_run
    cp "$DARKROOM.pftrace" again.pftrace
    gate 0 passed '<budget function="blur_rows" max="1000"/>' "$DARKROOM.pftrace" again.pftrace cut.pftrace
    gate 1 inconclusive '<budget function="blur_rows" max="1000"/>' "$DARKROOM"{,-slower}.pftrace cut.pftrace
}

@test "an input that --keep-going leaves out is a loss" {
    gate 1 inconclusive '<budget function="blur_rows" max="1000"/>' --keep-going absent "$DARKROOM.pftrace"
    gate 1 failed '<budget function="blur_rows" max="10"/>' --keep-going absent "$DARKROOM.pftrace"
    gate 1 inconclusive "$GROWTH" --keep-going --base absent "$DARKROOM.pftrace" --new "$DARKROOM.pftrace"
    contains "$(jq -r '.rows[0].message' result.json)" "a base input could not be read"
}

@test "options that choose nothing fail a budget, even with allow-missing" {
    local budget='<budget function="blur" max="1" allow-missing="true"/>'
    for option in --during=nothing --startup=1 --frame=7 --process=nothing --thread=nothing; do
        gate 1 failed "$budget" "$option" "$DARKROOM.pftrace"
    done
    gate 0 skipped "$budget" --ignore blur "$DARKROOM.pftrace"
}

# The median of 900 and 0 is within the limit, which the one run that measured anything breaks.
@test "a run that measured nothing does not lower the median, and is not faster" {
    local budget='<budget function="hot" max="500"/>'
    lossy full.hprof.txt 900 100 0
    sed s/main/other/ full.hprof.txt >other.hprof.txt
    tracemill convert full.hprof.txt --focus nothing -o empty.pprof
    gate 1 inconclusive "$budget" full.hprof.txt empty.pprof
    contains "$(jq -r '.rows[0].message' result.json)" "no stack was recorded in empty.pprof"
    gate 1 inconclusive "$budget" --thread main full.hprof.txt other.hprof.txt
    same "$(ask .verdict full.hprof.txt empty.pprof)" inconclusive
    same "$(ask .verdict --thread main other.hprof.txt full.hprof.txt)" slower
}

@test "a loss survives in a merged pprof baseline" {
    cut_slow_run
    tracemill convert "$DARKROOM.pftrace" cut.pftrace -o merged.pb.gz
    gate 1 inconclusive '<budget function="blur_rows" max="5000"/>' merged.pb.gz
}

@test "a loss in another data source stops nothing, and hides no other loss in a merge" {
    budget='<budget function="blur_rows" max="1000"/>'
    tracemill convert "$DARKROOM-lost.pftrace" -o lost.pb.gz
    # The note's new key is as long as the old, so the file stays valid.
    gzip -dc lost.pb.gz | sed 's/counts-samples=1/elsewhere=000001/' >aside.pb
    gate 0 passed "$budget"'<quality max-loss="0"/>' aside.pb
    mkdir many
    for i in {10..49}; do cp aside.pb "many/$i.pb"; done
    budget='<budget function="." max="10000"/>'
    tracemill convert many -o aside.pb.gz
    gate 0 passed "$budget" aside.pb.gz
    tracemill convert many lost.pb.gz -o both.pb.gz
    gate 1 inconclusive "$budget" both.pb.gz
    contains "$(jq -r '.rows[0].message' result.json)" "lost 1,871 samples"
}

@test "15% more in each of 400 functions is a slower run, and breaks the budgets of --init" {
    spread base.folded 20
    spread new.folded 23
    same "$(ask '[.verdict, (.measures[] | .measure, .base, .new), any(.rows[]; .verdict == "slower")]
        | join(" ")' --base base.folded --new new.folded)" "slower total 8000 9200 false"
    contains "$(tracemill diff --base base.folded --new new.folded)" "The whole run: slower, from 8,000 to 9,200 samples (+15.0%)."
    same "$(ask .verdict --base base.folded --new base.folded)" same
    same "$(ask .verdict --normalize --base base.folded --new new.folded)" null
    tracemill check --init base.folded >alone.xml
    run -0 tracemill check --budgets alone.xml base.folded
    run -1 tracemill check --budgets alone.xml new.folded
    tracemill check --init --base base.folded --new base.folded | grep -v ' max=' >growth.xml
    run -0 tracemill check --budgets growth.xml --base base.folded --new base.folded
    run -1 tracemill check --budgets growth.xml --base base.folded --new new.folded
}

@test "a measure is narrowed like a function, and a run that lacks it fails" {
    gate 0 passed '<budget measure="total" max="1906"/>' "$DARKROOM.pftrace"
    gate 1 failed '<budget measure="total" max="1905"/>' "$DARKROOM.pftrace"
    gate 0 passed '<budget measure="total" thread="loader" max="387"/>' "$DARKROOM.pftrace"
    gate 1 failed '<budget measure="total" process="gone" max="1s"/>' "$DARKROOM.pftrace"
    for wrong in 'measure="speed" max="1"' 'measure="total" function="a" max="1"' \
        'measure="total" max-share="5%"'; do
        echo "<budgets><budget $wrong/></budgets>" >budgets.xml
        run -2 tracemill check --budgets budgets.xml "$DARKROOM.pftrace"
        contains "$output" "a measure"
    done
}

@test "a row that grew much within noise is inconclusive" {
    index=0
    for pair in '100 137' '100 137' '100 137' '150 100' '150 100'; do
        printf 'main;small %d\nmain;big 100000\n' "${pair% *}" >base$index.folded
        printf 'main;small %d\nmain;big 100000\n' "${pair#* }" >new$index.folded
        index=$((index + 1))
    done
    same "$(ask '.rows[] | select(.function == "small") | "\(.base) \(.new) \(.verdict)"' \
        --base base?.folded --new new?.folded)" "100 137 inconclusive"
}

@test "runs with different sampling rates are compared by time" {
    printf 'main;hot 4000\nmain;cold 4000\n' >often.folded
    printf 'main;hot 1000\nmain;cold 1000\n' >seldom.folded
    printf 'main;hot 2000\nmain;cold 1000\n' >slow.folded
    tracemill convert often.folded --interval 1ms -o often.pb.gz
    tracemill convert seldom.folded --interval 4ms -o seldom.pb.gz
    tracemill convert slow.folded --interval 4ms -o slow.pb.gz
    same "$(ask '"\(.metric.unit) \(.verdict)"' --base often.pb.gz --new seldom.pb.gz)" "ns same"
    same "$(ask '"\(.total) \(.verdict)"' --metric samples --base often.pb.gz --new seldom.pb.gz)" "8000 same"
    gate 0 passed "$GROWTH" --base seldom.pb.gz --new often.pb.gz
    gate 1 failed "$GROWTH" --base often.pb.gz --new slow.pb.gz
    gate 1 failed '<budget function="hot" max-growth="10%" min-delta="3000"/>' --base often.pb.gz --new slow.pb.gz
}

@test "the path that grew most is found across sampling rates" {
    printf 'main;a;f 4000\nmain;b;f 400\n' >often.folded
    printf 'main;a;f 1000\nmain;b;f 390\n' >seldom.folded
    tracemill convert often.folded --interval 1ms -o often.pb.gz
    tracemill convert seldom.folded --interval 4ms -o seldom.pb.gz
    gate 1 failed '<budget function="^f$" metric="samples" max-growth="10%"/>' --base often.pb.gz --new seldom.pb.gz
    same "$(jq -r '.rows[0].path' result.json)" "main > b > f"
}

@test "two timed runs of one program pass against each other" {
    budgets=$GROWTH'<budget function="." of="total" max-growth="5%"/><budget measure="total" max-growth="5%"/>'
    for pair in "$ORDERS.trace $ORDERS-allocs.trace" "$ORDERS-allocs.trace $ORDERS.trace"; do
        set -- --base "${pair%.trace *}.trace" --new "${pair#*.trace }"
        gate 0 inconclusive "$budgets" "$@"
        tracemill check --init --base "$2" --new "$2" >first.xml
        tracemill check --budgets first.xml "$@"
    done
}

@test "with one timed run a side, a main function that doubles fails" {
    # Each call of fib takes twice as long: time runs at half speed while fib is the callee.
    python3 - "$ORDERS.trace" >doubled.trace <<'END'
import re, struct, sys
data = open(sys.argv[1], "rb").read()
fib = int(re.search(rb"(0x\w+)\t\S+\tfib\t", data)[1], 16)
header = data.index(b"*end\n") + 5
start = header + struct.unpack_from("<H", data, header + 6)[0]
out, threads = bytearray(data[:start]), {}
for thread, word, time in struct.iter_unpack("<BII", data[start:]):
    depth, last, extra = threads.get(thread, (0, 0, 0))
    extra += time - last if depth else 0
    if word & ~3 == fib:
        depth += -1 if word & 3 else 1
    threads[thread] = depth, time, extra
    out += struct.pack("<BII", thread, word, time + extra)
out = re.sub(rb"elapsed-time-usec=\d+", b"elapsed-time-usec=999999", bytes(out))
sys.stdout.buffer.write(out)
END
    gate 1 failed "$GROWTH" --base "$ORDERS.trace" --new doubled.trace
    same "$(jq -r '.rows[] | "\(.function) \(.value / .base)"' result.json)" "org.example.orders.Orders.fib(I)I 2"
}
