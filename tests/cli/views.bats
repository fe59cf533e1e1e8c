#!/usr/bin/env bats
# The views, on stacks whose answers can be worked out by hand, and on real recordings.

load common

ORDERS=$DATA/dalvik/orders.trace
GALLERY=$DATA/hprof/gallery-text.hprof.txt

write_stacks() {
    printf '%s\n' 'main 5' 'main;parse 10' 'main;parse;read 30' 'main;draw 20' 'main;draw;read 15' \
        'main;draw;draw;read 12' 'worker;read 8' >stacks.folded
}

# rows JQ_FIELDS REPORT_ARGUMENT...: the rows on one line, separated by commas.
rows() {
    query "[.rows[] | [$1] | map(tostring) | join(\" \")] | join(\", \")" "${@:2}"
}

@test "the tree goes top down, the dearest sibling first" {
    write_stacks
    same "$(rows '.depth, .function, .self, .total' stacks.folded --view tree)" \
        '0 main 5 92, 1 draw 20 47, 2 read 15 15, 2 draw 0 12, 3 read 12 12, 1 parse 10 40, 2 read 30 30, 0 worker 0 8, 1 read 8 8'
}

@test "a tree can start at a function, and sorts its siblings" {
    write_stacks
    same "$(rows '.depth, .function, .total' stacks.folded --view tree --function draw --sort function)" \
        '0 draw 47, 1 draw 12, 2 read 12, 1 read 15'
}

@test "a row limit keeps a tree's weightiest rows" {
    write_stacks
    same "$(rows '.function, .total' stacks.folded --view tree -n 4)" 'main 92, draw 47, parse 40, read 30'
    contains "$(tracemill report stacks.folded --view tree -n 4)" 'There are more rows'
}

@test "callers go bottom up" {
    write_stacks
    same "$(rows '.depth, .function, .self' stacks.folded --view callers --function read)" \
        '0 read 65, 1 parse 30, 2 main 30, 1 draw 27, 2 main 15, 2 draw 12, 3 main 12, 1 worker 8'
}

@test "endless recursion neither hangs a tree nor hides its depth" {
    awk 'BEGIN { for (i = 0; i < 50000; i++) printf "down;"; print "end 1" }' >deep.folded
    same "$(query '.rows[-1] | "\(.depth) \(.function)"' deep.folded --view tree)" '50000 end'
    contains "$(tracemill report deep.folded --view tree -n 100)" '[99] down'
    contains "$(query '.notes[].code' deep.folded --view callers)" callers-cut
}

@test "peek puts a function between its callers and callees" {
    write_stacks
    local expected='draw caller main 47, draw caller draw 12, draw subject draw 47, draw callee read 27, draw callee draw 12'
    same "$(rows '.subject, .role, .function, .total' stacks.folded --view peek --function draw)" "$expected"
    same "$(rows '.subject, .role, .function, .total' stacks.folded --view peek --focus draw)" "$expected"
}

@test "peek with no choice begins with the hottest function, which a limit never hides" {
    write_stacks
    same "$(rows '.role, .function' stacks.folded --view peek -n 3)" 'caller parse, caller draw, subject read'
}

@test "lines add up to their function" {
    local expected
    expected=$(awk '/\.average [0-9]+$/ { sum += $NF } END { print sum }' "$DATA/hprof/gallery-text.folded")
    same "$(query '[.rows[].self] | add' "$GALLERY" --view lines --function '\.average$')" "$expected"
    same "$(query '[.rows[] | .file] | unique | join(" ")' "$GALLERY" --view lines --function '\.average$')" Gallery.java
    same "$(query '[.rows[].line] | . == sort and length > 1' "$GALLERY" --view lines --function '\.average$' --sort line)" true
    contains "$(tracemill report "$GALLERY" --view lines)" Gallery.java:55
}

@test "an input with no lines says so" {
    write_stacks
    same "$(query '[.rows[].line] | unique | tojson' stacks.folded --view lines)" '[null]'
    contains "$(query '.notes[].code' stacks.folded --view lines)" no-lines
}

@test "Java functions are summed by class and by package" {
    local stacks=$DATA/hprof/gallery-text.folded
    same "$(query '.rows[] | select(.class == "java.lang.String") | .total' "$GALLERY" --view classes)" \
        "$(awk '/(^|;)java\.lang\.String\./ { sum += $NF } END { print sum }' "$stacks")"
    same "$(query '.rows[] | select(.package == "java.util") | .total' "$GALLERY" --view packages)" \
        "$(awk '/(^|;)java\.util\.[A-Z]/ { sum += $NF } END { print sum }' "$stacks")"
}

@test "C++ functions are summed by class and by namespace" {
    printf '%s\n' 'ui::List::draw(ui::Canvas&) const 1' 'void ui::List::sort<a::B>(a::B) 2' \
        'ui::Box<a::B>::operator<(int) 4' '(anonymous namespace)::Pen::operator new(long) 8' 'memcpy 16' >cpp.folded
    same "$(rows '.class, .self' cpp.folded --view classes)" \
        ' 16, (anonymous namespace)::Pen 8, ui::Box<a::B> 4, ui::List 3'
    same "$(rows '.package, .self' cpp.folded --view packages)" ' 16, (anonymous namespace) 8, ui 7'
}

