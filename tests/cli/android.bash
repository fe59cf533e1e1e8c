# For tests of startups and frames.

# build_app_trace FILE PACKETS: PACKETS is Python, a list of calls of android_packets.py.
build_app_trace() {
    need python3
    PYTHONPATH=$ROOT/tests/cli python3 -B -c "import sys
from android_packets import *
sys.stdout.buffer.write(b''.join([$2]))" >"$1"
}

# view_matches startups|jank TRACE ANSWERS
view_matches() {
    need python3
    python3 -B "$ROOT/tests/cli/android.py" "$@"
}
