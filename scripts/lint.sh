#!/bin/sh
# Every static check. It needs build/ for config.h and the manual pages.
set -eu
cd "$(dirname "$0")/.."
# shellcheck source=scripts/common.sh
. scripts/common.sh

c_files() {
    find include src formats tests -name "$1" | sort
}

echo clang-format
c_files '*.[ch]' | xargs clang-format --dry-run --Werror

echo shellcheck
find bootstrap .ci completion contrib scripts tests -type f \
    \( -name '*.sh' -o -name '*.bash' -o -name '*.bats' -o -name '*.bench' -o -name bootstrap -o -name run -o -name tracemill \) \
    -exec shellcheck -x -P SCRIPTDIR {} +

echo scripts and styles
scripts/lint-web.sh

echo manual pages
lexgrog build/man/*.[0-9] >/dev/null
for page in build/man/*.[0-9]; do
    groff -k -t -man -Tutf8 -ww -z "$page" 2>&1
done | diff /dev/null -

echo structure
scripts/check-structure.sh

# This also shows that the fuzz targets, which make does not build, still compile.
echo clang-tidy
libraries=$(pkg-config --cflags libpng freetype2 capstone | sed 's/-I/-isystem/g')
# The analyzer's own budget for one function is twenty times this, which would add many minutes.
budget='-Xclang -analyzer-config -Xclang max-nodes=10000'
# shellcheck disable=SC2016 # the inner shell expands them
c_files '*.c' | xargs -P "$JOBS" -n 4 sh -c \
    'clang-tidy --quiet "$@" -- $0 2>build/tidy.$$ || { cat build/tidy.$$; exit 1; }; rm build/tidy.$$' \
    "$budget -std=c11 -DPLUGIN_INTERFACE=2 -include build/config.h -iquote src -iquote . -iquote build -Iinclude $libraries"
