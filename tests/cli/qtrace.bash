# Emulator traces for tests.

BARE=$DATA/qtrace-bare

# A copy of the example, in ./trace, that may be changed.
copy_bare() {
    mkdir trace
    cp -R "$BARE"/qtrace.* "$BARE/symbols" trace
    chmod -R u+w trace
}

# corpus_trace NAME: sets TRACE to its directory, unpacked if need be, followed by its options.
corpus_trace() {
    local directory=$CORPUS/qtrace/$1 kernel=$CORPUS/qtrace/kernel/vmlinux-qemu
    [ "$1" != armv7 ] || kernel+=-armv7
    if [ -f "$directory/qtrace.bb.xz" ]; then
        mkdir "$1"
        cp "$directory"/qtrace.* "$1"
        rm -f "$1"/qtrace.insn*
        xz -df "$1"/*.xz
        ln -s "$directory/symbols" "$1/symbols"
        directory=$PWD/$1
    fi
    # shellcheck disable=SC2034 # for the tests
    TRACE=("$directory" --kernel "$kernel")
}
