#!/usr/bin/env bats
# The text of perf script, and of simpleperf's report_sample.py.

load common
load perfetto

SHOP=$DATA/text/shop.perf-script
SHOP_STACKS='main 1|main;shop::load(char const*) 1|main;shop::load(char const*);vfs_read 1|work;add 1|work;libz.so.1+0x4330 1'

@test "stacks, events, threads and times are those of the text" {
    same "$(stacks --raw "$SHOP")" "$SHOP_STACKS"
    same "$(query .total --metric cpu "$SHOP")" 5000000
    same "$(stacks --raw --metric page-faults "$SHOP")" "main;shop::load(char const*) 40"
    same "$(rows '.pid, .tid, .process, .thread' --view threads "$SHOP")" "4242:4242:shop:shop 4242:4243:shop:pool 2"
    same "$(stacks --since 2.8ms "$SHOP")" "main 1"
    same "$(stacks --no-inline --thread 4243 "$SHOP")" "work 1|work;libz.so.1+0x4330 1"
    no_losses "$SHOP"
}

@test "fields may be missing, and tabs may have become blanks" {
    for edit in 's/ \[001\]//' 's| 4242/| |' 's/ 100\.[0-9]*://' 's/: *[0-9]* \([cp]\)/: \1/' 's/\t/        /' 's/^\t *//;s/^1/001/;s/^4/004/'; do
        sed "$edit" "$SHOP" >t
        same "$(stacks --raw t)" "$SHOP_STACKS"
        no_losses t
    done
}

@test "registers, machine code and source text after the frames are passed over" {
    for line in ' ABI:2    AX:0xeed    BX:0x0 ' ' ilen: 2 insn: 85 c9' ' insn: 85 c9' '\n|12       sum += i;'; do
        { cat "$SHOP" && echo; } | cat -s | sed "s/^\$/$line/" >t
        same "$(stacks --raw t)" "$SHOP_STACKS"
        prints_nothing query '.notes[].code | select(startswith("perf-script"))' t
    done
}

@test "without periods there is no CPU time" {
    sed 's/: *[0-9]* \([cp]\)/: \1/' "$SHOP" >t
    same "$(query .total --metric page-faults t)" 1
    run -2 tracemill report --metric cpu t
}

@test "a damaged frame takes its sample with it, and lost samples are counted" {
    sed -e '7s/1140/oops/' -e '$a shop 4242/4242 [001] 100.004000: PERF_RECORD_LOST lost 12' "$SHOP" >t
    same "$(query .total t)" 4
    same "$(losses t)" "perf-script-bad-lines=1 kernel-ring-full=12"
    contains "$(query '.notes[0].message' t)" "at line 7."
    head -n 6 "$SHOP" >short
    same "$(query '.notes[].code' short)" perf-script-no-end
}

@test "other listings of addresses are not taken for it" {
    for name in dump_regions bb2sym; do
        run -3 tracemill report "$DATA/qtrace-bare/expected/$name.txt"
        contains "$output" "not a recording"
    done
}

@test "Java's names are respelled, and a chain of inlined methods is split" {
    printf 'java 7 cycles:\n\t7f01 %s (/tmp/perf-7.map)\n\n' 'La/Cart;::add->La/Item;::price' >t
    same "$(stacks t)" "a.Cart.add;a.Item.price 1"
    same "$(stacks --no-inline t)" "a.Cart.add 1"
}

@test "perf's own text gives the counts of perf report, whatever its fields" {
    need perf cc
    cat >spin.c <<'END'
__attribute__((noinline)) void face(void) { for (volatile long i = 0; i < 30000000; i++); }
int main(void) { face(); return 0; }
END
    cc -g -fno-omit-frame-pointer spin.c -o dd
    for callers in -g -N; do
        perf record -q --no-bpf-event -N "$callers" -e cpu-clock:u -o perf.data ./dd || skip 'perf cannot record here'
        expected=$(perf report -i perf.data --stdio --no-children -g none -F sample,sym | awk '$3 == "face" { print $1 }')
        for fields in +pid +misc +srcline ip,sym comm,tid,ip,sym,dso comm,pid,tid,period,event,ip,sym time,ip,sym; do
            perf script -i perf.data --no-inline -F "$fields" >text
            same "$(query '.rows[] | select(.function == "face").self' text)" "$expected"
            no_losses text
        done
    done
}

@test "report_sample.py's text gives the samples of its perf.data" {
    need_corpus
    same "$(stacks "$CORPUS/faults/perf-script-text.txt")" "main 1|main;load 1"
    local name=$CORPUS/simpleperf/pub-aosp-bitmaps
    same "$(rows '.tid, .total' --view threads --metric cpu "$name.perf-script.gz")" \
        "$(rows '.tid, .total' --view threads --metric cpu "$name".perf.data*)"
}
