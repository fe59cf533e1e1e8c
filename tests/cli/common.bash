# Loaded by every .bats file. Each test runs in an empty directory, with the built programs on PATH.
# shellcheck disable=SC2034 # the variables are for the tests

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
DATA=$ROOT/testdata
BUILD=${TRACEMILL_BUILD:-$ROOT/build}
CORPUS=${TRACEMILL_CORPUS:-}
PATH=$BUILD:$PATH
export LC_ALL=C
unset ANDROID_PRODUCT_OUT ANDROID_BUILD_TOP

# A sanitizer's own status is 1, which some tests expect of the programs.
export ASAN_OPTIONS=exitcode=99${ASAN_OPTIONS:+:$ASAN_OPTIONS}
export UBSAN_OPTIONS=exitcode=99${UBSAN_OPTIONS:+:$UBSAN_OPTIONS}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    [ ! -f "$BATS_TEST_TMPDIR.failures" ] || fail "$(<"$BATS_TEST_TMPDIR.failures")"
}

# fail MESSAGE
fail() {
    printf '%s\n' "$1" >&2
    return 1
}

# fail_later MESSAGE: the shell ignores the status of $(...), of <(...) and of the start of a
# pipeline, so a failure there is written down for teardown. Under 'run', the test sees the status.
fail_later() {
    [[ $BASHPID == "$$" || " ${FUNCNAME[*]} " == *" run "* ]] ||
        printf '%s\n' "$1" >>"${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}.failures"
}

# watched PROGRAM ARGUMENT...: runs it so that its failure cannot be lost. SIGPIPE is no failure.
watched() {
    local exit_status=0
    command "$@" || exit_status=$?
    ((exit_status == 0 || exit_status == 128 + 13)) || fail_later "status $exit_status from: $*"
    return "$exit_status"
}

# Where a failure is expected, or the process is needed for a signal, write 'command tracemill'.
tracemill() {
    watched tracemill "$@"
}

# Copies can be changed, even if the sources are read-only, as in 'make distcheck'.
cp() {
    command cp --no-preserve=mode "$@"
}

need_corpus() {
    [ -d "$CORPUS" ] || skip "TRACEMILL_CORPUS is not set"
}

# need PROGRAM...
need() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

# need_feature CAPSTONE|FREETYPE|LIBIBERTY
need_feature() {
    grep -q "define HAVE_$1 1" "$BUILD/config.h" || skip "built without $1"
}

# For tests that cap or measure memory, replace malloc, use ptrace or take long.
need_plain_build() {
    ! grep -q '^CFLAGS = .*-fsanitize' "$BUILD/Makefile" || skip "built with sanitizers"
}

# same ACTUAL EXPECTED. A command that did nothing prints nothing too, so EXPECTED cannot be empty.
same() {
    [ -n "$2" ] || fail "nothing is expected; if that is meant, use prints_nothing. Found: $1" || return
    [ "$1" = "$2" ] || {
        diff <(printf '%s\n' "$2") <(printf '%s\n' "$1") | head -n 40 >&2
        return 1
    }
}

# same_as_answer ACTUAL ANSWER: for another tool's answers, of which some are empty. The test must
# have one that is not.
same_as_answer() {
    same "answer: $1" "answer: $2"
}

# contains TEXT PART
contains() {
    [[ -n $2 && $1 == *"$2"* ]] || fail "no \"$2\" in:"$'\n'"${1:0:4000}"
}

# prints_nothing COMMAND...: the command must succeed. It should be one that fails without valid
# input, as query does.
prints_nothing() {
    local printed
    printed=$("$@") || fail "status $? from: $*" || return
    [ -z "$printed" ] || fail "unexpected output from $*:"$'\n'"${printed:0:4000}"
}

# query_json JQ_FILTER SUBCOMMAND ARGUMENT...: runs a filter on its JSON, and fails if there is none.
query_json() {
    local json
    json=$(tracemill "$2" --format json "${@:3}" 2>/dev/null) || return
    [[ $json == '{'* ]] && jq -r "$1" <<<"$json" && return
    fail_later "no answer to: query_json $*"
    return 1
}

# query JQ_FILTER REPORT_ARGUMENT...
query() {
    query_json "$1" report "${@:2}"
}

# loss_codes REPORT_ARGUMENT...: the codes of all losses, sorted, on one line.
loss_codes() {
    query '[.notes[] | select(.kind == "loss") | .code] | unique | join(" ")' "$@"
}

# no_losses REPORT_ARGUMENT...
no_losses() {
    prints_nothing loss_codes "$@"
}
