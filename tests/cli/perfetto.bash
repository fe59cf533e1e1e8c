# For tests that build Perfetto traces.

# build_trace FILE PACKETS: PACKETS is Python, a list of calls of perfetto_packets.py.
build_trace() {
    need python3
    PYTHONPATH=$ROOT/tests/cli python3 -B -c "import sys, zlib, subprocess
from perfetto_packets import *
sys.stdout.buffer.write(b''.join([$2]))" >"$1"
}

# rows KEYS REPORT_ARGUMENT...: those keys of each row, sorted, as in "a:1 b:2".
rows() {
    query "[.rows[] | [$1] | map(tostring) | join(\":\")] | sort | join(\" \")" "${@:2}"
}

losses() {
    query '[.notes[] | select(.kind == "loss") | "\(.code)=\(.count)"] | join(" ")' "$@"
}

stacks() {
    tracemill convert --to folded -o - "$@" 2>/dev/null | sort | paste -sd '|'
}
