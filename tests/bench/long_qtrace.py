"""Usage: long_qtrace.py TRACE COUNT OUT. Writes a qtrace that runs COUNT times what TRACE runs.

It leaves out qtrace.insn and the methods, which a native conversion does not read."""

import pathlib
import shutil
import sys

SWITCH_TO_TASK_0 = b"\x03\x00"


class Numbers:
    def __init__(self, path):
        self.bytes, self.at = path.read_bytes(), 0

    def take(self, is_signed=False):
        first = self.bytes[self.at]
        size = 9 if first == 0xFC else 9 - (first ^ 0xFF).bit_length()
        bits = 64 if size == 9 else 7 * size
        value = int.from_bytes(self.bytes[self.at : self.at + size], "big") % (1 << bits)
        self.at += size
        return value - (value >> bits - 1 << bits) if is_signed else value


def wide(*values):
    return b"".join(b"\xfc" + (value % (1 << 64)).to_bytes(8, "big") for value in values)


def repeat_executions(numbers, count, out):
    """Returns the cycles and the executions of one round."""
    block, start = numbers.take(True), numbers.take()
    rest_at, time, executions = numbers.at, start, 0
    first_block = block
    while block != 0:
        repeats = numbers.take()
        if repeats:
            numbers.take()
        executions += repeats + 1
        closing_at, last_block = numbers.at, block
        block, gap = (block + numbers.take(True)) % (1 << 32), numbers.take()
        time += gap
    out.write(numbers.bytes[:closing_at])
    for _ in range(1, count):
        out.write(wide(first_block - last_block, gap) + numbers.bytes[rest_at:closing_at])
    out.write(numbers.bytes[closing_at:])
    return time - start, executions


def repeat_exceptions(numbers, count, cycles, executions, out):
    records, time, ordinal = [], 0, 0
    while any((record := [numbers.take(), numbers.take()])):
        record += [numbers.take() for _ in range(5)]
        time, ordinal = time + record[0], ordinal + record[2]
        records.append(record)
    for turn in range(count):
        for index, (gap, pc, step, target, block, start, slots) in enumerate(records):
            if turn and not index:
                gap, step = gap + cycles - time, step + executions - ordinal
            out.write(wide(gap, pc, step, target, block, start + turn * cycles, slots))
    out.write(bytes(7))


def repeat_events(numbers, count, cycles, out):
    layouts = {1: "nn", 2: "nn", 3: "n", 4: "a", 5: "nnns", 6: "n", 7: "nns", 8: "ns", 9: "n", 10: "nn", 12: "ns"}
    time = 0
    while True:
        end_at, gap, kind = numbers.at, numbers.take(), numbers.take()
        if kind == 0 or time + gap > cycles:
            break
        time += gap
        for field in "s" * numbers.take() if layouts[kind] == "a" else layouts[kind]:
            value = numbers.take()
            numbers.at += value if field == "s" else 0
    for _ in range(1, count):
        out.write(numbers.bytes[:end_at] + wide(cycles - time) + SWITCH_TO_TASK_0)
    out.write(numbers.bytes)


def main(source, count, target):
    target.mkdir()
    shutil.copy(source / "qtrace.static", target)
    with open(target / "qtrace.bb", "wb") as out:
        cycles, executions = repeat_executions(Numbers(source / "qtrace.bb"), count, out)
    with open(target / "qtrace.exc", "wb") as out:
        repeat_exceptions(Numbers(source / "qtrace.exc"), count, cycles, executions, out)
    with open(target / "qtrace.pid", "wb") as out:
        repeat_events(Numbers(source / "qtrace.pid"), count, cycles, out)


main(pathlib.Path(sys.argv[1]), int(sys.argv[2]), pathlib.Path(sys.argv[3]))
