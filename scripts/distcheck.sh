#!/bin/sh
# What a packager does. The arguments choose among the ways below; the default is all of them.
set -eu
cd "$(dirname "$0")/.."
# shellcheck source=scripts/common.sh
. scripts/common.sh

HARDENING="CPPFLAGS=-D_FORTIFY_SOURCE=2 CFLAGS='-g -O2 -fstack-protector-strong' LDFLAGS=-Wl,-z,relro,-z,now"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The tarball has every file that git has, but those about git and CI, and besides only what is made
# for it.
check_contents() {
    make -C build dist
    tar -tzf build/tracemill-*.tar.gz | cut -d/ -f2- |
        grep -Ev '^$|/$|^(aclocal\.m4|configure|(Makefile|config\.h)\.in|build-aux/.*|m4/l.*|man/.*\.[0-9])$' |
        sort >"$work/packed"
    git ls-files | grep -Ev '^\.(ci/|gitignore)' | sort | diff - "$work/packed"
}

# from_tarball CONFIGURE_ARGUMENTS
from_tarball() {
    make -j"$JOBS" -C build distcheck DISTCHECK_CONFIGURE_FLAGS="--enable-werror $1"
}

# In the source directory, which is then left as git would have it.
from_git() {
    git clone -q "file://$PWD" "$work/source"
    cd "$work/source"
    autoreconf -fi
    ./configure --enable-werror --prefix="$work/prefix"
    make -j"$JOBS" install
    make installcheck distclean
    git status --short | diff /dev/null -
}

if [ "${1:-}" = --way ]; then
    case $2 in
    contents) check_contents ;;
    gcc) from_tarball "CC=gcc $HARDENING" ;;
    clang) from_tarball CC=clang ;;
    minimal) from_tarball '--without-freetype --without-capstone --without-libiberty' ;;
    git) from_git ;;
    *) echo "There is no way named $2." && exit 2 ;;
    esac
    exit
fi

[ $# -gt 0 ] || set -- contents gcc clang minimal git
configure_in build
for way; do
    echo "Checking: $way"
    log=build/distcheck-$way.log
    scripts/distcheck.sh --way "$way" >"$log" 2>&1 || { tail -n 60 "$log" && exit 1; }
done
