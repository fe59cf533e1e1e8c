"""Usage: long_perfetto.py TRACE MEGABYTES. Writes the trace with its samples repeated later."""

import os
import sys

sys.path.insert(0, os.path.join(os.path.dirname(__file__), "..", "cli"))
from perfetto_packets import fields_of, varint

TIMESTAMP, INTERNED, SAMPLE = 8, 12, 66

with open(sys.argv[1], "rb") as source:
    trace = source.read()
samples = []
for _, packet, _ in fields_of(trace):
    fields = list(fields_of(packet))
    values = {number: value for number, value, _ in fields}
    if SAMPLE in values:
        rest = b"".join(raw for number, _, raw in fields if number not in (TIMESTAMP, INTERNED))
        samples.append((values[TIMESTAMP], rest))

period = max(samples)[0] - min(samples)[0] + 1
size, shift = sys.stdout.buffer.write(trace), 0
while size < int(sys.argv[2]) * 1000000:
    shift += period
    packets = (b"\x40" + varint(time + shift) + rest for time, rest in samples)
    size += sys.stdout.buffer.write(b"".join(b"\n" + varint(len(p)) + p for p in packets))
