#!/bin/sh
# The lines of src/ and formats/ that the tests run.
set -eu
cd "$(dirname "$0")/.."
# shellcheck source=scripts/common.sh
. scripts/common.sh

build build-coverage CFLAGS='-O1 -g --coverage'
find build-coverage \( -name '*.gcda' -o -name '*conftest.gcno' \) -delete
run_tests build-coverage
gcovr -j "$JOBS" --root . --filter src/ --filter formats/ --gcov-ignore-parse-errors --print-summary build-coverage
