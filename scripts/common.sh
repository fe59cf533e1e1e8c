# shellcheck shell=sh
# Sourced by bootstrap and the scripts beside this one, in the top directory.

JOBS=$(getconf _NPROCESSORS_ONLN)
# shellcheck disable=SC2034 # for the scripts that source this
SANITIZE_CFLAGS='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all'

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

is_installed() {
    dpkg-query -W -f '${Status}\n' "$1" 2>/dev/null | grep -q 'ok installed'
}

is_available() {
    LC_ALL=C apt-cache policy "$1" 2>/dev/null | grep -q 'Candidate: [0-9]'
}

# missing_packages PURPOSE...
missing_packages() {
    for purpose; do
        sed -n "s/^$purpose //p" scripts/packages.txt
    done | tr ' ' '\n' | while read -r package; do
        is_installed "${package%\?}" || echo "$package"
    done
}

# install_packages PURPOSE...: the packages of scripts/packages.txt for those purposes.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu: install the packages in scripts/packages.txt yourself." >&2
        return
    fi
    missing=$(missing_packages "$@")
    [ -n "$missing" ] || return 0
    as_root apt-get -qq update >&2
    missing=$(echo "$missing" | while read -r package; do
        if [ "$package" = "${package%\?}" ] || is_available "${package%\?}"; then
            echo "${package%\?}"
        fi
    done)
    [ -n "$missing" ] || return 0
    # shellcheck disable=SC2086 # one word for each package
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $missing >&2
}

generate_configure() {
    [ -f configure ] || autoreconf -fi >/dev/null 2>&1 || autoreconf -fi
}

# configure_in DIRECTORY [CONFIGURE_ARGUMENT]...: with CI set, warnings are errors, and no time goes
# into debug information.
configure_in() (
    generate_configure
    mkdir -p "$1"
    cd "$1" || exit
    shift
    [ -f Makefile ] || ../configure -q ${CI:+--enable-werror CFLAGS=-O2} "$@"
)

# build DIRECTORY [CONFIGURE_ARGUMENT]...
build() {
    echo "Building in $1/"
    configure_in "$@"
    # Warnings and errors go to standard error. The rest is chatter, some of which libtool insists on.
    make -j"$JOBS" -C "$1" >/dev/null
}

# run_tests DIRECTORY [BATS_FILE]...: those files, or else all tests.
run_tests() {
    status=0 directory=$1 log=$1/check.log
    shift
    # Without -O, the results of tests that end together can share a line, and be miscounted.
    make -s -O -j"$JOBS" -C "$directory" check ${1:+"TESTS=$*" check_PROGRAMS=} >"$log" 2>&1 || status=$?
    grep -E '^(FAIL|ERROR|SKIP)' "$log" | grep -v 'SKIP built with sanitizers$' || true
    if [ "$status" -ne 0 ]; then
        grep -Ev '^(PASS|ok) ?' "$directory/test-suite.log" 2>/dev/null || tail -n 50 "$log"
    fi
    awk -f scripts/count-results.awk "$log" || status=1
    return "$status"
}
