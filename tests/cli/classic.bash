# shellcheck shell=bash
# For the tests of the classic programs. TRACE, SYMBOLS and KERNEL are their arguments, and OLD
# holds the output of the old ones.

use_example() {
    TRACE=$DATA/qtrace-bare OLD=$DATA/qtrace-bare/expected
    SYMBOLS=$TRACE/symbols KERNEL=$TRACE/symbols/kernel
}

# Goes on with a copy of the trace that can be changed.
copy_trace() {
    local copy
    copy=$(mktemp -d "$BATS_TEST_TMPDIR/trace.XXXXXX")
    install -m 644 "$TRACE"/qtrace.* "$copy"
    TRACE=$copy
}

# use_corpus NAME
use_corpus() {
    need_corpus
    TRACE=$CORPUS/qtrace/$1 OLD=$CORPUS/qtrace/$1/expected
    SYMBOLS=$TRACE/symbols KERNEL=$CORPUS/qtrace/kernel/vmlinux-qemu
    [ "$1" != armv7 ] || KERNEL+=-armv7
    # No program ran while this one was recorded.
    [ "$1" != empty ] || SYMBOLS=$BATS_TEST_TMPDIR
    [ -f "$TRACE/qtrace.bb" ] && return
    need xz
    copy_trace
    xz -d "$TRACE"/*.xz
}

# classic PROGRAM OPTION...: runs it with the operands that it takes.
classic() {
    case $1 in
    bbprof | exc_dump | post_trace | profile_pid | read_pid) watched "$@" "$TRACE" ;;
    *) watched "$1" -r "$SYMBOLS" "${@:2}" "$TRACE" "$KERNEL" ;;
    esac
}

# old PROGRAM: what the old one printed, with the kernel's path as it is given here.
old() {
    local file
    for file in "$OLD/$1".{txt,head}{,.gz}; do
        [ ! -f "$file" ] || gzip -dcf "$file"
    done | sed -E "s, (symbols/kernel|\.\./kernel/[^ ]+) , $KERNEL ,"
}

# Leaves out the spelling of instructions, which is Capstone's, from the output of PROGRAM.
without_spelling() {
    case $1 in
    bbprof) awk '/^bb/ { print; next } { match($0, /^ +[0-9]+ /); print substr($0, 1, RLENGTH + 18) }' ;;
    read_trace) sed -E 's/(\+[0-9a-f]+(: [^ ]+)? +)[^+]*$/\1/' ;;
    *) cat ;;
    esac
}

# same_as_old PROGRAM. Of the longest listings, only the start was kept.
same_as_old() {
    local limit=(cat)
    [ ! -f "$OLD/$1.sha256" ] || limit=(head -n 2000)
    diff <(old "$1" | without_spelling "$1") \
        <(classic "$1" | "${limit[@]}" | without_spelling "$1") >differences && return
    echo "$1 differs from $OLD:"
    head -n 20 differences
    return 1
}

# The cycles and name of each row of profile_trace.
rows() {
    awk '$1 ~ /^[0-9]/ { print $2, substr($0, 43) }'
}

# overwrite FILE OFFSET BYTES: the bytes are in printf's notation.
overwrite() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}