@test "the calls of a method trace come in order, and agree with the flat view" {
    same "$(query '[.rows[] | select(.tid == 1) | .start] | . == sort' "$ORDERS" --view calls)" true
    same "$(query '[.rows[] | select(.function | endswith(".fib"))] | [length, (map(.self) | add)] | tojson' "$ORDERS" --view calls)" \
        "$(query '.rows[] | select(.function | endswith(".fib")) | [.calls, .self] | tojson' "$ORDERS")"
    same "$(rows '.depth, .function' "$ORDERS" --view calls --function 'Orders\.work$' -n 1)" '0 org.example.orders.Orders.work'
}

@test "coverage of a sampled input says what it cannot know" {
    write_stacks
    same "$(rows '.function, .ran' stacks.folded --view coverage)" 'draw true, main true, parse true, read true, worker true'
    contains "$(query '.notes[] | select(.code == "coverage-partial") | .message' stacks.folded --view coverage)" sampled
}

@test "a view that cannot answer says why" {
    write_stacks
    refuses() {
        run -2 tracemill report "${@:2}"
        contains "$output" "$1"
    }
    refuses 'not single calls' stacks.folded --view calls
    refuses 'not single calls' stacks.folded --view latency
    refuses 'only a qtrace' stacks.folded --view blocks
    refuses 'needs a qtrace' "$ORDERS" --view latency --by-task
    refuses 'does not apply' "$ORDERS" --view latency --idle drop
    refuses 'never ran' "$ORDERS" --view coverage --idle drop
    refuses 'how long calls take' "$ORDERS" --view calls --metric calls
    refuses 'is for --view latency' "$ORDERS" --by-task
    refuses 'use --focus' stacks.folded --view classes --function main
    refuses 'choose another format' stacks.folded --view tree --format html
    refuses 'choose from flat, edges' stacks.folded --view flatt
}

@test "rows are sorted by any column, and a wrong one lists the others" {
    write_stacks
    same "$(rows .function stacks.folded --sort total)" 'main, read, draw, parse, worker'
    same "$(rows .function stacks.folded --sort function -n 2)" 'draw, main'
    run -2 tracemill report stacks.folded --sort cost
    contains "$output" 'choose from function, signature, module, calls, self, total'
    run -2 tracemill report stacks.folded --view tree --sort cost
    run -2 tracemill report "$ORDERS" --view calls --sort cost
}

@test "a pattern that matches nothing says so" {
    write_stacks
    local option
    for option in --focus --ignore --hide --show --function; do
        contains "$(query '.notes[] | select(.code == "pattern-matches-nothing") | .message' stacks.folded "$option" absent)" "$option 'absent'"
    done
}

@test "filters reach every view" {
    local view
    for view in flat edges tree callers peek lines classes calls latency coverage; do
        contains "$(tracemill report "$ORDERS" --view "$view" --format tsv)" 'java.lang.String'
        run -0 --separate-stderr tracemill report "$ORDERS" --view "$view" --format tsv --hide '^java\.'
        same "$(grep -cE $'(^|\t)java\\.' <<<"$output")" 0
        contains "$output" org.example.orders.Orders
    done
}

@test "a sampled share carries its margin, and a rare one says so" {
    printf '%s\n' 'often 991' 'seldom 9' >shares.folded
    # Wilson's intervals are 983.0 to 995.3, and 4.7 to 17.02.
    same "$(rows '.function, .self_margin, .few_samples' shares.folded)" 'often 9 false, seldom 9 true'
    same "$(query .sample_count shares.folded)" 1000
    same "$(tracemill report shares.folded --format tsv | cut -f 1,7,9)" $'function\tself_margin\tfew_samples\noften\t9\t0\nseldom\t9\t1'
    contains "$(tracemill report shares.folded | grep seldom)" '0.9% ±0.8  few'
}

@test "an estimate has the margin of its samples, and a count has none" {
    printf '%s\n' 'often 991' 'seldom 9' >shares.folded
    same "$(rows '(.self_margin / 100000 | round), .few_samples' shares.folded --interval 1ms --metric wall)" '80 false, 80 true'
    same "$(query '.rows[0] | has("self_margin")' "$ORDERS")" false
}

@test "--idle drop leaves out waiting, and not the work that a wait leads to" {
    printf '%s\n' 'run;java.lang.Object.wait 1' 'run;android.os.MessageQueue.nativePollOnce 2' \
        'run;art::ConditionVariable::WaitHoldingLocks(art::Thread*);syscall 4' 'run;__epoll_pwait 8' \
        'run;__schedule;finish_task_switch.isra.0 16' 'run;android.os.MessageQueue.nativePollOnce;onInput 32' \
        'run;java.util.ArrayDeque.poll 64' 'run;syscall 128' >waits.folded
    same "$(query '[.total, (.notes[] | select(.code == "idle-dropped") | .count)] | tojson' waits.folded --idle drop)" '[224,31]'
    write_stacks
    contains "$(query '.notes[].code' stacks.folded --idle drop)" idle-not-found
}

@test "a profile that is mostly asleep points to --idle drop" {
    contains "$(tracemill report "$DATA/dalvik/orders.hprof.txt" --idle keep 2>/dev/null)" '35% is sleeping or waiting'
}
