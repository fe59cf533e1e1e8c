#!/usr/bin/env bats
# perf.data, against the reports of Linux perf and simpleperf.

load common
load perf

SIMPLEPERF=$CORPUS/simpleperf

add_up() { awk '{ n = $NF; sub(/ [0-9]+$/, ""); sum[$0] += n } END { for (s in sum) printf "%s %.0f\n", s, sum[s] }' | sort; }

# record OPTION...: samples a program that forks and starts a thread, into perf.data.
record() {
    need cc perf
    cat >work.c <<'END'
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
volatile long sum;
void own_leaf(long n) { while (n--) sum += n; }
void *own_thread(void *none) { own_leaf(10000000); return none; }
void own_child(void) { own_leaf(10000000); _exit(0); }
int main(void) {
    pthread_t thread;
    if (!fork()) own_child();
    pthread_create(&thread, 0, own_thread, 0);
    own_leaf(10000000);
    pthread_join(thread, 0);
    return wait(0) < 0;
}
END
    cc -g -O0 -Wl,--build-id -pthread work.c -o work
    sample "$@" ./work
}

# agrees_with_perf FILE OPTION...: on the frames of the program itself.
agrees_with_perf() {
    perf script -i "$1" -F ip,sym --no-inline | awk -v RS= '{
        stack = ""
        for (i = 1; i <= NF; i++) if ($i ~ /^(own_|main$)/) stack = ";" $i stack
        print stack, 1 }' | add_up >wanted
    contains "$(cat wanted)" ';main;own_child;own_leaf '
    same "$(stacks "$@" | awk '{
        stack = ""; count = $NF; sub(/ [0-9]+$/, ""); n = split($0, frames, ";")
        for (i = 1; i <= n; i++) if (frames[i] ~ /^(own_|main$)/) stack = stack ";" frames[i]
        print stack, count }' | add_up)" "$(cat wanted)"
}

@test "stacks, threads and time equal those of perf script" {
    record -g
    agrees_with_perf perf.data
    same "$(query '.rows[] | "\(.pid)/\(.tid) \(.thread) \(.self)"' perf.data --view threads --metric cpu | sort)" \
        "$(perf script -i perf.data -G -F comm,pid,tid,period | awk '{ print $2, $1, $3 }' | add_up)"
    same "$(query '.rows[0] | "\(.function) \(.line)"' perf.data --view lines)" 'own_leaf 5'
    same "$(gzip <perf.data | stacks -)" "$(stacks perf.data)"
}

@test "a program that was rebuilt since is not used" {
    record -g
    cc -O2 -Wl,--build-id -pthread work.c -o work
    contains "$(query '.rows[0].function' perf.data)" 'work+0x'
}

@test "a recording to a pipe is read" {
    record -g -o -
    agrees_with_perf piped
}

@test "a compressed recording is read" {
    record -g -z
    agrees_with_perf perf.data
}

@test "the other events of a group are metrics, with the counts of perf script" {
    need cc perf
    echo 'char pages[1 << 26]; volatile long sum;
        void own_touch(void) { for (int i = 0; i < 1 << 26; i += 4096) pages[i] = 1; }
        int main(void) { own_touch(); while (sum < 20000000) sum++; }' | cc -x c - -o touch
    perf record -q --no-bpf-event -N -e '{cpu-clock,page-faults}:Su' -o perf.data ./touch || skip 'perf cannot record here'
    for pair in cpu-clock:cpu page-faults:page-faults; do
        wanted=$(perf script -i perf.data -F event,period,ip,sym |
            awk -v event="${pair%:*}" 'index($2, event) == 1 && $4 ~ /^(own_touch|main)$/ { print $4, $1 }' | add_up)
        [ -n "$wanted" ]
        for window in '' '--since 0ms'; do
            # shellcheck disable=SC2086 # an option and its value, or nothing
            same "$(query '.rows[] | select(.function | test("^(own_touch|main)$")) | "\(.function) \(.self)"' \
                perf.data --metric "${pair#*:}" $window | sort)" "$wanted"
        done
    done
    same "$(query .total perf.data)" "$(perf script -i perf.data -F event | grep -c cpu-clock)"
}

# The two demanglers differ in brackets and in how they show a clone.
plain_names() { sed -E 's/ [[(](clone )?\.llvm\.[0-9]+[])]//g; s/[() ]//g' | sort; }

@test "all 525 stacks of an app equal simpleperf's" {
    need_corpus
    same "$(stacks "$SIMPLEPERF/pub-aosp-bitmaps.perf.data" | plain_names)" \
        "$(zcat "$SIMPLEPERF/pub-aosp-bitmaps.perf-script.gz" |
            sed -E 's/^\t *[0-9a-f]+ //; s/ \([^()]*\)$//; s/\[\+([0-9a-f]+)\]$/+0x\1/' |
            awk -v RS= -F '\n' '{ s = $NF; for (i = NF - 1; i > 1; i--) s = s ";" $i; print s, 1 }' |
            add_up | plain_names)"
}

# simpleperf's stackcollapse.py leaves out the leaf of each stack.
@test "JIT frames equal simpleperf's, and add up with the interpreted ones" {
    need_corpus
    file=$SIMPLEPERF/pub-aosp-jit.perf.data
    same "$(stacks "$file" --metric cycles |
        sed -E 's/;[^;]*( [0-9]+)$/\1/; s/\[kernel.kallsyms\]\+0x[0-9a-f]+/unknown/g' | add_up)" \
        "$(sed 's/^BusyThread;//; s/_\[j\]//g' "$SIMPLEPERF/pub-aosp-jit.stackcollapse.txt" | add_up)"
    same "$(query '.rows[] | select(.function == "java.lang.Thread.sleep") | "\(.tier) \(.total)"' \
        "$file" --view tiers --metric cycles)" \
        "$(awk '/sleep_\[j\]/ { sum += $NF } END { print "jit", sum }' "$SIMPLEPERF/pub-aosp-jit.stackcollapse.txt")"
    same "$(query '[.rows[] | select(.function | test("MainActivity.1.run"))] | length' "$file")" 1
}

@test "a minified app gets its names from the mapping, and only from that" {
    need_corpus
    file=$SIMPLEPERF/pub-aosp-minified.perf.data
    for name in androidx.fragment.app.FragmentActivity.startActivityForResult \
        com.example.android.displayingbitmaps.ui.ImageGridFragment.onItemClick; do
        contains "$(stacks "$file" --mapping "$SIMPLEPERF/pub-aosp-minified.mapping.txt")" "$name"
        [[ $(stacks "$file") != *"$name"* ]]
    done
}
