#!/bin/bash
# Merges recordings on many cores or machines with GNU parallel. See tracemill-fleets(7).
#
#   fleet-merge.sh OUTPUT [PARALLEL_OPTION]... [-- TRACEMILL_OPTION...] <LIST
#
# LIST names one recording to a line. Each job merges $BATCH of them (100) into a pprof file, and
# those are merged into OUTPUT. If any job fails, nothing is written.
set -euo pipefail

if [ $# -eq 0 ] || [[ $1 == -* ]]; then
    echo "usage: ${0##*/} OUTPUT [PARALLEL_OPTION]... [-- TRACEMILL_OPTION...] <LIST" >&2
    exit 2
fi
output=$1
shift
parallel_options=()
while [ $# -gt 0 ] && [ "$1" != -- ]; do
    parallel_options+=("$1")
    shift
done
[ $# -eq 0 ] || shift

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/parts"

# A job writes to its standard output, which parallel brings back from any machine as a file.
sed 's/\r$//' |
    parallel --no-run-if-empty --max-args "${BATCH:-100}" --halt now,fail=1 --keep-order --files \
        --tmpdir "$work" --quote "${parallel_options[@]}" \
        tracemill convert --to pprof -o - "$@" -- >"$work/list"

# Numbered, since a directory is merged in order of name.
count=0
while read -r part; do
    count=$((count + 1))
    mv "$part" "$work/parts/$(printf %09d $count).pb.gz"
done <"$work/list"
tracemill convert "$work/parts" --to pprof -o "$output"
