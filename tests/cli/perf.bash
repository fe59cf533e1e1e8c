# Recordings that perf makes during a test. Its cache of builds is the test's own.
# Without --no-bpf-event, perf takes a second longer to end.

unset PERF_BUILDID_DIR

stacks() { tracemill convert --to folded -o - "$@" 2>/dev/null; }

# sample OPTION... PROGRAM [ARGUMENT...]: writes perf.data, and leaves the cache alone.
sample() {
    need perf
    # On a busy machine, raw stacks overflow the usual buffer. Only root may lock a larger one.
    local buffer=()
    ((EUID != 0)) || buffer=(-m 16M)
    perf record -q --no-bpf-event -N "${buffer[@]}" -e cpu-clock:u -o perf.data "$@" >piped || skip 'perf cannot record here'
}

# build_hot OPTION...: `hot`, whose main() spends its time in a library, libspin.so.
build_hot() {
    need cc objcopy strip
    export HOME=$PWD
    cat >spin.c <<'END'
volatile long sum;
__attribute__((noinline)) static void inner(long n) { while (n--) sum += sum * n + (sum >> 3); }
void spin(void) { inner(10000000); sum++; }
END
    echo 'void spin(void); int main(void) { spin(); return 0; }' >hot.c
    cc -g -O0 -Wl,--build-id -shared -fPIC spin.c -o libspin.so "$@"
    cc -g -O0 -Wl,--build-id,-rpath,"$PWD" hot.c -L. -lspin -o hot "$@"
}

# heaviest INPUT OPTION...: the innermost three frames of the stack with the most samples.
heaviest() {
    stacks "$@" | awk '{ print $NF, $0 }' | sort -n | tail -n 1 | sed 's/^[0-9]* //; s/ [0-9]*$//' |
        tr ';' '\n' | tail -n 3 | paste -sd ';'
}
