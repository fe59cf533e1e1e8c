#!/bin/sh
# make installcheck: the installed programs, library, pages and completion work from their prefix.
# shellcheck disable=SC2154 # make passes its directories in the environment
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cp -R "$srcdir/testdata/qtrace-bare" "$work/trace"
chmod -R u+w "$work"
"$DESTDIR$bindir/tracedmdump" "$work/trace" >/dev/null
head -n 1 "$work/trace/dmtrace" | grep -qx '\*version'
"$DESTDIR$bindir/read_pid" "$work/trace" | cmp - "$work/trace/expected/read_pid.txt"

# The example is the one in the manual.
# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -n '/^```c$/,/^```$/{/^```/!p;}' "$srcdir/man/libtracemill.3.md" >"$work/hot.c"
flags=$(PKG_CONFIG_SYSROOT_DIR=$DESTDIR PKG_CONFIG_PATH=$DESTDIR$pkgconfigdir pkg-config --cflags --libs tracemill)
# shellcheck disable=SC2086 # one word for each flag
$CC -Wall -Werror -o "$work/hot" "$work/hot.c" $flags
LD_LIBRARY_PATH=$DESTDIR$libdir "$work/hot" "$work/trace" | grep -qx '66626 fib'

# The library exports what the header declares, and nothing else.
grep -o 'tmill_[a-z_]*(' "$srcdir/include/tracemill.h" | tr -d '(' | sort -u >"$work/declared"
nm -D --defined-only "$DESTDIR$libdir/libtracemill.so" | awk '{ print $3 }' | sort | diff "$work/declared" -

# Pictures and disassembly are the programs' own, so the library needs nothing for them.
readelf -d "$DESTDIR$libdir/libtracemill.so" | grep NEEDED >"$work/needed"
if grep -E 'freetype|fontconfig|capstone|png' "$work/needed"; then exit 1; fi

# The installed tracemill finds its plugin, and both are there.
test -s "$DESTDIR$libdir/tracemill/tracemill-qemu-plugin-1.so"
test -s "$DESTDIR$libdir/tracemill/tracemill-qemu-plugin-2.so"
if command -v "qemu-$(uname -m)" >/dev/null; then
    "$DESTDIR$bindir/tracemill" record -o "$work/true.rec" true
    "$DESTDIR$bindir/tracemill" report "$work/true.rec" --strict | grep -q instructions
fi

test -f "$DESTDIR$completiondir/tracemill"
test -f "$DESTDIR$completiondir/tracedmdump"
for page in $MANUAL; do
    test -s "$DESTDIR$mandir/man${page##*.}/${page#man/}"
done
echo "The installed files work."
