#!/usr/bin/env bats
# The sample outputs in the manual are what the programs print. scripts/refresh-samples.sh renews them.

load common

@test "each sample output is true" {
    need_feature LIBIBERTY
    need_feature CAPSTONE
    ln -s "$DATA" testdata
    mapfile -t pages < <(grep -l '^```shell-session' "$ROOT"/man/*.md)
    [ ${#pages[@]} -gt 0 ]
    for page in "${pages[@]}"; do
        same "$("$ROOT/scripts/refresh-samples.sh" "$page")" "$(<"$page")" ||
            fail "renew $page with scripts/refresh-samples.sh"
    done
}

# The view flat is the default.
@test "each view has a sample" {
    for view in $(tracemill report --help | sed -n '/^Views:/,$s/^  \([a-z]*\) .*/\1/p'); do
        [ "$view" = flat ] || grep -qE "^\\$ .*--view $view( |$)" "$ROOT"/man/*.md ||
            fail "the manual has no sample of $view"
    done
    [ -n "$view" ]
}
