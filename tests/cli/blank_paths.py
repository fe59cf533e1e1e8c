"""Empties every path and name in a qtrace.pid, as emulators since 2009 record them.

Usage: blank_paths.py <QTRACE_PID >QTRACE_PID
"""
import sys

EXEC = 4
NUMBER_COUNTS = {0: 0, 1: 2, 2: 2, 3: 1, EXEC: 0, 5: 3, 6: 1, 7: 2, 8: 1, 9: 1, 10: 2, 12: 1}
ENDING_IN_A_STRING = {5, 7, 8, 12}
source, out = sys.stdin.buffer, sys.stdout.buffer


def read_number():
    first = source.read(1)
    rest_count = f"{first[0]:08b}".index("0")
    encoded = first + source.read(rest_count)
    return int.from_bytes(encoded, "big") % (1 << 7 * len(encoded)), encoded


def copy_number():
    value, encoded = read_number()
    out.write(encoded)
    return value


while source.peek():
    copy_number()
    kind = copy_number()
    for _ in range(NUMBER_COUNTS[kind]):
        copy_number()
    for _ in range(copy_number() if kind == EXEC else 0):
        out.write(source.read(copy_number()))
    if kind in ENDING_IN_A_STRING:
        source.read(read_number()[0])
        out.write(b"\0")
