"""Usage: long_perfetto.py MODE TRACE MEGABYTES. Writes a trace's data again and again, ever later.

steady:  its samples, whose stacks are defined once
cleared: its samples, with the state cleared and defined again as often as in the trace
whole:   the same, and its ftrace events
"""

import os
import sys

sys.path.insert(0, os.path.join(os.path.dirname(__file__), "..", "cli"))
from perfetto_packets import fields_of, message, take_varint, varint

FTRACE, SNAPSHOT, TIMESTAMP, INTERNED, FOLLOWS_LOSS, DEFAULTS, SAMPLE = 1, 6, 8, 12, 42, 59, 66
# The fields that hold a time, or a packed list that starts with one.
TIMES = {TIMESTAMP: True, FTRACE: {2: {1: True}, 4: {1: True, 7: True}}}
# The number of the round is the last two bytes of each time.
ROUND_NS, FIRST_ROUND = 2**35, 128


def in_round(data, number, times):
    def moved(value, within):
        if within is not True:
            return in_round(value, number, within)
        if isinstance(value, int):
            return number * ROUND_NS + value % ROUND_NS
        first, size = take_varint(value, 0)
        return varint(moved(first, True)) + value[size:]

    return b"".join(message(**{f"f{field}": moved(value, times[field])}) if field in times else raw
                    for field, value, raw in fields_of(data))


def split_at_times(packets):
    """The pieces that, joined by the number of a round, give the packets in that round."""
    one, other = (in_round(message(f1=packets), FIRST_ROUND + i, {1: TIMES}) for i in (0, 1))
    ends = [at for at, (a, b) in enumerate(zip(one, other)) if a != b]
    return [one[start + 2 : end] for start, end in zip([-2] + ends, ends + [len(one)])]


def replaced(packets, number, by):
    return [b"".join(by if field == number else raw for field, _, raw in fields_of(packet)) for packet in packets]


def having(packets, *wanted):
    return [packet for packet in packets if any(field in wanted for field, _, _ in fields_of(packet))]


mode, path, megabytes = sys.argv[1:]
with open(path, "rb") as source:
    trace = [packet for _, packet, _ in fields_of(source.read())]
kinds = [SAMPLE, INTERNED, DEFAULTS] + [FTRACE] * (mode == "whole")
data = replaced(having(trace, *kinds), FOLLOWS_LOSS, b"")
pieces, write = split_at_times(data), sys.stdout.buffer.write
size = write(message(f1=having(trace, SNAPSHOT)[0]) + varint(FIRST_ROUND).join(pieces))
if mode == "steady":
    pieces = split_at_times(replaced(having(data, SAMPLE), INTERNED, message(f12=b"")))
for number in range(FIRST_ROUND + 1, FIRST_ROUND**2):
    if size < int(megabytes) * 1000000:
        size += write(varint(number).join(pieces))
