# For tests that compare with trace_processor's answers about waiting.

# device_trace NAME: the path of the corpus's trace that has the answers waits/NAME.waits.json.
device_trace() {
    local path
    for path in "$CORPUS"/{waits,perfetto,perfetto/device}/"$1".{pftrace,html,txt,json,ctrace}{,.gz}; do
        [ ! -f "$path" ] || echo "$path"
    done
}

# matches_answers PART TRACE ANSWERS [TOLERANCE_NS]
matches_answers() {
    need python3
    python3 -B "$ROOT/tests/cli/waits.py" "$@"
}
