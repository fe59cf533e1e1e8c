#!/bin/sh
# What a packager does: from the tarball in three ways, and from a git URL into a prefix.
set -eu
cd "$(dirname "$0")/.."
# shellcheck source=scripts/common.sh
. scripts/common.sh

from_tarball() {
    echo "make distcheck: $1"
    make -s -j"$JOBS" -C build distcheck DISTCHECK_CONFIGURE_FLAGS="--enable-werror $1" >build/distcheck.log 2>&1 ||
        { tail -n 60 build/distcheck.log && return 1; }
}

from_git() {
    echo "make install, from a clone"
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    git clone -q "file://$PWD" "$work/source"
    (cd "$work/source" && autoreconf -fi && ./configure --prefix="$work/prefix" && make -j"$JOBS" install &&
        make installcheck) >build/distcheck.log 2>&1 || { tail -n 60 build/distcheck.log && return 1; }
}

build build
from_tarball CC=gcc
from_tarball CC=clang
from_tarball '--without-freetype --without-capstone --without-libiberty'
from_git
