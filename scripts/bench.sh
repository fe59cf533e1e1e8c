#!/bin/sh
# Runs the benchmarks of tests/bench that the arguments name, or all of them.
set -eu
cd "$(dirname "$0")/../tests/bench"
[ $# -gt 0 ] || set -- *.bench
for name; do
    printf '\n== %s\n' "${name%.bench}"
    bash "${name%.bench}.bench"
done
