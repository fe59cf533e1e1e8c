#!/bin/bash
# Builds build-static/tracemill, which needs no library at run time.
#
# Debian and Ubuntu have every library as a static archive but libzip. Unless the compiler finds
# one, it is built here, from $LIBZIP_SOURCE (an unpacked release) or else from the system's own
# source package. Arguments go to configure.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build-static
libzip=$build/libzip
jobs=$(getconf _NPROCESSORS_ONLN)

fail() {
    echo "static.sh: $1" >&2
    exit 1
}

# Asks the system's repositories for source, with lists of its own: this needs no root, and changes
# nothing outside the build directory.
fetch_libzip() {
    command -v apt-get >/dev/null ||
        fail "there is no libzip.a; set LIBZIP_SOURCE to an unpacked release of libzip"
    local apt=$libzip/apt
    local options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o "Dir::Etc::SourceParts=$apt/parts"
        -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt" -o "APT::Sandbox::User=$(id -un)")
    rm -rf "$apt"
    mkdir -p "$apt/parts" "$apt/lists/partial"
    local file
    for file in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
        [ -f "$file" ] || continue
        sed -e '/^deb-src /d' -e 's/^deb /deb-src /' -e 's/^Types:.*/Types: deb-src/' "$file" \
            >"$apt/parts/${file##*/}"
    done
    # Some other repository may well have no sources.
    apt-get "${options[@]}" update || true
    (cd "$apt" && apt-get "${options[@]}" source libzip >/dev/null) ||
        fail "cannot get the source of libzip; set LIBZIP_SOURCE to an unpacked release"
    LIBZIP_SOURCE=$(echo "$apt"/libzip-*/)
}

# Apks, jars and zipped traces use deflate and no encryption, so zlib is all that it needs.
build_libzip() {
    command -v cmake >/dev/null || fail "cmake is needed to build libzip"
    [ -n "${LIBZIP_SOURCE:-}" ] || fetch_libzip
    cmake -S "$LIBZIP_SOURCE" -B "$libzip/objects" --no-warn-unused-cli -Wno-dev --log-level=ERROR \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$libzip" -DCMAKE_INSTALL_LIBDIR=lib \
        -DBUILD_{SHARED_LIBS,TOOLS,REGRESS,EXAMPLES,DOC,OSSFUZZ}=OFF \
        -DENABLE_{GNUTLS,MBEDTLS,OPENSSL,BZIP2,LZMA,ZSTD}=OFF >/dev/null
    cmake --build "$libzip/objects" --parallel "$jobs" --target install >/dev/null
}

mkdir -p "$build"
if [ ! -f "$(${CC:-cc} -print-file-name=libzip.a)" ]; then
    [ -f "$libzip/lib/libzip.a" ] || build_libzip
    export PKG_CONFIG_PATH=$libzip/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
fi

[ -f "$root/configure" ] || autoreconf -i "$root"
cd "$build"
[ -f Makefile ] ||
    ../configure -q --disable-shared --enable-static PKG_CONFIG="pkg-config --static" "$@"
make -j"$jobs" LDFLAGS="-all-static -s" tracemill >/dev/null

if readelf -d tracemill | grep -q NEEDED; then
    fail "$build/tracemill still needs shared libraries"
fi
env -i ./tracemill report "$root/testdata/qtrace-bare" --strict --format tsv | grep -w fib >/dev/null ||
    fail "$build/tracemill cannot read the example"
echo "$build/tracemill: $(./tracemill --version), statically linked"
