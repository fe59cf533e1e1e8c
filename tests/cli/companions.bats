#!/usr/bin/env bats
# The text files that come with a recording: as people save them, and past the limits.

load common

KINDS=(mapping jit-map logcat host-log results budgets dexlist)
declare -gA SAMPLES=([mapping]=java/mapping.txt [jit-map]=java/perf-4242.map [logcat]=testrun/logcat.txt
    [host-log]=testrun/host_log.txt [results]=testrun/test_result.xml [budgets]=budgets/v1.xml
    [dexlist]=qtrace-bare/qtrace.dexlist)

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    "$DATA/testrun/make-trace.sh" log >log.pftrace
    "$DATA/testrun/make-trace.sh" plain >plain.pftrace
    mkdir qtrace
    ln -s "$DATA"/qtrace-bare/{qtrace.{bb,exc,insn,method,pid,static},symbols} ../file qtrace
    mv qtrace/file qtrace/qtrace.dexlist
}

# use KIND: a command whose result depends on `file`, which is of that kind.
use() {
    local darkroom=$DATA/perfetto/darkroom.pftrace
    case $1 in
    mapping) set -- report "$DATA/java/obfuscated.folded" --mapping file ;;
    jit-map) set -- report "$DATA/java/addresses.folded" --jit-map file ;;
    logcat) set -- report plain.pftrace --view tests --logcat file ;;
    host-log | results) set -- report log.pftrace --view tests "--$1" file ;;
    budgets) set -- check --budgets file --base "$darkroom" --new "$darkroom" ;;
    dexlist) set -- report qtrace ;;
    esac
    # Some of the sample's budgets are broken.
    command tracemill "$@" --format json || {
        local exit_status=$?
        [ "$1 $exit_status" = "check 1" ] || return "$exit_status"
    }
}

# Of budgets, blank lines change the line numbers.
result_of() { { use "$1" || fail_later "status $? for the $1"; } | jq 'del(.rows[].line)'; }

@test "CRLF, a byte-order mark, blank lines, no last line end and gzip change nothing" {
    for kind in "${KINDS[@]}"; do
        sample=$DATA/${SAMPLES[$kind]}
        cp "$sample" file
        expected=$(result_of "$kind")
        [ "$(jq '.rows | length' <<<"$expected")" -gt 0 ]
        head -c -1 "$sample" >file
        same "$(result_of "$kind")" "$expected"
        { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$sample"; } >file
        same "$(result_of "$kind")" "$expected"
        { echo && sed 's/$/\n \n/' "$sample"; } | gzip >file
        same "$(result_of "$kind")" "$expected"
        rm file
    done
}

@test "UTF-16 is read; lines that end in CR are read in XML, and else named as the cause" {
    for kind in mapping jit-map logcat host-log dexlist; do
        cat "$DATA/${SAMPLES[$kind]}" >file
        expected=$(result_of "$kind")
        iconv -f UTF-8 -t UTF-16 "$DATA/${SAMPLES[$kind]}" >file
        same "$(result_of "$kind")" "$expected"
        tr '\n' '\r' <"$DATA/${SAMPLES[$kind]}" >file
        run -3 use "$kind"
        contains "$output" 'CR alone'
    done
    for kind in results budgets; do
        cat "$DATA/${SAMPLES[$kind]}" >file
        expected=$(result_of "$kind")
        sed 's/UTF-8/UTF-16/' "$DATA/${SAMPLES[$kind]}" | tr '\n' '\r' | iconv -t UTF-16 >file
        same "$(result_of "$kind")" "$expected"
    done
}

@test "a companion file may be compressed, or alone in an archive" {
    need xz zstd bzip2 zip
    for kind in mapping logcat budgets; do
        tee plain <"$DATA/${SAMPLES[$kind]}" >file
        expected=$(result_of "$kind")
        for pack in 'xz -c' 'zstd -qc' 'bzip2 -c' 'zip -q -' 'tar -cz'; do
            $pack plain >file
            same "$(result_of "$kind")" "$expected"
        done
    done
    tar -cf file plain log.pftrace
    run -3 use mapping
    contains "$output" "holds several files, such as plain and log.pftrace"
}

@test "gzip data that is cut off gets a note, or is refused" {
    for kind in "${KINDS[@]}"; do
        gzip <"$DATA/${SAMPLES[$kind]}" | head -c -8 >file
        run use "$kind"
        case $kind in
        dexlist) contains "$output" dexlist-damaged ;;
        *) contains "$output" 'gzip data is cut off' ;;
        esac
    done
}

# refused KIND CAUSE: within caps on memory and processor time.
refused() {
    local status=0 message
    message=$(ulimit -v 400000 -t 20 && use "$1" 2>&1) || status=$?
    contains "$1: $message" "$2"
    same "$status" "$([ "$1" = budgets ] && echo 2 || echo 3)"
}

# repeated BYTES MEGABYTES
repeated() {
    local count
    yes "$1" | tr -d '\n' | head -c 1000000 | gzip -1 >megabyte.gz
    for ((count = 0; count < $2; count++)); do echo megabyte.gz; done | xargs cat
}

@test "an endless line, name, tag or nesting is refused, within caps on memory and time" {
    need_plain_build
    repeated x 500 >file
    for kind in mapping jit-map logcat host-log dexlist; do
        refused "$kind" 'line 1 is longer than 16 MiB'
    done
    { printf '7f0000004040 4 ' | gzip && repeated x 2; } >file
    refused jit-map 'longer than 1048576 bytes'
    { repeated x 2 && echo ' -> a.b:' | gzip; } >file
    refused mapping 'longer than 1048576 bytes'
    { printf '<a b="' | gzip && repeated x 500; } >file
    refused results 'a tag is longer than 16 MiB'
    refused budgets 'a tag is longer than 16 MiB'
    repeated '<testsuite  name="">' 500 >file
    refused results 'nested more than 256 deep'
    { printf '<budgets>' | gzip && repeated '<quality max-loss="1%"  >' 500; } >file
    refused budgets '<quality> is unknown here'
}
