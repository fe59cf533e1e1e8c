#!/bin/bash
# The step of action.yml. It uses the tracemill on PATH, or else builds one.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
if ! command -v tracemill >/dev/null; then
    [ -x "$root/build-static/tracemill" ] || (cd "$root" && ./bootstrap static)
    PATH=$root/build-static:$PATH
fi

arguments=("--budgets=$INPUT_BUDGETS" "--junit=$INPUT_JUNIT" "--markdown=$INPUT_MARKDOWN")

# add_lines PREFIX TEXT: an argument for each line that is not blank.
add_lines() {
    local line
    while read -r line; do
        [ -z "$line" ] || arguments+=("$1$line")
    done <<<"${2//$'\r'/}"
}

add_lines '' "$INPUT_ARGUMENTS"
add_lines --base= "$INPUT_BASE"
add_lines --new= "$INPUT_NEW"
[ "$INPUT_ALLOW_MISSING_BASE" != true ] || arguments+=(--allow-missing-base)
mkdir -p -- "$(dirname -- "$INPUT_JUNIT")" "$(dirname -- "$INPUT_MARKDOWN")"
if [ -n "${INPUT_HTML:-}" ]; then
    arguments+=("--html=$INPUT_HTML")
    mkdir -p -- "$(dirname -- "$INPUT_HTML")"
fi

# The output holds names from the recordings, which the runner must not take for its own commands.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
status=0
tracemill check "${arguments[@]}" 2>&1 || status=$?
echo "::$token::"

# warn TEXT: an annotation. The runner reads %0A and its like as escapes.
warn() {
    echo "::warning title=tracemill::${1//%/%25}"
}

# A base that is allowed to be missing may also be a mistyped path, or a cache that has expired.
has_warned=false
while read -r base; do
    if [ -n "$base" ] && [ "$status" -le 1 ] && [ -z "$(find -L "${base/#-/./-}" -type f -print -quit 2>/dev/null)" ]; then
        warn "The base $base does not exist or is empty, so nothing was compared with it."
        has_warned=true
    fi
done <<<"${INPUT_BASE//$'\r'/}"
if [ "$status" -le 1 ] && ! $has_warned && grep -q 'There is no base run' -- "$INPUT_JUNIT"; then
    warn "Some limits on growth were not checked, since they have no base run."
fi

echo "status=$status" >>"$GITHUB_OUTPUT"
if [ "$status" -le 1 ]; then
    cat -- "$INPUT_MARKDOWN" >>"$GITHUB_STEP_SUMMARY"
fi
case $status in
    0) ;;
    1) echo "::error title=tracemill::The performance check failed. The job's summary says why." ;;
    *) echo "::error title=tracemill::Nothing was checked. The step's log says why." ;;
esac
exit "$status"
