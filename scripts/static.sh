#!/bin/bash
# Builds build-static/tracemill, which needs no library at run time.
#
# It needs every library as a static archive: scripts/packages.txt lists them for Debian and Ubuntu.
# Arguments go to configure.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build-static
jobs=$(getconf _NPROCESSORS_ONLN)

fail() {
    echo "static.sh: $1" >&2
    exit 1
}

mkdir -p "$build"
[ -f "$root/configure" ] || autoreconf -i "$root"
cd "$build"
[ -f Makefile ] ||
    ../configure -q --disable-shared --enable-static PKG_CONFIG="pkg-config --static" "$@"
# yajl gives its archive another name than the one that it tells pkg-config.
ln -sf "$(pkg-config --variable=libdir yajl)/libyajl_s.a" libyajl.a
make -j"$jobs" LDFLAGS="-all-static -s -L." tracemill >/dev/null

if readelf -d tracemill | grep -q NEEDED; then
    fail "$build/tracemill still needs shared libraries"
fi
env -i ./tracemill report "$root/testdata/qtrace-bare" --strict --format tsv | grep -w fib >/dev/null ||
    fail "$build/tracemill cannot read the example"
echo "$build/tracemill: $(./tracemill --version), statically linked"
