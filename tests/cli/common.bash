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

setup() {
    cd "$BATS_TEST_TMPDIR" || return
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

# same ACTUAL EXPECTED
same() {
    [ "$1" = "$2" ] || {
        diff <(printf '%s\n' "$2") <(printf '%s\n' "$1") | head -n 40 >&2
        return 1
    }
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] || {
        printf 'no "%s" in:\n%s\n' "$2" "${1:0:4000}" >&2
        return 1
    }
}

# query JQ_FILTER REPORT_ARGUMENT...: runs a filter on the JSON report.
query() {
    local report
    report=$(tracemill report --format json "${@:2}" 2>/dev/null) || return
    jq -r "$1" <<<"$report"
}

# loss_codes REPORT_ARGUMENT...: the codes of all losses, sorted, on one line.
loss_codes() {
    query '[.notes[] | select(.kind == "loss") | .code] | unique | join(" ")' "$@"
}
