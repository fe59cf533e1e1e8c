#!/bin/sh
# Shows that the bats tests can fail: with every program replaced by one that does nothing and
# succeeds, none may pass. Tests that run no program of ours are tagged no-program, and left out.
# The arguments are .bats files; the default is all of them. It needs build/ for config.h.
set -eu
cd "$(dirname "$0")/.."
# shellcheck source=scripts/common.sh
. scripts/common.sh

stubs=$(mktemp -d)
trap 'rm -rf "$stubs"' EXIT
mkdir "$stubs/results"
cp build/config.h build/Makefile "$stubs"
sed -n 's/^bin_PROGRAMS += //p' src/*/local.mk | tr ' ' '\n' | while read -r program; do
    printf '#!/bin/sh\nexit 0\n' >"$stubs/$program"
    chmod +x "$stubs/$program"
done

export TRACEMILL_BUILD="$stubs"
status=0
[ $# -gt 0 ] || set -- tests/cli/*.bats
# The timeout is for a test that waits for a program to do something.
# shellcheck disable=SC2016 # the inner shell expands them
printf '%s\n' "$@" | xargs -P "$JOBS" -n 1 sh -c \
    'timeout 120 bats --tap --filter-tags "!no-program" "$0" >"$TRACEMILL_BUILD/results/${0##*/}" 2>&1 </dev/null
    [ $? -ne 124 ] || { echo "$0 does not end with stubs" >&2 && exit 1; }' || status=1

cd "$stubs/results"
awk '/^1\.\.[0-9]+$/ { planned += substr($0, 4) }
    /^not ok [0-9]+ setup_file failed/ { unrun += substr(plan, 4) - 1 }
    /^1\.\./ { plan = $0 }
    /^not ok / { failed++ }
    /^ok .* # skip/ { skipped++; next }
    /^ok / { print FILENAME ": passes with stubs: " $0; passed++ }
    END {
        failed += unrun
        printf "With stubs, of %d tests %d fail, %d are skipped and %d pass.\n", planned, failed, skipped, passed
        exit passed > 0 || failed == 0
    }' ./*.bats
exit "$status"
