#!/bin/sh
# make installcheck: the installed programs, library, pages and completion work from their prefix.
# Arguments: the source directory, bindir, libdir, pkgconfigdir and datadir.
set -eu
source=$1 bindir=$2 libdir=$3 pkgconfigdir=$4 datadir=$5
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT

cp -R "$source/testdata/qtrace-bare" "$work/trace"
chmod -R u+w "$work"
"$bindir/tracedmdump" "$work/trace" >/dev/null 2>&1
head -n 1 "$work/trace/dmtrace" | grep -qx '\*version'
"$bindir/read_pid" "$work/trace" | cmp - "$work/trace/expected/read_pid.txt"

# The example is the one in the manual.
# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -n '/^```c$/,/^```$/{/^```/!p;}' "$source/man/libtracemill.3.md" >"$work/hot.c"
# shellcheck disable=SC2046 # one word for each flag
${CC:-cc} -Wall -Werror -o "$work/hot" "$work/hot.c" $(PKG_CONFIG_PATH=$pkgconfigdir pkg-config --cflags --libs tracemill)
LD_LIBRARY_PATH=$libdir "$work/hot" "$work/trace" | grep -q '^66626 fib$'

test -f "$datadir/bash-completion/completions/tracemill"
! command -v lowdown >/dev/null || test -f "$datadir/man/man1/tracemill.1"
echo "The installed files work."
